package org.shieldkv.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.server.Deployment.BOTH;
import static org.shieldkv.server.Deployment.STORE;
import static org.shieldkv.server.Deployment.assertRefused;
import static org.shieldkv.server.Deployment.assertResolves;
import static org.shieldkv.testing.Waiting.eventually;

import io.grpc.Status;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.ServiceAdmin;
import org.shieldkv.client.ServiceStatus;
import org.shieldkv.client.internal.rpc.AdminGrpc;
import org.shieldkv.client.internal.rpc.Change;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeySource;
import org.shieldkv.keys.Keyring;

/** Master versions, backups, and the server's own state. */
@Tag("extended")
class AdministrationTest extends ServiceTestCase {
  private ServiceAdmin admin;

  @BeforeEach
  void start() {
    admin = service.startNew().admin();
  }

  @Test
  void onlyAdministratorsAdministerAndOneCanRevokeAnother() {
    ServiceAdmin host = service.admin("a");
    Path backup = temp.resolve("backup");

    assertRefused(Reason.KEY, host::status).hasMessageContaining("shield.server.admins");
    assertRefused(Reason.KEY, () -> host.grant("a", "*", BOTH));
    assertRefused(Reason.KEY, () -> host.backup(backup));
    assertThat(backup).doesNotExist();
    assertRefused(Reason.CONFLICT, () -> admin.revokeHost("Admin"));
    service.admin("deputy").revokeHost("admin");
    assertRefused(Reason.KEY, () -> admin.reinstateHost("admin")).hasMessageContaining("revoked");
    assertThat(service.admin("deputy").status().grants())
        .containsExactly(
            new ServiceStatus.Grant("a", STORE, BOTH), new ServiceStatus.Grant("b", STORE, BOTH));
  }

  @Test
  void aVersionIsOnStandbyActiveOrRetired() {
    KeySource a = service.host("a");
    assertThat(admin.addVersion().state()).isEqualTo(Keyring.State.STANDBY);
    DataKey first = a.issue(STORE);
    assertRefused(Reason.CONFLICT, () -> admin.retireNow(1)).hasMessageContaining("active");
    admin.activate(2);
    DataKey second = a.issue(STORE);
    assertResolves(service.host("b"), first);

    assertRefused(Reason.CONFLICT, () -> admin.retire(1)).hasMessageContaining("out of reach");
    assertRefused(Reason.CONFLICT, () -> admin.retireNow(1))
        .hasMessageContaining("may create files");
    admin.retire(admin.addVersion().number());

    assertThat(admin.status().versions())
        .map(Keyring.Version::state)
        .containsExactly(Keyring.State.STANDBY, Keyring.State.ACTIVE, Keyring.State.RETIRED);
    assertResolves(service.host("b"), second);
    assertRefused(Reason.CONFLICT, () -> admin.activate(3)).hasMessageContaining("retired");
    assertRefused(Reason.CONFLICT, () -> admin.activate(4)).hasMessageContaining("1 to 3");
    assertRefused(Reason.CONFLICT, () -> admin.retire(-1));
  }

  @Test
  void aRetiredVersionComesBackUntilItIsDestroyed() throws Exception {
    admin.setOneTime(STORE, true);
    ShieldSettings.Builder cached =
        service.settingsOf("a").cacheDir(temp.resolve("cache")).cachePassphrase("p".toCharArray());
    DataKey key = service.open(cached).issue(STORE);
    admin.activate(admin.addVersion().number());
    assertRefused(Reason.CONFLICT, () -> admin.destroyWithoutWaiting(1))
        .hasMessageContaining("retire it first");

    eventually(() -> admin.retireNow(1));
    assertRefused(Reason.KEY, () -> assertResolves(service.open(cached), key))
        .hasMessageContaining("shield service restore-version 1");
    assertRefused(Reason.CONFLICT, () -> admin.destroy(1)).hasMessageContaining("30 days");
    admin.restoreVersion(1);
    admin.revokeKey(key.id().fingerprint());
    assertRefused(Reason.KEY, () -> assertResolves(service.open(cached), key));
    admin.reinstateKey(key.id().fingerprint());
    // The service would not give it a second time, so the cache must have kept it.
    assertResolves(service.open(cached), key);

    admin.retireNow(1);
    admin.destroyWithoutWaiting(1);
    assertRefused(Reason.KEY, () -> assertResolves(service.open(cached), key))
        .hasMessageContaining("destroyed");
    assertRefused(Reason.CONFLICT, () -> admin.restoreVersion(1)).hasMessageContaining("gone");
    try (Stream<Path> files = Files.walk(temp.resolve("cache"))) {
      assertThat(files).noneMatch(file -> file.toString().endsWith(key.id().fingerprint()));
    }
  }

  @Test
  void aHostKeepsTheKeysOfALostVersionWhoseNumberIsUsedAgainAndDestroyed() {
    Path backup = temp.resolve("backup");
    admin.backup(backup);
    admin.activate(admin.addVersion().number());
    ShieldSettings.Builder cached =
        service.settingsOf("a").cacheDir(temp.resolve("cache")).cachePassphrase("p".toCharArray());
    DataKey lost = service.open(cached).issue(STORE);
    service.server.close();
    ShieldServer.restore(
        service.serverSettings.set("shield.server.dir", temp.resolve("new").toString()).build(),
        backup);
    service.restart();

    assertThat(admin.addVersion().number()).isEqualTo(2);
    assertRefused(Reason.KEY, () -> assertResolves(service.host("b"), lost))
        .hasMessageContaining("another key under that number");
    admin.retire(2);
    admin.destroyWithoutWaiting(2);

    assertResolves(service.open(cached), lost);
  }

