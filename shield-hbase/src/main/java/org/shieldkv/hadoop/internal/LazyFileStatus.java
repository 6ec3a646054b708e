package org.shieldkv.hadoop.internal;

import java.io.IOException;
import java.util.function.LongSupplier;
import org.apache.hadoop.fs.FileStatus;

/** The status of a file whose length is found when it is first asked for. */
public final class LazyFileStatus extends FileStatus {
  private static final long serialVersionUID = 1L;

  private final transient LongSupplier measure;
  private volatile long length = -1;

  public LazyFileStatus(FileStatus rest, LongSupplier measure) throws IOException {
    super(rest);
    this.measure = measure;
  }

  @Override
  public long getLen() {
    long known = length;
    if (known < 0) {
      known = measure.getAsLong();
      length = known;
    }
    return known;
  }

  private Object writeReplace() throws IOException {
    return new FileStatus(this);
  }
}
