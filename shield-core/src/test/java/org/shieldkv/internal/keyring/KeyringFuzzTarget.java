package org.shieldkv.internal.keyring;

import static org.assertj.core.api.Assertions.assertThat;

import org.shieldkv.ShieldException;

/** Takes any bytes as a keyring file, and as the body inside one. */
public final class KeyringFuzzTarget {
  private KeyringFuzzTarget() {}

  public static void fuzzerTestOneInput(byte[] input) {
    try {
      assertThat(KeyringEnvelope.parse("ring", input).cost().isWithinLimits()).isTrue();
    } catch (ShieldException refusal) {
      assertThat(refusal).hasMessageStartingWith("ring");
    }
    try (KeyringContents contents = KeyringContents.decode(input)) {
      assertThat(contents.encode()).hasSameSizeAs(input);
    } catch (IllegalArgumentException malformed) {
      // KeyringEnvelope reports this, and only this, as damage.
    }
  }
}
