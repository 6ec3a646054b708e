package org.shieldkv.keys;

import java.util.Arrays;
import java.util.Objects;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;

/** The secret key of one file, with its id. Closing it wipes the secret. */
public final class DataKey implements AutoCloseable {
  public static final int BYTES = 32;

  private final KeyId id;
  private final byte[] secret;
  private boolean closed;

  /** Copies {@code secret}, which must have {@link #BYTES} bytes. The caller wipes its array. */
  public DataKey(KeyId id, byte[] secret) {
    if (secret.length != BYTES) {
      throw new IllegalArgumentException(
          "A data key has " + BYTES + " bytes, not " + secret.length);
    }
    this.id = Objects.requireNonNull(id);
    this.secret = secret.clone();
  }

  public KeyId id() {
    return id;
  }

  /** Copies the secret to the start of {@code destination}, which the caller must wipe. */
  public synchronized void exposeSecret(byte[] destination) {
    if (closed) {
      throw new ShieldException(Reason.CLOSED, "Data key " + id + " was used after it was closed");
    }
    System.arraycopy(secret, 0, destination, 0, BYTES);
  }

  @Override
  public synchronized void close() {
    closed = true;
    Arrays.fill(secret, (byte) 0);
  }

  @Override
  public String toString() {
    return "DataKey[" + id + "]";
  }
}
