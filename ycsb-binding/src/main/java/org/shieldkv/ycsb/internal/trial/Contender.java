package org.shieldkv.ycsb.internal.trial;

import java.util.Locale;

/** What sits between RocksDB and the files. Nothing else differs between contenders. */
public enum Contender {
  STOCK,
  SHIELD,
  /** SHIELD with {@code shield.wal.writer=write}. */
  SHIELD_WRITE,
  /** RocksDB's own {@code EncryptedEnv} with AES-CTR, which authenticates nothing. */
  ENCRYPTED_ENV;

  public boolean isShield() {
    return this == SHIELD || this == SHIELD_WRITE;
  }

  /** The contender whose files this one can read. */
  public Contender format() {
    return isShield() ? SHIELD : this;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
