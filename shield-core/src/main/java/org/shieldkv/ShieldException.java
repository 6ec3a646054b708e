package org.shieldkv;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A refusal by SHIELD. The message names the cause and the remedy, and never holds a key, a
 * passphrase or user data.
 */
public class ShieldException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** What kind of thing went wrong. Later releases may add reasons. */
  public enum Reason {
    /** A setting, or a file or variable that a setting names, is missing or malformed. */
    SETTINGS,
    /** The key cannot be had: a wrong passphrase, keyring or store, or a retired or revoked key. */
    KEY,
    /** Stored bytes failed authentication. */
    DAMAGED,
    /** A file that should be encrypted is not. */
    PLAINTEXT,
    /** A format, platform, RocksJava version or RocksDB option that this release cannot honour. */
    UNSUPPORTED,
    /** The object was closed. */
    CLOSED,
    /** The operation would destroy or overwrite something that is still needed. */
    CONFLICT,
    /** The storage failed. */
    IO,
    /**
     * A server, a KMS, an anchor or Ranger cannot be reached, or is not ready. Trying again later
     * may work.
     */
    UNAVAILABLE,
    /** The files are genuine, but not the newest; see {@link RollbackException}. */
    ROLLBACK,
    /** The policies do not allow it, or too few administrators have approved it. */
    DENIED,
    /** An argument of a call, such as a key or a name, is malformed or past a limit. */
    ARGUMENT
  }

  private final Reason reason;

  public ShieldException(Reason reason, String message) {
    this(reason, message, null);
  }

  public ShieldException(Reason reason, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.reason = Objects.requireNonNull(reason);
  }

  public Reason reason() {
    return reason;
  }
}
