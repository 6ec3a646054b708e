package org.shieldkv.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.testing.Waiting.eventually;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.EnclaveAdmin;
import org.shieldkv.client.EnclaveStatus;
import org.shieldkv.client.GuardedStore;
import org.shieldkv.client.internal.attest.Evidence;
import org.shieldkv.enclave.internal.EnclaveMain;
import org.shieldkv.enclave.internal.Image;
import org.shieldkv.enclave.internal.SgxPlatform;
import org.shieldkv.server.internal.Server;

/**
 * What the server and the client do on SGX, with a mock for the processor and one for the verifier.
 */
class AttestationTest extends StoreTestCase {
  private static final String MEASUREMENT = "ab".repeat(32);

  @TempDir static Path built;
  private Deployment keyService;

  @Override
  boolean rangerMayBeReal() {
    return false;
  }

  @BeforeAll
  static void buildTheVerifier() throws Exception {
    Process compiler =
        new ProcessBuilder(
                "cc",
                "-Wall",
                "-Werror",
                "-shared",
                "-fPIC",
                "-o",
                built.resolve("verifier.so").toString(),
                "src/test/c/mock_verifier.c")
            .start();
    assertThat(compiler.waitFor()).isZero();
  }

  @BeforeEach
  void configureForSgx() throws IOException {
    keyService =
        store.closing(new Deployment(Files.createDirectory(temp.resolve("keys")))).startNew();
    String authorities =
        Files.readString(store.authority.certificate())
            + Files.readString(keyService.authority.certificate());
    keyService.settingsOf("a");
    store.settings.remove("shield.key.file");
    store.settings.putAll(
        Map.of(
            "shield.anchor", "service",
            "shield.service", Deployment.addressOf(keyService.server),
            "shield.service.timeout", "1s",
            "shield.tls.ca",
                Files.writeString(temp.resolve("authorities.pem"), authorities).toString(),
            "shield.tls.certificate", temp.resolve("keys/pki/a.pem").toString(),
            "shield.tls.key.file", temp.resolve("sealed/tls.key").toString(),
            "shield.ranger.password.file", temp.resolve("sealed/password").toString(),
            "shield.server.sealed", temp.resolve("sealed").toString(),
            "shield.server.admins", "owner",
            "shield.policy.signers", store.tlsOf("owner").get("shield.tls.certificate")));
  }

  @Test
  void anAttestedServerIsProvisionedAndOutlastsAnOutageOfItsAnchor() throws Exception {
    startWith(quote -> {});
    EnclaveAdmin admin = store.closing(EnclaveAdmin.connect(client(MEASUREMENT)));
    admin.initialize();
    admin.setSecret("shield.ranger.password.file", bytes(FakeAdmin.PASSWORD));
    EnclaveStatus status =
        admin.setSecret("shield.tls.key.file", Files.readAllBytes(temp.resolve("keys/pki/a.key")));
    assertThat(status.problem()).isEmpty();
    assertThat(status.isAttested()).isTrue();
    Path safe = temp.resolve("safe");
    EnclaveAdmin.approveRecovery(
        client(MEASUREMENT), safe, status.keyId().orElseThrow(), temp.resolve("pki/owner.pem"));
    admin.exportTo(safe);
    GuardedStore owner =
        store.closing(GuardedStore.connect(client("cd".repeat(32) + "," + MEASUREMENT)));
    owner.createLabels(List.of("plans"));
    put(owner, "k", "v", "plans");
    // Its certificate is from no authority.
    assertFails(Reason.UNAVAILABLE, "not trusted", () -> get(store.as("alice"), "k"));

    keyService.server.close();
    eventually(() -> assertFails(Reason.UNAVAILABLE, "key service", () -> get(owner, "k")));
    keyService.restart();
    eventually(() -> assertThat(get(owner, "k")).isEqualTo("v"));
  }

