package org.shieldkv.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.Refusals.assertRefused;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.ShieldSettings.Issuer;
import org.shieldkv.internal.keys.KeyOrigin;

/** What holds for every source that settings can name, and for several at once. */
class KeySourceTest {
  @TempDir Path folder;

  private ShieldSettings settings(Issuer type, int instance) {
    return type == Issuer.KEY
        ? ShieldSettings.builder().key(Keys.random(instance)).build()
        : Keys.create(Keys.settings(folder.resolve("ring" + instance)));
  }

  @ParameterizedTest
  @EnumSource(names = {"KEYRING", "KEY"})
  void eachKeyIsFreshAndResolvesAfterARestart(Issuer type) {
    ShieldSettings settings = settings(type, 1);
    Map<KeyId, String> issued = new HashMap<>();
    try (KeySource source = settings.openKeySource()) {
      for (int i = 0; i < 100; i++) {
        try (DataKey key = source.issue("store")) {
          issued.put(key.id(), HexFormat.of().formatHex(Keys.secret(key)));
        }
      }
    }

    assertThat(issued.values()).hasSize(100).doesNotHaveDuplicates();
    try (KeySource source = settings.openKeySource()) {
      issued.forEach(
          (id, secret) ->
              assertThat(Keys.resolve(source, id)).asHexString().isEqualToIgnoringCase(secret));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"KEYRING", "KEY"})
  void noChangedIdResolves(Issuer type) {
    try (KeySource source = settings(type, 1).openKeySource()) {
      byte[] id = Keys.issue(source).toBytes();
      for (int bit = 0; bit < 8 * id.length; bit++) {
        byte[] changed = id.clone();
        changed[bit / 8] ^= (byte) (1 << bit % 8);
        assertRefused(Reason.KEY, () -> Keys.resolve(source, KeyId.of(changed)));
      }
      for (int length = 1; length <= KeyId.MAX_BYTES; length++) {
        KeyId resized = KeyId.of(Arrays.copyOf(id, length));
        if (length != id.length) {
          assertRefused(Reason.KEY, () -> Keys.resolve(source, resized));
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"KEYRING,KEY,another keyring", "KEY,KEYRING,another instance key"})
  void refusalsTellTheirCausesApart(Issuer type, Issuer otherType, String another) {
    try (KeySource source = settings(type, 1).openKeySource();
        KeySource sibling = settings(type, 2).openKeySource();
        KeySource stranger = settings(otherType, 3).openKeySource()) {
      KeyId id = Keys.issue(source);

      assertRefused(Reason.KEY, () -> Keys.resolve(sibling, id)).hasMessageContaining(another);
      assertRefused(Reason.KEY, () -> Keys.resolve(stranger, id))
          .hasMessageContaining("another type of source");
      assertRefused(Reason.KEY, () -> source.resolve("Store", id).close())
          .hasMessageContainingAll("not issued for store \"Store\"", id.fingerprint());
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"KEYRING", "KEY"})
  void aKeyRevokedInTheSettingsIsRefused(Issuer type) {
    ShieldSettings settings = settings(type, 1);
    KeyId id;
    try (KeySource source = settings.openKeySource()) {
      id = Keys.issue(source);
    }

    try (KeySource source =
        settings.toBuilder().revokedKeys(List.of(id.fingerprint())).build().openKeySource()) {
      assertRefused(Reason.KEY, () -> Keys.resolve(source, id))
          .hasMessageContaining("revoked in shield.key.revoked");
      assertThat(Keys.resolve(source, Keys.issue(source))).hasSize(DataKey.BYTES);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"KEYRING", "KEY"})
  void closingUnderLoadRefusesCallsAndNeverYieldsAWrongKey(Issuer type) {
    ShieldSettings settings = settings(type, 1);
    try (KeySource checker = settings.openKeySource()) {
      for (int round = 0; round < 20; round++) {
        KeySource source = settings.openKeySource();
        CompletableFuture<Void> closing = CompletableFuture.runAsync(source::close);

        assertRefused(
            Reason.CLOSED,
            () -> {
              while (true) {
                Keys.resolve(checker, Keys.issue(source));
              }
            });
        closing.join();
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"KEYRING", "KEY"})
  void duringAMoveOneSourceIssuesAndBothResolve(Issuer issuer) {
    ShieldSettings ring = settings(Issuer.KEYRING, 1);
    try (KeySource keyring = ring.openKeySource();
        KeySource key = settings(Issuer.KEY, 2).openKeySource();
        KeySource both =
            ring.toBuilder().key(Keys.random(2)).issuer(issuer).build().openKeySource()) {
      assertThat(Keys.resolve(both, Keys.issue(keyring))).hasSize(DataKey.BYTES);
      assertThat(Keys.resolve(both, Keys.issue(key))).hasSize(DataKey.BYTES);
      assertThat(KeyOrigin.of(Keys.issue(both)).typeName())
          .isEqualTo(issuer == Issuer.KEY ? "instance key" : "keyring");
    }
  }

  @Test
  void anIssuerThatIsNotSetIsRefused() {
    ShieldSettings settings = settings(Issuer.KEY, 1).toBuilder().issuer(Issuer.KEYRING).build();

    assertRefused(Reason.SETTINGS, settings::openKeySource)
        .hasMessageContaining("shield.keyring is not set");
  }

  @Test
  void theApplicationsSourceIssuesAndStaysOpen() {
    ShieldSettings old = settings(Issuer.KEY, 1);
    try (KeySource own = settings(Issuer.KEY, 2).openKeySource();
        KeySource previous = old.openKeySource()) {
      KeyId id;
      try (KeySource both = old.toBuilder().keySource(own).build().openKeySource()) {
        id = Keys.issue(both);
        assertThat(Keys.resolve(both, id)).hasSize(DataKey.BYTES);
        assertThat(Keys.resolve(both, Keys.issue(previous))).hasSize(DataKey.BYTES);
      }

      assertThat(Keys.resolve(own, id)).hasSize(DataKey.BYTES);
    }
  }

  @Test
  void anyIdCanBeDescribed() {
    assertThat(KeyOrigin.of(KeyId.of(new byte[] {(byte) 200, 10})))
        .hasToString("application source 200 0a");
    assertThat(KeyOrigin.of(KeyId.of(new byte[] {1})).masterVersion()).isEmpty();
  }
}
