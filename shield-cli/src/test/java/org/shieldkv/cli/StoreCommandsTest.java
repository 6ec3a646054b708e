package org.shieldkv.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.testing.Waiting.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.server.ShieldServer;

@Timeout(180)
class StoreCommandsTest extends ServiceTestCase {
  private static final String POLICIES =
      """
      {"format": 1, "service": "shield",
       "policies": {"policies": [
         {"name": "all", "resources": {"store": {"values": ["*"]}, "label": {"values": ["*"]}},
          "policyItems": [{"users": ["admin"], "accesses": [{"type": "_ALL"}]}]},
         {"name": "plans", "resources": {"store": {"values": ["*"]}, "label": {"values": ["plans"]}},
          "policyItems": [{"groups": ["public"], "accesses": [{"type": "read"}],
            "conditions": [{"type": "attributes", "values": ["SL>=2"]}]}]}]},
       "users": {"userAttrMapping": {"admin": {}}}}
      """;

  private ShieldServer server;

  @BeforeEach
  void signAndServe() throws IOException {
    pointAt(1);
    write("policies.json", "\ufeff" + POLICIES.replace("\n", "\r\n"));
    ok("user set-attr a SL=1 --file ~/policies.json");
    assertThat(ok("policy sign ~/policies.json")).contains("has 1 signature.");
    String settings =
        Files.readString(serverSettings("server")).replace("shield.key.file=server.key", "");
    server =
        ShieldServer.start(
            ShieldSettings.load(
                write(
                    "server",
                    settings
                        + """
                        shield.server.roles=store
                        shield.server.listen=0
                        shield.server.dir=data
                        shield.server.proofs=true
                        shield.server.sealed=sealed
                        shield.anchor=./anchor
                        shield.policy.file=policies.json
                        shield.policy.signers=pki/admin.pem
                        shield.policy.poll=100ms
                        """)));
    for (String name : List.of("a", "admin")) {
      extend(
          name,
          name,
          "shield.enclave=127.0.0.1:" + server.port(),
          "shield.enclave.unattested=allow",
          "shield.enclave.seen=seen");
    }
    assertThat(ok("enclave status")).contains("Attested: NO", "Root key: none", "Serving:  no.");
    String status = ok("enclave init");
    assertThat(status).contains("Serving:  yes", "Writes:   refused");
    shield(Exit.CONFLICT, "label create plans secret");
    ok(
        "enclave approve ~/first --recovery ~/pki/b.pem --root-key "
            + status.replaceAll("(?s).*Root key: (\\w+).*", "$1"));
    ok("enclave export ~/first");
    ok("label create plans secret");
  }

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void aStoppedStoreIsVerifiedCollectedAndAccepted() throws IOException {
    ok("store put k v --label plans");
    server.close();
    extend("separated", "server", "shield.server.index=mvstore");
    shield(Exit.SETTINGS, "backend verify --config ~/separated");
    assertThat(ok("backend verify --config ~/server")).contains("Verified 1 record.");
    ok("backend collect --config ~/server");
    Files.move(temp.resolve("anchor"), temp.resolve("lost"));
    shield(Exit.ROLLBACK, "backend verify --config ~/server");
    ok("backend accept --reason lost --config ~/server");
    assertThat(ok("backend verify --config ~/server")).contains("Verified 1 record.");
    Files.move(temp.resolve("data"), temp.resolve("moved"));
    shield(Exit.NOT_FOUND, "backend verify --config ~/server");
  }

  @Test
  void recordsAreWrittenReadAndScanned() {
    input = new byte[] {0, '\t', (byte) 0xff};
    ok("store put p/1 --label plans --if-absent");
    shield(Exit.UNEXPECTED, "store put p/1 x --label plans --if-absent");
    shield(Exit.UNEXPECTED, "store delete p/1 --if-value x");
    shield(Exit.CONFLICT, "store put q x --label plan");
    shield(Exit.NOT_FOUND, "store get q");
    ok("store get p/1");
    assertThat(output).isEqualTo(input);

    input =
        bytes(
            "\ufeffEXPECT\tp/1\t\\x00\\t\\xff\r\n\r\nabsent\tq\r\nput\tp/2\ta b\\\\\tsecret\r\nput\tq\t\tplans");
    ok("store batch");
    shield(Exit.UNEXPECTED, "store batch");
    for (String line : List.of("put q x plans", "put\tq\t\\z\tplans")) {
      input = bytes("delete\tq\n" + line);
      shield(Exit.USAGE, "store batch");
      assertThat(errors).contains("Line 2");
    }
    assertThat(ok("store scan"))
        .isEqualTo("p/1\t\\x00\\t\\xff\tplans\np/2\ta b\\\\\tsecret\nq\t\tplans\n");
    assertThat(ok("store scan --hex --prefix 702f --from 702f32"))
        .isEqualTo("702f32\t6120625c\tsecret\n");

    ok("label merge secret plans");
    ok("label move plans archive");
    assertThat(ok("label list")).isEqualTo("archive\n");
    ok("store forget");
  }

