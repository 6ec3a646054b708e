package org.shieldkv.server.internal.store.valuelog.files;

import java.nio.ByteBuffer;

/** A place between two records. Later writes have greater ones. */
public record LogPosition(long log, int offset) {
  public static final int BYTES = Long.BYTES + Integer.BYTES;
  public static final LogPosition NONE = new LogPosition(0, 0);

  public static LogPosition readFrom(ByteBuffer in) {
    return new LogPosition(in.getLong(), in.getInt());
  }

  public ByteBuffer writeTo(ByteBuffer out) {
    return out.putLong(log).putInt(offset);
  }

  public boolean isAfter(LogPosition other) {
    return isAfter(other.log, other.offset);
  }

  public boolean isAfter(long otherLog, int otherOffset) {
    return log == otherLog ? offset > otherOffset : log > otherLog;
  }

  @Override
  public String toString() {
    return "byte " + offset + " of " + ValueFileKind.LOG.nameOf(log);
  }
}