  @Test
  void aQuoteThatIsWrongInAnyWayIsRefused() {
    Map<String, Consumer<byte[]>> faults =
        Map.of(
            "not for its TLS key", quote -> quote[Evidence.REPORT_DATA_AT] ^= 1,
            "claims the measurement", quote -> quote[Evidence.MEASUREMENT_AT] ^= 1,
            "debug enclave", quote -> quote[Evidence.FLAGS_AT] |= 2,
            "verifier refuses its quote (status -9984, step 3",
                quote -> quote[Evidence.MIN_QUOTE_BYTES] ^= 1,
            "of another enclave", quote -> quote[quote.length - 1] ^= 1);
    faults.forEach(
        (words, fault) -> {
          Server server = startWith(fault);
          assertDenied(store.closing(EnclaveAdmin.connect(client(MEASUREMENT)))::initialize)
              .hasMessageContaining(words);
          server.close();
        });
    assertThat(temp.resolve("sealed/root.key")).doesNotExist();
  }

  @Test
  void aServerWithoutSgxIsNeverTakenForAttested() throws Exception {
    store.settings.putAll(store.tlsOf("server"));
    store.start(false);

    assertDenied(store.closing(EnclaveAdmin.connect(client(MEASUREMENT)))::status)
        .hasMessageContaining("has no quote");
    ShieldSettings.Builder client = client(MEASUREMENT).toBuilder();
    assertFails(
        Reason.SETTINGS,
        "does not load",
        () ->
            GuardedStore.connect(client.set("shield.enclave.verifier", temp + "/none.so").build()));
    assertFails(
        Reason.SETTINGS,
        "remove one",
        () -> GuardedStore.connect(client.set("shield.enclave.unattested", "allow").build()));
  }

  @Test
  void onSgxNothingThatMattersMayRestWithTheHost() throws Exception {
    Map<String, String> good = Map.copyOf(store.settings);
    Map.of(
            "shield.anchor", "the anchor must be off the host",
            "shield.ranger.password.file", "the host could read",
            "shield.key.file", "makes its own root key",
            "shield.trusted.dir", "no folder of the host")
        .forEach(
            (setting, words) -> {
              store.settings.put(setting, temp.resolve("elsewhere").toString());
              store.settings.put("shield.key.source", "service");
              assertFails(Reason.SETTINGS, words, () -> startWith(quote -> {}));
              Image.Recipe recipe =
                  new Image.Recipe(temp.resolve("sgx.properties"), List.of(), true, 8, null);
              assertFails(
                  Reason.SETTINGS,
                  words,
                  () -> {
                    Files.write(
                        recipe.settings(),
                        store.settings.entrySet().stream().map(Object::toString).toList());
                    new Image(temp.resolve("image")).build(recipe);
                  });
              store.settings.clear();
              store.settings.putAll(good);
            });
    assertThat(temp.resolve("image")).doesNotExist();
    store.settings.put("shield.server.index", "rocksdb");
    assertFails(Reason.SETTINGS, "parse the host's bytes", () -> startWith(quote -> {}));
    store.settings.put("shield.anchor.mode", "periodic");
    assertFails(Reason.SETTINGS, "the anchor's window", () -> startWith(quote -> {}));
  }

  private Server startWith(Consumer<byte[]> fault) {
    SgxPlatform mock =
        reportData -> {
          byte[] measurement = HexFormat.of().parseHex(MEASUREMENT);
          ByteBuffer quote = ByteBuffer.allocate(Evidence.MIN_QUOTE_BYTES + 7 + 32);
          quote.put(Evidence.MEASUREMENT_AT, measurement).put(Evidence.REPORT_DATA_AT, reportData);
          quote.position(Evidence.MIN_QUOTE_BYTES).put(bytes("GENUINE")).put(measurement);
          fault.accept(quote.array());
          return quote.array();
        };
    return store.closing(
        EnclaveMain.start(StoreDeployment.parse(store.settings), Optional.of(mock)));
  }

  private ShieldSettings client(String measurements) {
    Map<String, String> settings = store.settingsOf("owner");
    settings.remove("shield.enclave.unattested");
    settings.put("shield.enclave.measurement", measurements);
    settings.put("shield.enclave.verifier", built.resolve("verifier.so").toString());
    return StoreDeployment.parse(settings);
  }
}
