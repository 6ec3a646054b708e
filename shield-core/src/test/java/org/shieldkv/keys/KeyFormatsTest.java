package org.shieldkv.keys;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldSettings;
import org.shieldkv.keys.Keyring.State;
import org.shieldkv.keys.Keyring.Version;

/** Keyrings and key ids that were written once must resolve in every later build. */
class KeyFormatsTest {
  private static String resolve(KeySource source, String id) {
    return HexFormat.of().formatHex(Keys.resolve(source, KeyId.of(HexFormat.of().parseHex(id))));
  }

  @Test
  void aKeyringInFormatOneOpensWholeBeforeAndAfterItsFirstChange(@TempDir Path folder)
      throws IOException {
    Path file = Files.copy(Path.of("src/test/fixtures/keyring-format-1"), folder.resolve("ring"));
    ShieldSettings settings =
        ShieldSettings.builder().keyring(file).passphrase("café fixture".toCharArray()).build();
    String id =
        "01112350393e7dd6c67af67cf30d543b0a020000001bc95a058b5f6c7868ddc831"
            + "7b55865b5dbf8180e37d579d49fa71a3cbafdf7d6d1b9823"
            + "18fefd87cdfa7264d8045becfe74351c7d62fa438cae3fb6";

    String secret = "cd446c426981988d7ec04afb271be74d510027b5baf6175f3db27183510ada31";

    try (Keyring running = Keyring.open(settings)) {
      List<Version> before = running.versions();
      assertThat(resolve(running, id)).isEqualTo(secret);
      assertThat(before)
          .extracting(Version::state)
          .containsExactly(State.DESTROYED, State.ACTIVE, State.STANDBY);
      assertThat(running.revoked()).containsExactly("ab".repeat(16));
      // Until it is changed, the earlier release can share it, and read the keys that it issues.
      assertThat(Keys.issue(running).toBytes()).hasSize(id.length() / 2);
      assertThat(file).hasSameBinaryContentAs(Path.of("src/test/fixtures/keyring-format-1"));

      try (Keyring admin = Keyring.open(settings)) {
        admin.addVersion();
      }

      assertThat(running.versions()).hasSize(4).startsWith(before.toArray(Version[]::new));
      assertThat(resolve(running, id)).isEqualTo(secret);
      assertThat(running.revoked()).containsExactly("ab".repeat(16));
    }
  }

  @Test
  void anIdFromAnInstanceKeyStillResolves() {
    byte[] key =
        HexFormat.of().parseHex("000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f");
    String id =
        "02a70456184f9f6299a08af101107cc305ae354b929f8ff7d167e22c16"
            + "36d20c926f137d4abe718b78d585fec6ce0d02f7e394396f"
            + "3dfab502639a95cd173241f29864fc7ae8c0257b2107edca";

    try (KeySource source = ShieldSettings.builder().key(key).build().openKeySource()) {
      assertThat(resolve(source, id))
          .isEqualTo("aa1c40189ff747fa11783576977d690a4ed7cb6b7f5ece809715e3bcf94db0af");
    }
  }
}
