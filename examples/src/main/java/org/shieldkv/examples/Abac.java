package org.shieldkv.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.GuardedStore;
import org.shieldkv.ranger.PolicyFile;
import org.shieldkv.server.CertificateAuthority;
import org.shieldkv.server.ShieldServer;

/**
 * The example of the SACK paper: a record for {@code ID=Alice or (SL>=2 and OP=Read)}, which Alice
 * and Charlie may read and Bob may not, until his attributes change. The policies are in a signed
 * file, and the server is a plain process, so nothing here is attested.
 */
public final class Abac {
  private static final byte[] KEY = "plans/2027".getBytes(UTF_8);
  private static final byte[] VALUE = "open an office in Lisbon".getBytes(UTF_8);

  private static final String POLICIES =
      """
      {"format": 1, "service": "shield",
       "policies": {"policies": [
         {"name": "plans",
          "resources": {"store": {"values": ["*"]}, "label": {"values": ["plans"]}},
          "policyItems": [{"groups": ["public"], "accesses": [{"type": "read"}],
            "conditions": [{"type": "attributes", "values": ["ID=Alice or (SL>=2 and OP=Read)"]}]}]},
         {"name": "owner",
          "resources": {"store": {"values": ["*"]}, "label": {"values": ["*"]}},
          "policyItems": [{"users": ["owner"], "accesses": [{"type": "write"}, {"type": "admin"}]}]}]},
       "users": {"userAttrMapping": {
         "owner": {},
         "alice": {"ID": "Alice", "SL": "1"},
         "bob": {"ID": "Bob", "SL": "1", "OP": "Read"},
         "charlie": {"ID": "Charlie", "SL": "3", "OP": "Read,Write"}}}}
      """;

  private final Path folder;
  private final Path policyFile;
  private final CertificateAuthority authority;
  private final ShieldSettings signer;

  private Abac(Path folder) {
    this.folder = folder;
    policyFile = folder.resolve("policies.json");
    authority = CertificateAuthority.create(folder.resolve("pki"));
    signer = named("signer", List.of()).build();
  }

  /** Takes an empty folder to work in. */
  public static void main(String[] args) throws InterruptedException {
    Abac example = new Abac(Path.of(args[0]));
    // Like "shield policy sign" and "shield serve".
    PolicyFile.parse(POLICIES).signedBy(example.signer).write(example.policyFile);
    try (ShieldServer server = ShieldServer.start(example.serverSettings());
        GuardedStore owner = example.connect("owner", server);
        GuardedStore alice = example.connect("alice", server);
        GuardedStore bob = example.connect("bob", server);
        GuardedStore charlie = example.connect("charlie", server)) {
      owner.createLabels(List.of("plans"));
      owner.put(KEY, VALUE, "plans");
      report(reads(alice), "Alice reads the record, by her ID");
      report(reads(charlie), "Charlie reads it, by his level and operations");
      report(
          !reads(bob) && bob.scan(null, null).count() == 0, "Bob is denied, and his scan is empty");

      // Like "shield user set-attr".
      PolicyFile.read(example.policyFile)
          .withAttributes("bob", Map.of("SL", "2"))
          .withAttributes("charlie", Map.of("OP", "Write"))
          .signedBy(example.signer)
          .write(example.policyFile);
      for (int tries = 0; tries < 600 && !reads(bob); tries++) {
        Thread.sleep(100);
      }
      report(
          reads(bob) && !reads(charlie), "With new attributes, Bob reads it and Charlie does not");

      owner.moveLabel("plans", "archive");
      report(
          !reads(alice) && !reads(bob),
          "Moved to a label that no policy opens, it is closed to all");
    }
  }

  private ShieldSettings serverSettings() {
    byte[] key = new byte[32];
    new SecureRandom().nextBytes(key);
    return named("server", List.of("127.0.0.1"))
        .key(key)
        .anchor(folder.resolve("anchor").toString())
        .set("shield.server.roles", "store")
        .set("shield.server.dir", folder.resolve("data").toString())
        .set("shield.server.listen", "127.0.0.1:0")
        .set("shield.policy.file", policyFile.toString())
        .set("shield.policy.signers", folder.resolve("pki/signer.pem").toString())
        .set("shield.policy.poll", "200ms")
        .build();
  }

  private GuardedStore connect(String user, ShieldServer server) {
    return GuardedStore.connect(
        named(user, List.of())
            .set("shield.enclave", "127.0.0.1:" + server.port())
            .set("shield.enclave.unattested", "allow")
            .set("shield.enclave.seen", folder.resolve("seen").toString())
            .build());
  }

  private ShieldSettings.Builder named(String name, List<String> addresses) {
    CertificateAuthority.Issued issued = authority.issue(name, addresses, Duration.ofDays(1));
    return ShieldSettings.builder()
        .tls(issued.certificate(), issued.key(), authority.certificate());
  }

  private static boolean reads(GuardedStore user) {
    try {
      return Arrays.equals(user.get(KEY).orElseThrow().value(), VALUE);
    } catch (ShieldException e) {
      if (e.reason() != ShieldException.Reason.DENIED) {
        throw e;
      }
      return false;
    }
  }

  private static void report(boolean holds, String claim) {
    if (!holds) {
      throw new AssertionError("Not so: " + claim);
    }
    System.out.println("ok: " + claim);
  }
}
