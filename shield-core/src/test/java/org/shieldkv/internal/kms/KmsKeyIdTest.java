package org.shieldkv.internal.kms;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.shieldkv.internal.keys.KeyBytes;
import org.shieldkv.keys.DataKey;

class KmsKeyIdTest {
  /** The expected values were computed from the manual's description, with another HKDF. */
  @Test
  void theIdAndTheKeyNeverChange() {
    DataKey key =
        KmsKeyId.of("db", "db@7", filled(16, 1), filled(32, 2)).derive(filled(32, 3), "orders");

    assertThat(key.id().fingerprint()).isEqualTo("bfcee6e341a9fe7c36c05a98eaf128df");
    assertThat(KeyBytes.<String>use(key, HexFormat.of()::formatHex))
        .isEqualTo("8dbf63db7488ffdd7e0e4134e8fd21bf04f349c806f6d85b93198c9f5a9ac40b");
  }

  private static byte[] filled(int length, int value) {
    byte[] bytes = new byte[length];
    Arrays.fill(bytes, (byte) value);
    return bytes;
  }
}
