package org.shieldkv.internal.crypto;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.generators.HKDFBytesGenerator;
import org.bouncycastle.crypto.params.HKDFParameters;
import org.junit.jupiter.api.Test;

class Sha256Test {
  @Test
  void hkdfEqualsBouncyCastles() {
    Random random = new Random(6);
    for (int length = 1; length <= 100; length++) {
      byte[] key = new byte[32];
      byte[] salt = new byte[length % 3 * 16];
      random.nextBytes(key);
      random.nextBytes(salt);
      HKDFBytesGenerator oracle = new HKDFBytesGenerator(new SHA256Digest());
      oracle.init(new HKDFParameters(key, salt, "info".getBytes(UTF_8)));
      byte[] expected = new byte[length];
      oracle.generateBytes(expected, 0, length);

      assertThat(Sha256.hkdf(key, salt, "info", length)).isEqualTo(expected);
    }
  }
}
