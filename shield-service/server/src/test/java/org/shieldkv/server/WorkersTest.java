package org.shieldkv.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.server.Deployment.DAY;
import static org.shieldkv.server.Deployment.STORE;
import static org.shieldkv.server.Deployment.addressOf;
import static org.shieldkv.server.Deployment.assertRefused;

import com.google.protobuf.ByteString;
import io.grpc.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.Right;
import org.shieldkv.client.ServiceAdmin;
import org.shieldkv.client.internal.rpc.CompactRequest;
import org.shieldkv.client.internal.rpc.CompactionGrpc;
import org.shieldkv.rocksdb.ShieldEnv;
import org.shieldkv.testing.ChildJvm;

/** Host "a" runs a database whose compactions go to real servers. */
@Tag("extended")
class WorkersTest extends ServiceTestCase {
  private static final int RECORDS = 20_000;

  private final Deque<AutoCloseable> owned = new ArrayDeque<>();
  private ServiceAdmin admin;
  private ShieldEnv primary;
  private RocksDB db;
  private Path data;

  @BeforeEach
  void start() throws IOException {
    admin = service.startNew().admin();
    data = Files.createDirectory(temp.resolve("data"));
  }

  @AfterEach
  void closeAll() throws Exception {
    while (!owned.isEmpty()) {
      owned.pop().close();
    }
  }

  private <T extends AutoCloseable> T own(T resource) {
    owned.push(resource);
    return resource;
  }

  private Path workerSettings(String name, Object paths, String keyService) throws IOException {
    CertificateAuthority.Issued issued = service.authority.issue(name, List.of("127.0.0.1"), DAY);
    admin.grant(name, STORE, Set.of(Right.COMPACT));
    return Files.write(
        temp.resolve(name + ".properties"),
        List.of(
            "shield.server.roles = Compaction",
            "shield.server.listen = 0",
            "shield.server.compactions = 1",
            "shield.server.paths = " + paths,
            "shield.server.audit.file = " + name + ".audit",
            "shield.service = " + keyService,
            "shield.service.timeout = 60s",
            "shield.tls.certificate = " + issued.certificate(),
            "shield.tls.key.file = " + issued.key(),
            "shield.tls.ca = " + service.authority.certificate()));
  }

  private String worker(String name, Object paths) throws IOException {
    return addressOf(
        own(
            ShieldServer.start(
                ShieldSettings.load(workerSettings(name, paths, addressOf(service.server))))));
  }

  private String auditOf(String worker) throws IOException {
    return Files.readString(temp.resolve(worker + ".audit"));
  }

  private void openWith(ShieldSettings.Builder settings, String... workers)
      throws RocksDBException {
    primary = own(ShieldEnv.open(settings.store(STORE).compactionWorkers(workers).build()));
    Options options =
        own(
            new Options()
                .setCreateIfMissing(true)
                .setDisableAutoCompactions(true)
                .setTargetFileSizeBase(4096));
    db = own(RocksDB.open(primary.applyTo(options), data.resolve("db").toString()));
  }

  private void openWith(String... workers) throws RocksDBException {
    openWith(service.settingsOf("a"), workers);
  }

  private void compact(int records) throws RocksDBException {
    for (int table = 0; table < 2; table++) {
      for (int i = 0; i < records; i++) {
        db.put(("key" + i).getBytes(UTF_8), ("value" + table + i).getBytes(UTF_8));
      }
      db.flush(own(new FlushOptions()));
    }
    db.compactRange();
    for (int i = 0; i < records; i++) {
      assertThat(db.get(("key" + i).getBytes(UTF_8))).isEqualTo(("value1" + i).getBytes(UTF_8));
    }
    assertThat(data.resolve("db/OFFLOAD")).isEmptyDirectory();
  }

  @Test
  void aWorkerCompactsUnderNewKeysUntilItIsRevoked() throws Exception {
    openWith(worker("w", data));

    compact(1000);
    long offloaded = primary.statistics().compactionsOffloaded();
    admin.revokeHost("w");
    compact(1000);

    assertThat(offloaded).isPositive().isEqualTo(primary.statistics().compactionsOffloaded());
    assertThat(primary.statistics().compactionsKeptLocal()).isPositive();
    assertThat(auditOf("w").lines().filter(line -> line.contains("\"compact\"")))
        .hasSize((int) offloaded)
        .allMatch(line -> line.contains("\"allowed\""));
    assertThat(service.audit())
        .extracting(line -> line.get("action").getAsString())
        .contains("resolve-input", "issue-output", "end-job");
  }

