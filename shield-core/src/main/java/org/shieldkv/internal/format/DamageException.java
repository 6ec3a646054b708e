package org.shieldkv.internal.format;

import org.shieldkv.ShieldException;

/** Damage at a known position of a file. */
final class DamageException extends ShieldException {
  private static final long serialVersionUID = 1L;

  private final long position;

  DamageException(FileName name, long position, String problem) {
    super(
        Reason.DAMAGED,
        "%s is damaged at position %s: %s. Restore it from a backup"
            .formatted(name, position, problem));
    this.position = position;
  }

  long position() {
    return position;
  }
}
