package org.shieldkv.rocksdb.internal.storage;

import java.io.IOException;
import java.util.function.LongConsumer;
import org.shieldkv.internal.format.PositionedInput;

/** Tells how far into a file its reader has come, about once a mebibyte. */
public final class ObservedInput implements PositionedInput {
  private static final long STEP_BYTES = 1 << 20;

  private final PositionedInput input;
  private final LongConsumer observer;
  private long reported;

  public ObservedInput(PositionedInput input, LongConsumer observer) {
    this.input = input;
    this.observer = observer;
  }

  @Override
  public int read(long position, byte[] buffer, int from, int length) throws IOException {
    if (position >= reported + STEP_BYTES) {
      reported = position;
      observer.accept(position);
    }
    return input.read(position, buffer, from, length);
  }

  @Override
  public long size() throws IOException {
    return input.size();
  }
}
