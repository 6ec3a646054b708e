package org.shieldkv.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.EnclaveAdmin;
import org.shieldkv.client.EnclaveStatus;
import org.shieldkv.client.GuardedStore;
import org.shieldkv.client.internal.rpc.Transfer;
import org.shieldkv.client.internal.store.Transfers;

/** The sealed folder's procedures. Without SGX the folder is an ordinary one. */
class SealedTest extends StoreTestCase {
  private byte[] password;
  private Path transfer;
  private Path safe;

  @BeforeEach
  void seal() throws IOException {
    password = Files.readAllBytes(Path.of(store.settings.get("shield.ranger.password.file")));
    transfer = temp.resolve("transfer");
    safe = temp.resolve("safe");
    StringBuilder signers = new StringBuilder();
    for (String name : List.of("ada", "ben", "cy")) {
      signers.append(Files.readString(Path.of(store.tlsOf(name).get("shield.tls.certificate"))));
    }
    store.settings.remove("shield.key.file");
    store.settings.put("shield.server.admins", "ada,ben,eve");
    store.settings.put(
        "shield.policy.signers",
        Files.writeString(temp.resolve("signers.pem"), signers).toString());
    useFolder("sealed");
  }

  @Test
  void theStoreMovesToANewBuildWhenEnoughAdministratorsApprove() throws Exception {
    String keyId = provision();
    EnclaveAdmin ofOld = admin("ada");
    StoreProcess old = store.server;
    store.movePorts();
    store.settings.put("shield.server.dir", temp.resolve("new-data").toString());
    useFolder("new-sealed");
    store.start(false);

    assertThat(admin("ada").approve(transfer, keyId)).isEqualTo(1);
    assertThat(admin("ada").approve(transfer, keyId)).isEqualTo(1);
    assertThat(admin("eve").approve(transfer, keyId)).isEqualTo(2);
    assertDenied(() -> ofOld.exportTo(transfer)).hasMessageContaining("by 1 of those");
    assertFails(
        Reason.CONFLICT,
        "another store, key or recipient",
        () -> admin("ben").approve(transfer, "0".repeat(32)));
    admin("ben").approve(transfer, keyId);
    assertFails(Reason.ARGUMENT, "no secrets yet", () -> admin("ada").importFrom(transfer));
    ofOld.exportTo(transfer);
    assertThat(Files.readString(transfer, ISO_8859_1))
        .doesNotContain(Files.readString(temp.resolve("sealed/root.key")).strip());

    Transfer genuine = Transfer.parseFrom(Files.readAllBytes(transfer));
    Transfer planted =
        Transfers.seal(
            genuine,
            Transfer.Content.newBuilder()
                .setRootKey(ByteString.copyFromUtf8("ab".repeat(32)))
                .build());
    assertFails(
        Reason.DAMAGED,
        "was changed",
        () -> admin("eve").importFrom(Files.write(temp.resolve("planted"), planted.toByteArray())));
    ByteString stolen =
        Transfers.termsOf(genuine).toBuilder()
            .setRecipient(Transfers.recipientOf(Transfers.keysFrom(new byte[32])))
            .build()
            .toByteString();
    assertDenied(
        () ->
            ofOld.exportTo(
                Files.write(
                    temp.resolve("stolen"),
                    genuine.toBuilder().setTerms(stolen).build().toByteArray())));

    old.close();
    store.server.close();
    store.copy("data", "new-data");
    store.start(false);
    assertFails(Reason.CONFLICT, "holds a store", admin("ada")::initialize);
    assertThat(admin("ada").importFrom(transfer).problem()).isEmpty();
    assertThat(get(store.as("alice"), "k")).isEqualTo("v");
    put(store.as("owner"), "k", "the recovery export still holds", "plans");
    assertFails(Reason.CONFLICT, "has a root key", () -> admin("ada").importFrom(transfer));
  }

  @Test
  void aBuildThatALaterEpochHasSupersededNeitherServesNorExports() throws Exception {
    String keyId = provision();
    store.settings.put("shield.policy.epoch", "1");
    store.restart();
    store.settings.remove("shield.policy.epoch");
    store.restart();
    for (String name : List.of("ben", "cy")) {
      EnclaveAdmin.approveRecovery(
          StoreDeployment.parse(store.tlsOf(name)), transfer, keyId, temp.resolve("pki/cy.pem"));
    }

    assertFails(Reason.ROLLBACK, "cannot be lowered", () -> get(store.as("alice"), "k"));
    assertFails(Reason.CONFLICT, "has its store open", () -> admin("ada").exportTo(transfer));
  }

  @Test
  void aRecoveryKeyOpensTheStoreWhenItsMachineIsGone() throws Exception {
    provision();
    store.server.close();

    assertFails(
        Reason.DAMAGED,
        "another recipient",
        () -> EnclaveAdmin.recover(safe, temp.resolve("pki/ada.key"), temp.resolve("recovered")));
    EnclaveAdmin.recover(safe, temp.resolve("pki/recovery.key"), temp.resolve("recovered"));
    useFolder("recovered");
    store.start(false);
    assertThat(get(store.as("alice"), "k")).isEqualTo("v");
    put(store.as("owner"), "k", "w", "plans");
  }