  @Test
  void aWorkerKeepsToItsPathsAlsoThroughLinks() throws Exception {
    Path granted = Files.createDirectory(temp.resolve("granted"));
    String worker = worker("w", granted + ", " + temp.resolve("dat"));
    data = Files.createSymbolicLink(granted.resolve("link"), data);
    openWith(worker);

    compact(100);

    assertThat(primary.statistics().compactionsOffloaded()).isZero();
    assertThat(auditOf("w")).contains("outside shield.server.paths");
    assertThat(service.audit())
        .extracting(line -> line.get("action").getAsString())
        .doesNotContain("resolve-input");
  }

  @Test
  void aJobGoesToAnotherWorkerWhenOneIsDown() throws Exception {
    ShieldServer down =
        ShieldServer.start(
            ShieldSettings.load(workerSettings("down", data, addressOf(service.server))));
    String up = worker("up", data);
    down.close();
    openWith(addressOf(down), up);

    while (primary.statistics().offloadFailures() == 0) {
      compact(10);
    }

    assertThat(primary.statistics().compactionsKeptLocal()).isZero();
  }

  /** A worker in a process of its own. */
  public static final class Lone {
    public static void main(String[] arguments) throws IOException {
      System.out.println(ShieldServer.start(ShieldSettings.load(Path.of(arguments[0]))).port());
      System.exit(System.in.read());
    }

    private Lone() {}
  }

  @ParameterizedTest
  @ValueSource(strings = {"KILL", "STOP", "revocation"})
  void aWorkerThatIsLostInMidJobLeavesNothingAndKeepsNoKey(String fate) throws Exception {
    Path settings = workerSettings("w", data, addressOf(service.server));
    Process worker =
        new ChildJvm()
            .in(temp)
            .command(Lone.class.getName(), settings)
            .redirectErrorStream(false)
            .redirectError(temp.resolve("errors").toFile())
            .start();
    own(() -> worker.destroyForcibly().waitFor());
    openWith(
        service.settingsOf("a").set("shield.compaction.timeout", fate.equals("STOP") ? "5s" : "1m"),
        "127.0.0.1:" + worker.inputReader(UTF_8).readLine());
    CompletableFuture<Void> compaction =
        CompletableFuture.runAsync(
            () -> {
              try {
                compact(RECORDS);
              } catch (RocksDBException e) {
                throw new AssertionError(e);
              }
            });

    try {
      // It has about fifty tables to write.
      while (!compaction.isDone()
          && !Files.readString(temp.resolve("audit.log")).contains("issue-output")) {
        Thread.sleep(1);
      }
      if (fate.equals("revocation")) {
        admin.revokeHost("w");
      } else {
        new ProcessBuilder("sh", "-c", "kill -s " + fate + " " + worker.pid()).start().waitFor();
      }
    } finally {
      compaction.join();
    }

    assertThat(primary.statistics().compactionsOffloaded()).isZero();
    assertThat(primary.statistics().offloadFailures()).isOne();
    assertThat(service.audit())
        .filteredOn(line -> line.get("action").getAsString().equals("end-job"))
        .isNotEmpty();
  }

  @Test
  void aWorkerReadsNothingThatTheKeyServiceHasNotVouchedFor() throws Exception {
    ShieldServer keys = service.server;
    service.server =
        own(ShieldServer.start(ShieldSettings.load(workerSettings("w", data, addressOf(keys)))));

    assertStatus(
            Status.Code.PERMISSION_DENIED,
            () ->
                CompactionGrpc.newBlockingStub(service.connect("a"))
                    .compact(
                        CompactRequest.newBuilder().setJob(ByteString.copyFromUtf8("job")).build()))
        .hasMessageContaining("did not issue");
    assertStatus(Status.Code.UNIMPLEMENTED, () -> issue(service.connect("a"), 1));
  }

  @Test
  void settingsThatCannotWorkAreRefused() throws Exception {
    ShieldSettings.Builder ownKey = ShieldSettings.builder().key(new byte[32]);

    assertRefused(Reason.SETTINGS, () -> openWith(ownKey, "127.0.0.1:1"))
        .hasMessageContaining("needs shield.service");
    assertRefused(
            Reason.SETTINGS,
            () ->
                openWith(
                    service.settingsOf("a").key(new byte[32]).issuer(ShieldSettings.Issuer.KEY),
                    "127.0.0.1:1"))
        .hasMessageContaining("shield.key.source=service");
    assertRefused(
            Reason.SETTINGS,
            () ->
                ShieldServer.start(
                    service.serverSettings.set("shield.server.roles", "compaction").build()))
        .hasMessageContaining("shield.server.paths");
  }
}
