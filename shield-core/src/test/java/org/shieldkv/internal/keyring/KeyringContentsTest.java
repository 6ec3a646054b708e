package org.shieldkv.internal.keyring;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.Refusals.assertRefused;

import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldException.Reason;

class KeyringContentsTest {
  @Test
  void aFullKeyringRefusesMoreAndStillFitsItsFileInUtf16() {
    try (KeyringContents contents = KeyringContents.generate();
        PassphraseKey key = new PassphraseKey(new byte[1], Argon2Cost.FOR_TESTS, new byte[16])) {
      for (int i = 1; i < KeyringContents.MAX_VERSIONS; i++) {
        contents.addVersion();
      }
      for (int i = 0; i < KeyringContents.MAX_REVOKED; i++) {
        contents.revoke("%032x".formatted(i));
      }
      String text = new String(KeyringEnvelope.seal(contents, key), UTF_8);
      byte[] file = ("\ufeff" + text.replace("\n", "\r\n")).getBytes(UTF_16LE);

      assertRefused(Reason.CONFLICT, contents::addVersion).hasMessageContaining("limit");
      assertRefused(Reason.CONFLICT, () -> contents.revoke("f".repeat(32)));
      assertThat(file.length).isLessThan(KeyringStorage.MAX_FILE_BYTES);
      assertThat(KeyringEnvelope.parse("ring", file).open(key).encode())
          .isEqualTo(contents.encode());
    }
  }

  @Test
  void retiringLeavesNoTraceOfTheKey() {
    try (KeyringContents contents = KeyringContents.generate()) {
      contents.activate(contents.addVersion().number());
      assertThat(Arrays.copyOfRange(contents.encode(), 45, 77)).isNotEqualTo(new byte[32]);

      contents.retire(1);

      assertThat(Arrays.copyOfRange(contents.encode(), 45, 77)).containsOnly(0);
    }
  }
}