  @Test
  void noWriteIsTakenUntilARecoveryExportIsStored() throws Exception {
    String keyId = initialize();
    approveRecovery(keyId);
    EnclaveAdmin ofOld = admin("ada");
    GuardedStore owner = store.as("owner");
    Map<String, String> own = Map.copyOf(store.settings);
    StoreProcess old = store.server;
    store.movePorts();
    store.settings.put("shield.server.dir", temp.resolve("new-data").toString());
    useFolder("new-sealed");
    store.start(false);
    admin("ada").approve(transfer, keyId);
    admin("ben").approve(transfer, keyId);

    // Another enclave loses its keys to the same update.
    ofOld.exportTo(transfer);
    assertThat(admin("ada").importFrom(transfer).needsRecoveryExport()).isTrue();
    // The name leaves no room for that of a temporary file.
    Path unwritable = Files.copy(safe, temp.resolve("s".repeat(250)));
    assertFails(Reason.IO, "cannot be written", () -> ofOld.exportTo(unwritable));

    assertThat(ofOld.status().needsRecoveryExport()).isTrue();
    assertFails(Reason.CONFLICT, "microcode", () -> owner.createLabels(List.of("plans")));
    assertFails(Reason.CONFLICT, "recovery export", () -> put(owner, "k", "v", "plans"));

    ofOld.exportTo(safe);
    old.close();
    store.settings.putAll(own);
    store.restart();
    assertThat(admin("ada").status().needsRecoveryExport()).isFalse();
    store.as("owner").createLabels(List.of("plans"));
  }

  @Test
  void theStoreComesBackAfterAnUpdateHasChangedTheSealingKey() throws Exception {
    String keyId = provision();
    store.server.close();
    // As under another sealing key, the file cannot be read, and does not seem to exist.
    Files.delete(temp.resolve("sealed/root.key"));
    Files.createSymbolicLink(temp.resolve("sealed/root.key"), Path.of("root.key"));
    store.start(false);

    assertFails(Reason.DAMAGED, "microcode or BIOS update", admin("ada")::status);
    assertFails(Reason.DAMAGED, "microcode or BIOS update", admin("ada")::initialize);
    assertFails(Reason.UNAVAILABLE, "microcode or BIOS update", () -> get(store.as("alice"), "k"));

    store.server.close();
    Files.move(temp.resolve("sealed"), temp.resolve("sealed-before"));
    store.start(false);
    Path key = temp.resolve("pki/recovery.key");
    admin("ada").approve(transfer, keyId);
    assertDenied(() -> admin("ada").importFromRecovery(transfer, safe, key));
    admin("ben").approve(transfer, keyId);
    assertFails(
        Reason.CONFLICT,
        "for another server",
        () -> admin("ada").importFromRecovery(safe, safe, key));
    assertThat(admin("ada").importFromRecovery(transfer, safe, key).problem()).isEmpty();
    assertThat(get(store.as("alice"), "k")).isEqualTo("v");
    put(store.as("owner"), "k", "w", "plans");
  }

  /** Returns the id of the root key. */
  private String provision() throws Exception {
    String keyId = initialize();
    approveRecovery(keyId);
    admin("ada").exportTo(safe);
    store.as("owner").createLabels(List.of("plans"));
    put(store.as("owner"), "k", "v", "plans");
    return keyId;
  }

  private void approveRecovery(String keyId) {
    store.tlsOf("recovery");
    for (String name : List.of("ben", "cy")) {
      EnclaveAdmin.approveRecovery(
          StoreDeployment.parse(store.tlsOf(name)), safe, keyId, temp.resolve("pki/recovery.pem"));
    }
  }

  private String initialize() throws Exception {
    store.start(false);
    EnclaveAdmin ada = admin("ada");
    assertFails(Reason.UNAVAILABLE, "waits for a root key", () -> get(store.as("alice"), "k"));
    assertDenied(admin("alice")::initialize);
    assertThat(ada.initialize().problem().orElseThrow())
        .contains("shield enclave secret shield.ranger.password.file");
    assertFails(Reason.CONFLICT, "has a root key", ada::initialize);
    assertFails(
        Reason.ARGUMENT,
        "[shield.ranger.password.file]",
        () -> ada.setSecret("shield.tls.key.file", password));

    EnclaveStatus status = ada.setSecret("shield.ranger.password.file", password);
    assertThat(status.problem()).isEmpty();
    assertThat(status.isAttested()).isFalse();
    return status.keyId().orElseThrow();
  }

  private void useFolder(String name) {
    store.settings.put("shield.server.sealed", temp.resolve(name).toString());
    store.settings.put(
        "shield.ranger.password.file",
        temp.resolve(name).resolve("shield.ranger.password.file").toString());
  }

  private EnclaveAdmin admin(String name) {
    return store.closing(EnclaveAdmin.connect(StoreDeployment.parse(store.settingsOf(name))));
  }
}