  @Test
  void anAnswerOfTheStoreIsCheckedWithItsPublicKeyAlone() {
    ok("store put k v --label plans");
    ok("store digest --out ~/digest --public-key-out ~/store.pub");
    ok("store prove k --digest ~/digest --out ~/proof");

    assertThat(
            ok(
                "check-proof k --name guarded --public-key ~/store.pub --digest ~/digest --proof ~/proof"))
        .isEqualTo("v");
    shield(Exit.DENIED, "store prove k --digest ~/digest --out ~/proof --config ~/a");
  }

  @Test
  void anAttributeTakesEffectOnceItIsSignedAndCheckSaysWhy() throws Exception {
    ok("store put k v --label plans");
    shield(Exit.DENIED, "store get k --config ~/a");
    assertThat(shield(Exit.DENIED, "policy check a READ plans --config ~/server"))
        .contains("attributes [SL=1]", "SL>=2 is false", "Denied");

    ok("user set-attr a sl=2 --file ~/policies.json");
    shield(Exit.DENIED, "policy check --config ~/server");
    assertThat(errors).contains("needs 1");
    assertThat(ok("policy check a read plans --file ~/policies.json"))
        .contains("Allowed: by policy 2 (\"plans\")");
    ok("policy sign ~/policies.json");
    eventually(() -> assertThat(ok("store get k --config ~/a")).isEqualTo("v"));

    write("bad.json", POLICIES.replace("SL>=2", "SL>=2 and"));
    shield(Exit.SETTINGS, "policy sign ~/bad.json");
    assertThat(errors).contains("Policy 2 (\"plans\")", "at character 10");
    shield(Exit.USAGE, "policy check a read");
    shield(Exit.USAGE, "user set-attr a SL --file ~/policies.json");
    shield(Exit.SETTINGS, "ranger install");
    assertThat(errors).contains("shield.ranger.url");
  }

  @Test
  void checkMatchesNamesAndRefusesFilesAsTheServerDoes() throws Exception {
    ok("store put k v --label plans");
    String deny =
        "\"denyPolicyItems\": [{\"users\": [\"A \", \"admn\"], \"accesses\": [{\"type\": \"read\"}]}], ";
    write("next.json", POLICIES.replace("\"name\": \"plans\", ", "\"name\": \"plans\", " + deny));
    ok("user set-attr a SL=2 --file ~/next.json");
    ok("user set-attr B SL=2 --file ~/next.json");
    ok("policy sign ~/next.json");
    assertThat(errors).contains("\"admn\"", "the nearest is \"admin\"");
    Files.move(
        temp.resolve("next.json"), temp.resolve("policies.json"), StandardCopyOption.ATOMIC_MOVE);
    extend(
        "b",
        "b",
        "shield.enclave=127.0.0.1:" + server.port(),
        "shield.enclave.unattested=allow",
        "shield.enclave.seen=seen");

    eventually(() -> assertThat(ok("store get k --config ~/b")).isEqualTo("v"));
    ok("policy check B read plans --config ~/server");
    shield(Exit.DENIED, "store get k --config ~/a");
    shield(Exit.DENIED, "policy check A read plans --config ~/server");
    assertThat(ok("policy check --config ~/server")).contains("Signed by CN=admin.");
    assertThat(errors).contains("\"admn\"");

    extend("elsewhere", "server", "shield.ranger.service=other");
    shield(Exit.SETTINGS, "policy check b read plans --config ~/elsewhere");
    write("bad.json", POLICIES.replace("SL>=2", "SL>="));
    shield(Exit.SETTINGS, "policy check --file ~/bad.json");
    assertThat(errors).contains("that item is ignored", "1 mistake");
    ok("policy check admin read plans --file ~/bad.json");
  }

  @Test
  void theRootKeyIsExportedToARecoveryKey() throws IOException {
    String id = ok("enclave status").replaceAll("(?s).*Root key: (\\w+).*", "$1");
    shield(Exit.CONFLICT, "enclave approve ~/safe --root-key " + id);
    assertThat(ok("enclave approve ~/safe --recovery ~/pki/b.pem --root-key " + id))
        .contains("1 approval");
    shield(Exit.USAGE, "enclave export ~/policies.json");
    ok("enclave export ~/safe");
    ok("enclave recover ~/safe ~/pki/b.key ~/recovered");

    assertThat(temp.resolve("recovered/root.key"))
        .hasSameBinaryContentAs(temp.resolve("sealed/root.key"));
    shield(Exit.USAGE, "enclave run ~/recovered");
    assertThat(errors).contains("holds no image");

    server.close();
    Files.move(temp.resolve("sealed"), temp.resolve("unreadable"));
    server =
        ShieldServer.start(
            ShieldSettings.load(temp.resolve("server")).toBuilder()
                .set("shield.server.listen", Integer.toString(server.port()))
                .build());
    ok("enclave approve ~/move --root-key " + id);
    shield(Exit.USAGE, "enclave import ~/move --recovery ~/safe");
    assertThat(ok("enclave import ~/move --recovery ~/safe --recovery-key ~/pki/b.key"))
        .contains(id, "Serving:  yes")
        .doesNotContain("refused");
  }
}
