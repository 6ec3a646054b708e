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
    for (int format = 1; format <= KeyringEnvelope.FORMAT; format++) {
      try (KeyringContents contents = KeyringContents.decode(input, format)) {
        assertThat(contents.encode().length).isGreaterThanOrEqualTo(input.length);
        assertThat(format == 1 || contents.encode().length == input.length).isTrue();
      } catch (IllegalArgumentException malformed) {
        // KeyringEnvelope reports this, and only this, as damage.
      }
    }
  }
}
