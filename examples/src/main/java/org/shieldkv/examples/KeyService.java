package org.shieldkv.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.Right;
import org.shieldkv.client.ServiceAdmin;
import org.shieldkv.keys.Keyring;
import org.shieldkv.rocksdb.ShieldEnv;
import org.shieldkv.server.CertificateAuthority;
import org.shieldkv.server.ShieldServer;

/**
 * Two hosts share a database and hold no master key, and then one is revoked. Here all run in one
 * process, each with its own certificate and connection.
 */
public final class KeyService {
  private static final String STORE = "orders";
  private static final byte[] FIRST = "order/1".getBytes(UTF_8);
  private static final byte[] SECOND = "order/2".getBytes(UTF_8);
  private static final byte[] VALUE = "two tickets to Lisbon".getBytes(UTF_8);

  private final CertificateAuthority authority;
  private final String database;

  private KeyService(Path folder) {
    // Like "shield pki init".
    authority = CertificateAuthority.create(folder.resolve("pki"));
    database = folder.resolve("shared-storage").toString();
  }

  /** Takes an empty folder to work in. */
  public static void main(String[] args) throws RocksDBException {
    Path folder = Path.of(args[0]);
    KeyService example = new KeyService(folder);
    ShieldSettings settings =
        example
            .withCertificate("keys1", List.of("127.0.0.1"))
            .keyring(folder.resolve("server.keyring"))
            .passphrase(UUID.randomUUID().toString().toCharArray())
            .set("shield.server.dir", folder.resolve("server").toString())
            .set("shield.server.listen", "127.0.0.1:0")
            .set("shield.server.admins", "admin")
            .build();
    // Like "shield keys init", "shield service init" and "shield serve".
    Keyring.create(settings).close();
    ShieldServer.initialize(settings);
    try (ShieldServer server = ShieldServer.start(settings)) {
      example.shareAndRevoke("127.0.0.1:" + server.port());
    }
  }

  private void shareAndRevoke(String service) throws RocksDBException {
    try (ServiceAdmin admin = ServiceAdmin.connect(host("admin", service));
        ShieldEnv writer = ShieldEnv.open(host("writer", service));
        ShieldEnv reader = ShieldEnv.open(host("reader", service));
        Options options = writer.applyTo(new Options().setCreateIfMissing(true));
        FlushOptions flush = new FlushOptions()) {
      admin.grant("writer", STORE, Set.of(Right.CREATE, Right.READ));
      try (RocksDB db = RocksDB.open(options, database)) {
        db.put(FIRST, VALUE);
        db.flush(flush);
        report(isRefused(reader, FIRST), "Without a grant, the reader gets no key");

        admin.grant("reader", STORE, Set.of(Right.READ));
        report(
            finds(reader, FIRST),
            "The reader finds the writer's record, by the key ids in the files");

        admin.revokeHost("reader");
        db.put(SECOND, VALUE);
        db.flush(flush);
        report(isRefused(reader, SECOND), "The revoked reader is refused, on its open connection");
        report(Arrays.equals(db.get(SECOND), VALUE), "The writer goes on");
      }
    }
  }

  private ShieldSettings host(String name, String service) {
    return withCertificate(name, List.of()).service(service).store(STORE).build();
  }

  /** Like "shield pki issue". */
  private ShieldSettings.Builder withCertificate(String name, List<String> serverAddresses) {
    CertificateAuthority.Issued issued = authority.issue(name, serverAddresses, Duration.ofDays(1));
    return ShieldSettings.builder()
        .tls(issued.certificate(), issued.key(), authority.certificate());
  }

  private boolean finds(ShieldEnv host, byte[] key) throws RocksDBException {
    try (Options options = host.applyTo(new Options());
        RocksDB db = RocksDB.openReadOnly(options, database)) {
      return Arrays.equals(db.get(key), VALUE);
    }
  }

  private boolean isRefused(ShieldEnv host, byte[] key) {
    try {
      finds(host, key);
      return false;
    } catch (RocksDBException e) {
      System.out.println(e.getMessage());
      return ShieldEnv.reasonOf(e).equals(Optional.of(Reason.KEY));
    }
  }

  private static void report(boolean holds, String claim) {
    System.out.println((holds ? "ok: " : "FAILED: ") + claim);
    if (!holds) {
      throw new IllegalStateException(claim);
    }
  }
}
