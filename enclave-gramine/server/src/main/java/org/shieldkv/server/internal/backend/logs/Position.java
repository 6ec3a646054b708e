package org.shieldkv.server.internal.backend.logs;

import java.nio.ByteBuffer;

/** A place between two records. Later writes have greater ones. */
public record Position(long log, int offset) {
  public static final int BYTES = Long.BYTES + Integer.BYTES;
  public static final Position NONE = new Position(0, 0);

  public static Position readFrom(ByteBuffer in) {
    return new Position(in.getLong(), in.getInt());
  }

  public ByteBuffer writeTo(ByteBuffer out) {
    return out.putLong(log).putInt(offset);
  }

  public boolean isAfter(Position other) {
    return isAfter(other.log, other.offset);
  }

  public boolean isAfter(long otherLog, int otherOffset) {
    return log == otherLog ? offset > otherOffset : log > otherLog;
  }

  @Override
  public String toString() {
    return "byte " + offset + " of " + FileKind.LOG.nameOf(log);
  }
}