  @Test
  void aBackupBringsBackKeysGrantsAndRevocationsAndSaysWhatItLacks() {
    KeySource a = service.host("a");
    DataKey old = a.issue(STORE);
    admin.revokeHost("b");
    admin.addVersion();
    Path backup = temp.resolve("backup");
    admin.backup(backup);
    admin.activate(2);
    DataKey afterBackup = a.issue(STORE);
    admin.activate(admin.addVersion().number());
    DataKey tooNew = a.issue(STORE);
    assertRefused(Reason.CONFLICT, () -> admin.backup(backup));
    service.server.close();
    assertRefused(
        Reason.CONFLICT, () -> ShieldServer.restore(service.serverSettings.build(), backup));

    ShieldSettings elsewhere =
        service.serverSettings.set("shield.server.dir", temp.resolve("new").toString()).build();
    assertRefused(Reason.SETTINGS, service::start).hasMessageContaining("shield service restore");
    assertRefused(
        Reason.KEY,
        () -> ShieldServer.restore(elsewhere.toBuilder().key(new byte[32]).build(), backup));
    assertRefused(
        Reason.DAMAGED, () -> ShieldServer.restore(elsewhere, service.authority.certificate()));
    ShieldServer.restore(elsewhere, backup);
    service.start();

    assertResolves(service.host("a"), old);
    assertResolves(service.host("a"), afterBackup);
    assertRefused(Reason.KEY, () -> assertResolves(service.host("a"), tooNew))
        .hasMessageContaining("newer backup");
    assertRefused(Reason.KEY, () -> assertResolves(service.host("b"), old));
  }

  @Test
  void stateIsNeverReplacedSharedOrUsedWhenDamaged() throws Exception {
    assertRefused(Reason.CONFLICT, service::start).hasMessageContaining("in use");
    service.server.close();
    assertRefused(Reason.CONFLICT, () -> ShieldServer.initialize(service.serverSettings.build()));
    Path state = temp.resolve("state/state");
    byte[] good = Files.readAllBytes(state);

    for (int at = 0; at < good.length; at += 97) {
      byte[] flipped = good.clone();
      flipped[at] ^= 1;
      for (byte[] bad : List.of(flipped, Arrays.copyOf(good, at))) {
        Files.write(state, bad);
        assertRefused(Reason.DAMAGED, service::start);
      }
    }

    Files.write(state, good);
    service.start();
    assertThat(service.admin().status().grants()).hasSize(2);
  }

  @Test
  void theServersOwnKeyCanBeReplaced() throws Exception {
    DataKey key = service.host("a").issue(STORE);
    ShieldSettings before = service.serverSettings.build();
    byte[] newKey = Entropy.bytes(DataKey.BYTES);
    try (KeySource replacement = ShieldSettings.builder().key(newKey).build().openKeySource()) {
      service.serverSettings.keySource(replacement);
      service.restart();
      admin.reseal();
      service.server.close();
    }

    assertRefused(Reason.KEY, () -> ShieldServer.start(before).close());
    try (ShieldServer server = ShieldServer.start(before.toBuilder().key(newKey).build())) {
      service.server = server;
      assertResolves(service.host("b"), key);
    }
  }

  @Test
  void aChangeThatCannotBeStoredIsNotObeyedAndTheServerRecovers() throws Exception {
    ServiceAdmin hasty =
        ServiceAdmin.connect(
            service.settingsOf("admin").set("shield.service.timeout", "1s").build());
    Files.move(temp.resolve("state"), temp.resolve("aside"));
    Files.createFile(temp.resolve("state"));
    try (hasty) {
      assertRefused(Reason.UNAVAILABLE, () -> hasty.grant("c", STORE, BOTH));
    }
    Files.delete(temp.resolve("state"));
    Files.move(temp.resolve("aside"), temp.resolve("state"));

    assertThat(admin.status().grants()).hasSize(2);
    service.host("a").issue(STORE);
  }

  @Test
  void aChangeThatWasHeldUpCannotUndoALaterOne() {
    Change heldUp =
        Change.newBuilder()
            .setReinstateHost("a")
            .setGeneration(admin.status().generation())
            .build();
    admin.revokeHost("a");

    assertStatus(
        Status.Code.ABORTED,
        () -> AdminGrpc.newBlockingStub(service.connect("admin")).apply(heldUp));
    assertThat(admin.status().revokedHosts()).containsExactly("a");
  }

  @Test
  void theStateIsNeverSealedUnderItself() {
    admin.grant("a", "*", BOTH);
    service.serverSettings.keySource(service.host("a"));
    service.restart();

    assertRefused(Reason.SETTINGS, admin::reseal).hasMessageContaining("its own key source");
  }

  @Test
  void aTakenPortIsNamedAndLeavesTheStateFree() throws Exception {
    service.server.close();
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      service.serverSettings.set("shield.server.listen", Integer.toString(taken.getLocalPort()));
      assertRefused(Reason.IO, service::start).hasMessageContaining("shield.server.listen");
    }

    service.serverSettings.set("shield.server.listen", "0");
    assertThat(service.start().port()).isPositive();
  }
}
