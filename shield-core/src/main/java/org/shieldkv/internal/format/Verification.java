package org.shieldkv.internal.format;

import java.util.List;

/**
 * The outcome of authenticating every byte of a file.
 *
 * @param contentBytes how much a reader gets before the end, or before the first damage
 * @param damage the first bad positions, at most {@value #MAX_DAMAGE}; if there are that many, the
 *     rest of the file was not looked at
 * @param sealed whether the writer closed the file: a log's last good frame is a seal, or a chunked
 *     file is whole
 * @param unreadableBytes how many bytes after the end of a log are not zero. A crash leaves such
 *     bytes, and so does tampering with a tail that no mark vouches for
 */
public record Verification(
    long contentBytes, List<Damage> damage, boolean sealed, long unreadableBytes) {
  public static final int MAX_DAMAGE = 16;

  /** The position of a bad header, chunk or frame, and a message that names the file. */
  public record Damage(long position, String message) {
    static Damage of(DamageException e) {
      return new Damage(e.position(), String.valueOf(e.getMessage()));
    }
  }

  public Verification {
    damage = List.copyOf(damage);
  }

  public boolean isDamaged() {
    return !damage.isEmpty();
  }
}
