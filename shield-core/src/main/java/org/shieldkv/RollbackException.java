package org.shieldkv;

import org.shieldkv.ShieldException.Reason;

/**
 * The storage is not in the state that the anchor, or a trusted volume, vouches for: it was put
 * back, cut, emptied or forked, or another writer has taken the database over. No crash causes it.
 */
public final class RollbackException extends ShieldException {
  private static final long serialVersionUID = 1L;

  private final String expected;
  private final String found;

  /**
   * For SHIELD's own modules. {@code subject} names a file or a folder, and the rest are phrases.
   */
  public RollbackException(String subject, String expected, String found, String remedy) {
    super(
        Reason.ROLLBACK,
        "%s: expected %s, but found %s; %s".formatted(subject, expected, found, remedy));
    this.expected = expected;
    this.found = found;
  }

  /** What should be there, in words for an operator. */
  public String expected() {
    return expected;
  }

  /** What is there instead. */
  public String found() {
    return found;
  }
}
