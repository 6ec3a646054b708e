package org.shieldkv.internal.keysource;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.settings.Passphrases;
import org.shieldkv.internal.settings.Secret;
import org.shieldkv.keys.DataKey;
import org.shieldkv.testing.Fuzzer;

/** Takes any bytes as a settings file, a passphrase and an instance key. */
@Tag("extended")
class TextFuzzTest {
  private static final Path FILE = Fuzzer.scratch("input");

  @Test
  void fuzz(@TempDir Path scratch) throws Exception {
    new Fuzzer(TextFuzzTest.class, scratch)
        .seed("ab".repeat(32) + "\r\n")
        .seed("\ufeff" + "A".repeat(43) + "=\n")
        .seed(
            """
        # a comment
        shield.keyring = ~/ring
        shield.passphrase.env: PASS\\u0041
        shield.store=caf\\
          é
        shield.key.max.age=90d
        shield.wal.buffer.bytes=64k
        shield.key.revoked=00112233445566778899aabbccddeeff
        """)
        // Traced, its loops would take nine tenths of the time.
        .option("--instrumentation_excludes=org.shieldkv.internal.text.EditDistance")
        .run(500_000);
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    Files.write(FILE, input);
    Secret secret = Secret.inCode("the input", input.clone());
    acceptedOrRefused(() -> assertThat(ShieldSettings.load(FILE).store()).isNotEmpty());
    acceptedOrRefused(() -> assertThat(Passphrases.read(secret)).isNotEmpty());
    acceptedOrRefused(() -> assertThat(InstanceKeyEncoding.read(secret)).hasSize(DataKey.BYTES));
  }

  private static void acceptedOrRefused(Runnable parsing) {
    try {
      parsing.run();
    } catch (ShieldException refusal) {
      assertThat(refusal.reason()).isEqualTo(ShieldException.Reason.SETTINGS);
      assertThat(refusal.getMessage().chars()).noneMatch(Character::isISOControl);
    }
  }
}
