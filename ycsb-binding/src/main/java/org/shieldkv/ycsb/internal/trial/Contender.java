package org.shieldkv.ycsb.internal.trial;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;

/** What sits between RocksDB and the files. Nothing else differs between contenders. */
public enum Contender {
  STOCK,
  SHIELD,
  /** SHIELD with {@code shield.wal.writer=write}. */
  SHIELD_WRITE,
  /** SHIELD with keys from a key service that is 20 ms away. It takes part in fills only. */
  SHIELD_SERVICE,
  /** RocksDB's own {@code EncryptedEnv} with AES-CTR, which authenticates nothing. */
  ENCRYPTED_ENV;

  /** Those that run unless others are named. */
  public static Set<Contender> standard() {
    return EnumSet.complementOf(EnumSet.of(SHIELD_SERVICE));
  }

  public boolean isShield() {
    return this == SHIELD || this == SHIELD_WRITE || this == SHIELD_SERVICE;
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
