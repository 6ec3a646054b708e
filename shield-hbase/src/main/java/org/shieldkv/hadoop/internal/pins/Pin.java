package org.shieldkv.hadoop.internal.pins;

import java.nio.ByteBuffer;
import org.shieldkv.internal.format.Token;

/**
 * Which file or folder a name stands for.
 *
 * @param token a file's is in its header, and a folder's in that of its list
 * @param length how much content a file has at least
 */
public record Pin(Kind kind, Token token, long length) {
  static final int BYTES = 1 + Token.BYTES + Long.BYTES;

  /** They are stored by their order, which is also the order in which a pin may advance. */
  public enum Kind {
    /** It may have no list yet. */
    NEW_FOLDER,
    FOLDER,
    /** It may be unfinished, and holds no more than its first flush. */
    NEW_FILE,
    /** A log whose writer has not closed it. */
    OPEN_FILE,
    CLOSED_FILE
  }

  public static Pin closed(Token token, long length) {
    return new Pin(Kind.CLOSED_FILE, token, length);
  }

  /** For a file that must stay unreadable. */
  public static Pin ofNothing() {
    return closed(Token.random(), 1);
  }

  static Pin read(ByteBuffer from) {
    return new Pin(Kind.values()[from.get()], Token.read(from), from.getLong());
  }

  @SuppressWarnings("EnumOrdinal") // The order is the format.
  void write(ByteBuffer to) {
    token.write(to.put((byte) kind.ordinal()));
    to.putLong(length);
  }

  public boolean isEmptyFile() {
    return !isFolder() && length == 0;
  }

  boolean isFolder() {
    return kind == Kind.NEW_FOLDER || kind == Kind.FOLDER;
  }

  boolean isFinal() {
    return kind == Kind.FOLDER || kind == Kind.CLOSED_FILE;
  }

  boolean isOf(Pin other) {
    return token.matches(other.token);
  }

  /** All that this pin and {@code other}, of the same file, promise. */
  Pin and(Pin other) {
    return new Pin(
        kind.compareTo(other.kind) < 0 ? other.kind : kind, token, Math.max(length, other.length));
  }
}
