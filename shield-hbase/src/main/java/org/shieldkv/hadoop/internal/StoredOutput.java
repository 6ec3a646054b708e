package org.shieldkv.hadoop.internal;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Objects;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.format.AppendOutput;

/**
 * The stream of a stored file, for one thread. It holds back a new file's header until more
 * follows: the key is then at hand before anything is replaced, and an empty log stays empty.
 */
final class StoredOutput implements AppendOutput {
  private final ByteArrayOutputStream header = new ByteArrayOutputStream();
  private @Nullable FSDataOutputStream out;

  void attach(FSDataOutputStream stream) {
    out = stream;
  }

  FSDataOutputStream stream() {
    return Objects.requireNonNull(out);
  }

  @Override
  public void append(byte[] bytes, int from, int length) throws IOException {
    if (out == null) {
      header.write(bytes, from, length);
      return;
    }
    if (header.size() > 0) {
      header.writeTo(out);
      header.reset();
    }
    out.write(bytes, from, length);
  }

  /**
   * A Hadoop stream leaves no holes, so whoever sees a later mark has all that came before it. That
   * is what a mark's synced length says, and it needs no wait.
   */
  @Override
  public void sync() {}

  @Override
  public void truncate(long size) throws IOException {
    throw new IOException(
        "The file's end is torn, so it cannot grow; copy it, and append to the copy");
  }
}
