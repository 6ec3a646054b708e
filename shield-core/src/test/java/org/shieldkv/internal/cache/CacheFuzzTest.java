package org.shieldkv.internal.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.keyring.Argon2Cost;
import org.shieldkv.testing.Fuzzer;

/** A file of the key cache, under a good checksum, opens to what was sealed or not at all. */
@Tag("extended")
class CacheFuzzTest {

  private static final byte[] BODY = {1, 2, 3};
  private static final int CHECKSUM_BYTES = 8;

  @Test
  void fuzz(@TempDir Path scratch) throws Exception {
    try (CacheCipher cipher = newSealer()) {
      new Fuzzer(CacheFuzzTest.class, scratch).seed(cipher.seal("keys", BODY)).run(100_000);
    }
  }

  public static void fuzzerTestOneInput(byte[] input) {
    byte[] file = Arrays.copyOf(input, Math.max(input.length, CHECKSUM_BYTES));
    // Up to 1 GiB is allowed for Argon2id, which takes seconds. This leaves 31 KiB, or too much.
    file[2] &= 31;
    file[3] = 0;
    file[4] = 0;
    int checked = file.length - CHECKSUM_BYTES;
    System.arraycopy(Sha256.digest(file, checked), 0, file, checked, CHECKSUM_BYTES);
    try (CacheCipher cipher = newSealer()) {
      assertThat(cipher.open("keys", file)).isIn(BODY, null);
    }
  }

  private static CacheCipher newSealer() {
    return new CacheCipher(new byte[] {7}, Argon2Cost.FOR_TESTS);
  }
}
