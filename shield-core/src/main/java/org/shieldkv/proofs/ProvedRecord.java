package org.shieldkv.proofs;

import java.time.Instant;

/** A record of an {@link Answer}. Immutable. */
public final class ProvedRecord {
  private final byte[] key;
  private final byte[] value;
  private final Instant written;

  ProvedRecord(byte[] key, byte[] value, Instant written) {
    this.key = key;
    this.value = value;
    this.written = written;
  }

  public byte[] key() {
    return key.clone();
  }

  public byte[] value() {
    return value.clone();
  }

  /** When this version was written, by the writer's clock. */
  public Instant written() {
    return written;
  }

  /** Shows neither the key nor the value. */
  @Override
  public String toString() {
    return "ProvedRecord[written=" + written + "]";
  }
}
