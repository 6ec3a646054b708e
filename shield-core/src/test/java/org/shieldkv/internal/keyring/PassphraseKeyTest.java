package org.shieldkv.internal.keyring;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class PassphraseKeyTest {
  @Test
  void aWipedKeyNeverSealsAKeyring() {
    PassphraseKey key = new PassphraseKey(new byte[] {1}, Argon2Cost.FOR_TESTS, new byte[16]);
    key.close();

    assertThatThrownBy(() -> KeyringEnvelope.seal(KeyringContents.generate(), key))
        .isInstanceOf(IllegalStateException.class);
  }
}
