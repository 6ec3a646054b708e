package org.shieldkv.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.shieldkv.Refusals.assertRefused;
import static org.shieldkv.testing.Waiting.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Arrays;
import java.util.Locale;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.keys.Keyring.State;
import org.shieldkv.keys.Keyring.Version;

/** Changes to a keyring, as {@code admin} makes them and a {@code running} process sees them. */
class KeyringTest {
  @TempDir Path folder;
  private Path file;
  private Path passphraseFile;
  private Keyring admin;
  private Keyring running;

  @BeforeEach
  void open() throws IOException {
    file = folder.resolve("ring");
    passphraseFile = Files.writeString(folder.resolve("pass"), Keys.PASSPHRASE);
    admin = Keyring.open(Keys.create(Keys.settings(file)));
    running = Keyring.open(Keys.settings(file).toBuilder().passphraseFile(passphraseFile).build());
  }

  @AfterEach
  void close() {
    admin.close();
    running.close();
  }

  /** Returns the first refusal of {@code id}, which may take a poll to come. */
  private ShieldException awaitRefusal(KeyId id) throws InterruptedException {
    for (int i = 0; i < 1000; i++) {
      try {
        Keys.resolve(running, id);
      } catch (ShieldException e) {
        return e;
      }
      Thread.sleep(10);
    }
    throw new AssertionError("The key still resolves");
  }

  @Test
  void rotationIssuesUnderTheNewVersionAtOnceAndKeepsTheOld() {
    KeyId old = Keys.issue(running);

    Version added = admin.rotate();

    assertThat(added.number()).isEqualTo(2);
    assertThat(added.created()).isBetween(Instant.now().minusSeconds(60), Instant.now());
    assertThat(Keys.version(Keys.issue(running))).isEqualTo(2);
    assertThat(Keys.resolve(running, old)).isEqualTo(Keys.resolve(admin, old));
    assertThat(running.versions())
        .extracting(Version::state)
        .containsExactly(State.STANDBY, State.ACTIVE);
  }

  @Test
  void aRotationIsSeenAlsoAfterTheFileHasLongBeenStill() throws InterruptedException {
    Keys.issue(running);
    Thread.sleep(2100);
    Keys.issue(running);

    admin.rotate();

    assertThat(Keys.version(Keys.issue(running))).isEqualTo(2);
  }

  @Test
  void aChangeThatStatCannotSeeIsStillPickedUp() throws IOException {
    admin.rotate();
    Path copy = Files.copy(file, folder.resolve("copy"));
    try (Keyring elsewhere = Keyring.open(Keys.settings(copy))) {
      elsewhere.activate(1);
    }
    Keys.issue(running);
    FileTime time = Files.getLastModifiedTime(file);

    Files.setLastModifiedTime(Files.write(file, Files.readAllBytes(copy)), time);

    assertThat(Keys.version(Keys.issue(running))).isEqualTo(1);
  }

  @Test
  void anUnknownVersionIsLookedUpBeforeItIsRefused() {
    for (int i = 0; i < 5; i++) {
      admin.rotate();
      KeyId id = Keys.issue(admin);

      assertThat(Keys.resolve(running, id)).isEqualTo(Keys.resolve(admin, id));
    }
  }

  @Test
  void aCopyReadsAVersionThatWasAddedBeforeItWasMadeAndIsOtherwiseStale() throws IOException {
    assertThat(admin.addVersion().state()).isEqualTo(State.STANDBY);
    assertThat(Keys.version(Keys.issue(admin))).isEqualTo(1);

    try (Keyring copy = Keyring.open(Keys.settings(Files.copy(file, folder.resolve("copy"))))) {
      admin.activate(2);
      assertThat(Keys.resolve(copy, Keys.issue(admin))).hasSize(DataKey.BYTES);

      admin.rotate();
      assertRefused(Reason.KEY, () -> Keys.resolve(copy, Keys.issue(admin)))
          .hasMessageContainingAll("version 3", "stale");
    }
  }

  @Test
  void aRetiredVersionIsRefusedForEveryoneUntilItIsRestored() throws InterruptedException {
    KeyId old = Keys.issue(running);
    byte[] secret = Keys.resolve(running, old);
    admin.rotate();

    admin.retire(1);

    assertThat(awaitRefusal(old))
        .hasMessageContainingAll("version 1, which was retired", "shield keys restore 1");
    assertThat(admin.versions().get(0).state()).isEqualTo(State.RETIRED);
    assertRefused(Reason.CONFLICT, () -> admin.activate(1));
    assertThat(admin.rotate().number()).isEqualTo(3);

    admin.restore(1);
    assertThat(running.versions().get(0).state()).isEqualTo(State.STANDBY);
    assertThat(Keys.resolve(running, old)).isEqualTo(secret);
  }

