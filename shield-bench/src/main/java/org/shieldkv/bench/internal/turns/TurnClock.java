package org.shieldkv.bench.internal.turns;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** A child's clock, which stands still while {@link Turns} has it stopped. Both map one file. */
public final class TurnClock {
  private static final VarHandle LONG =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

  /** The nanoseconds for which the child was stopped. Zero until its first turn. */
  private final ByteBuffer stopped;

  private TurnClock(ByteBuffer stopped) {
    this.stopped = stopped;
  }

  public static TurnClock in(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
      return new TurnClock(channel.map(FileChannel.MapMode.READ_WRITE, 0, Long.BYTES));
    }
  }

  /** For a process that is never stopped. */
  public static TurnClock running() {
    return new TurnClock(ByteBuffer.allocateDirect(Long.BYTES));
  }

  /** It steps back a little in a thread that took longer to stop than the others. */
  public long nanoTime() {
    while (true) {
      long before = stoppedNanos();
      long now = System.nanoTime();
      if (stoppedNanos() == before) {
        return now - before;
      }
    }
  }

  long stoppedNanos() {
    return (long) LONG.getVolatile(stopped, 0);
  }

  void addStop(long nanos) {
    LONG.setVolatile(stopped, 0, stoppedNanos() + nanos);
  }
}
