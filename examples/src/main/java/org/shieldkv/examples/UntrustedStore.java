package org.shieldkv.examples;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Table;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.GuardedStore;
import org.shieldkv.ranger.PolicyFile;
import org.shieldkv.server.CertificateAuthority;
import org.shieldkv.server.ShieldServer;

/**
 * A guarded store with its index in an HBase table and its values on HDFS. Then HBase's operator
 * puts an old row in the place of the newest, and is caught.
 */
public final class UntrustedStore {
  private static final byte[] KEY = "account/alice".getBytes(UTF_8);
  private static final byte[] FAMILY = {'p'};

  private static final String POLICIES =
      """
      {"format": 1, "service": "shield",
       "policies": {"policies": [
         {"name": "bank",
          "resources": {"store": {"values": ["*"]}, "label": {"values": ["accounts"]}},
          "policyItems": [{"users": ["bank"], "accesses": [{"type": "_ALL"}]}]}]},
       "users": {"userAttrMapping": {"bank": {}}}}
      """;

  private final Path folder;
  private final CertificateAuthority authority;
  private final CertificateAuthority.Issued bank;
  private final ShieldSettings server;

  private UntrustedStore(Path folder) {
    this.folder = folder;
    authority = CertificateAuthority.create(folder.resolve("pki"));
    bank = authority.issue("bank", List.of("127.0.0.1"), Duration.ofDays(1));
    PolicyFile.parse(POLICIES).signedBy(asBank().build()).write(folder.resolve("policies.json"));
    byte[] key = new byte[32];
    new SecureRandom().nextBytes(key);
    server =
        asBank()
            .key(key)
            .anchor(folder.resolve("anchor").toString())
            .set("shield.server.roles", "store")
            .set("shield.server.dir", folder.resolve("data").toString())
            .set("shield.server.listen", "127.0.0.1:0")
            .set("shield.policy.file", folder.resolve("policies.json").toString())
            .set("shield.policy.signers", bank.certificate().toString())
            // These three choose the back end.
            .set("shield.server.index", "hbase")
            .set("shield.server.values", "hdfs:///values")
            .set("shield.hadoop.conf", folder.resolve("conf").toString())
            .build();
  }

  /** Takes a folder whose {@code conf} leads to an HBase. */
  public static void main(String[] args) throws IOException {
    UntrustedStore example = new UntrustedStore(Path.of(args[0]));
    Configuration site = HBaseConfiguration.create();
    site.addResource(Path.of(args[0], "conf", "hbase-site.xml").toUri().toURL());
    example.serve(
        store -> {
          store.createLabels(List.of("accounts"));
          store.put(KEY, "balance: 1000".getBytes(UTF_8), "accounts");
        });
    // The store has made a table of its own, and noted its name.
    String table = Files.readString(Path.of(args[0], "data/db/index/table")).strip();
    try (Connection hbase = ConnectionFactory.createConnection(site);
        Table index = hbase.getTable(TableName.valueOf(table))) {
      example.run(index);
    }
  }

  private void run(Table index) throws IOException {
    Result old = newestRow(index);
    report(
        !new String(old.value(), ISO_8859_1).matches("(?s).*(alice|balance).*"),
        "HBase sees no key and no value");

    serve(store -> store.put(KEY, "balance: 5".getBytes(UTF_8), "accounts"));
    Result newest = newestRow(index);
    index.put(new Put(newest.getRow()).addColumn(FAMILY, null, old.value()));
    try {
      serve(store -> store.get(KEY));
      report(false, "The replayed row is caught");
    } catch (ShieldException e) {
      report(
          e.reason() == ShieldException.Reason.DAMAGED,
          "The replayed row is caught: " + e.getMessage());
    }

    index.put(new Put(newest.getRow()).addColumn(FAMILY, null, newest.value()));
    serve(
        store ->
            report(
                new String(store.get(KEY).orElseThrow().value(), UTF_8).equals("balance: 5"),
                "With the true row back, the balance is the newest"));
  }

  /** A server that stops moves its newest writes into the index, and forgets its cache. */
  private void serve(Consumer<GuardedStore> use) {
    try (ShieldServer running = ShieldServer.start(server);
        GuardedStore store =
            GuardedStore.connect(
                asBank()
                    .set("shield.enclave", "127.0.0.1:" + running.port())
                    .set("shield.enclave.unattested", "allow")
                    .set("shield.enclave.seen", folder.resolve("seen").toString())
                    .build())) {
      use.accept(store);
    }
  }

  private ShieldSettings.Builder asBank() {
    return ShieldSettings.builder().tls(bank.certificate(), bank.key(), authority.certificate());
  }

  /** So small a store has an index of one page. Old ones are deleted a little later. */
  private static Result newestRow(Table index) throws IOException {
    try (ResultScanner rows = index.getScanner(FAMILY)) {
      return Stream.of(rows.next(100))
          .max(Comparator.comparingLong(row -> row.rawCells()[0].getTimestamp()))
          .orElseThrow();
    }
  }

  private static void report(boolean holds, String claim) {
    if (!holds) {
      throw new AssertionError("Not so: " + claim);
    }
    System.out.println("ok: " + claim);
  }
}