  @Test
  void onlyARetiredVersionIsDestroyedAndNothingBringsItBack() throws InterruptedException {
    KeyId old = Keys.issue(running);
    admin.rotate();
    for (int inUse : new int[] {1, 2}) {
      assertRefused(Reason.CONFLICT, () -> admin.destroyWithoutWaiting(inUse))
          .hasMessageContaining("retire it first");
    }
    admin.retire(1);
    assertRefused(Reason.CONFLICT, () -> admin.destroy(1)).hasMessageContaining("30 days");

    admin.destroyWithoutWaiting(1);

    assertThat(running.versions().get(0).state()).isEqualTo(State.DESTROYED);
    assertThat(awaitRefusal(old)).hasMessageContaining("destroyed");
    assertRefused(Reason.CONFLICT, () -> admin.restore(1)).hasMessageContaining("gone");
    assertRefused(Reason.CONFLICT, () -> admin.activate(1)).hasMessageContaining("gone");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCopyThatMissedARetirementOrARevocationDoesNotPassForItsUndoing(boolean retires)
      throws IOException {
    KeyId old = Keys.issue(admin);
    admin.rotate();
    Path other = Files.copy(file, folder.resolve("other"));
    if (retires) {
      running.retire(1);
    } else {
      running.revoke(old.fingerprint());
    }
    try (Keyring fork = Keyring.open(Keys.settings(other))) {
      fork.rotate();
    }

    Files.write(file, Files.readAllBytes(other));

    assertRefused(Reason.KEY, () -> Keys.issue(running)).hasMessageContaining("separately");
    assertRefused(Reason.KEY, () -> Keys.resolve(running, old));
  }

  @Test
  void twoKeysUnderOneNumberAreToldApart() throws IOException {
    try (Keyring copy = Keyring.open(Keys.settings(Files.copy(file, folder.resolve("copy"))))) {
      Version ours = admin.rotate();
      Version theirs = copy.rotate();

      assertThat(theirs.number()).isEqualTo(ours.number());
      assertRefused(Reason.KEY, () -> Keys.resolve(copy, Keys.issue(admin)))
          .hasMessageContainingAll(ours.id().orElseThrow(), theirs.id().orElseThrow(), "restored");
    }
  }

  @Test
  void aRefusedChangeLeavesTheFileAlone() throws IOException {
    running.rotate();
    byte[] before = Files.readAllBytes(file);

    assertRefused(Reason.CONFLICT, () -> admin.retire(2)).hasMessageContaining("active");
    assertRefused(Reason.KEY, () -> admin.retire(3));
    assertRefused(Reason.KEY, () -> admin.activate(0));
    assertRefused(Reason.ARGUMENT, () -> admin.revoke("abc"));
    assertRefused(Reason.SETTINGS, () -> admin.changePassphrase(folder.resolve("missing")));

    assertThat(file).hasBinaryContent(before);
    assertThat(Keys.resolve(running, Keys.issue(admin))).hasSize(DataKey.BYTES);
  }

  @Test
  void aRevokedKeyIsRefusedAndItsSiblingsAreNot() throws InterruptedException {
    KeyId leaked = Keys.issue(running);
    KeyId sibling = Keys.issue(running);

    admin.revoke(leaked.fingerprint().toUpperCase(Locale.ROOT));

    assertThat(awaitRefusal(leaked)).hasMessageContaining("revoked in the keyring");
    assertThat(Keys.resolve(running, sibling)).hasSize(DataKey.BYTES);
    assertThat(running.revoked()).containsExactly(leaked.fingerprint());

    assertThat(admin.reinstate(sibling.fingerprint())).isFalse();
    assertThat(admin.reinstate(leaked.fingerprint())).isTrue();
    assertThat(running.revoked()).isEmpty();
    assertThat(Keys.resolve(running, leaked)).hasSize(DataKey.BYTES);
  }

  @Test
  void afterAPassphraseChangeIssuingWaitsForTheNewOneAndReadingGoesOn() throws IOException {
    KeyId old = Keys.issue(running);

    admin.changePassphrase(Files.writeString(folder.resolve("next"), "battery staple\r\n"));

    for (int attempt = 0; attempt < 2; attempt++) {
      assertRefused(Reason.KEY, () -> Keys.issue(running)).hasMessageContaining("new passphrase");
    }
    assertThat(Keys.resolve(running, old)).hasSize(DataKey.BYTES);
    assertRefused(Reason.KEY, () -> Keyring.open(Keys.settings(file)).close());

    Files.writeString(passphraseFile, "battery staple");
    running.rotate();
    assertThat(Keys.version(Keys.issue(admin))).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"does not exist", "damaged", "another keyring", "older copy", "separately"})
  void aBadReplacementStopsIssuingAndChangesButNotResolving(String cause) throws Exception {
    Path other = Files.copy(file, folder.resolve("other"));
    admin.rotate();
    KeyId id = Keys.issue(running);
    byte[] good = Files.readAllBytes(file);
    switch (cause) {
      case "damaged" -> Files.write(other, Arrays.copyOf(good, 100));
      case "another keyring" -> {
        Files.delete(other);
        Keys.create(Keys.settings(other));
      }
      case "separately" -> {
        try (Keyring fork = Keyring.open(Keys.settings(other))) {
          fork.rotate();
          fork.rotate();
        }
      }
      default -> {}
    }
    Files.delete(file);
    if (!cause.equals("does not exist")) {
      Files.move(other, file);
    }

    eventually(() -> assertThatThrownBy(() -> Keys.issue(running)).hasMessageContaining(cause));
    assertThat(Keys.resolve(running, id)).hasSize(DataKey.BYTES);
    assertThatThrownBy(running::rotate).hasMessageContaining(cause);

    Files.write(file, good);
    assertThat(Keys.version(Keys.issue(running))).isEqualTo(2);
  }

  @Test
  void aClosedKeyringRefusesEverything() {
    KeyId id = Keys.issue(admin);
    admin.close();

    assertRefused(Reason.CLOSED, () -> Keys.issue(admin));
    assertRefused(Reason.CLOSED, () -> Keys.resolve(admin, id));
    assertRefused(Reason.CLOSED, admin::versions);
    assertRefused(Reason.CLOSED, admin::rotate);
    assertRefused(Reason.CLOSED, () -> admin.changePassphrase("new".toCharArray()));
  }
}
