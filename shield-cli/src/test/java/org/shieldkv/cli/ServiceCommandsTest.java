package org.shieldkv.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.testing.Waiting.eventually;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.crypto.key.KeyProvider;
import org.apache.hadoop.crypto.key.KeyProviderFactory;
import org.apache.hadoop.crypto.key.kms.server.MiniKMS;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.rocksdb.Checkpoint;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.keys.KeyId;
import org.shieldkv.rocksdb.Location;
import org.shieldkv.rocksdb.ShieldEnv;
import org.shieldkv.rocksdb.internal.folder.Folders;
import org.shieldkv.rocksdb.internal.folder.HeaderScan;
import org.shieldkv.server.ShieldServer;

/** The procedures of the key service, on real databases. */
@Tag("extended")
class ServiceCommandsTest extends ServiceTestCase {
  private ShieldServer server;

  @BeforeEach
  void start() throws IOException {
    Path settings = serverSettings("server", "shield.server.dir=state", "shield.server.listen=0");
    ok("service init --config ~/server");
    server = ShieldServer.start(ShieldSettings.load(settings));
    pointAt(server.port());
    ok("service grant A default Create,READ");
  }

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void aSecondHostReadsOnlyWhileItIsGrantedAndNotRevoked() {
    ok("put ~/db key value --config ~/a");

    shield(Exit.KEY, "get ~/db key --config ~/b");
    assertThat(errors).hasLineCount(1).contains("Host b may not read");
    ok("service grant b * read");
    assertThat(ok("get ~/db key --config ~/b")).isEqualTo("value");
    shield(Exit.KEY, "put ~/db key other --config ~/b");
    ok("service revoke-host b");
    assertThat(errors).isEmpty();
    shield(Exit.KEY, "get ~/db key --config ~/b");

    assertThat(ok("service status"))
        .containsPattern("a +default +create,read")
        .contains("Revoked host: b");
    ok("service reinstate-host b");
    assertThat(ok("get ~/db key --config ~/b")).isEqualTo("value");
  }

  @Test
  void mistakesAreNamed() throws IOException {
    refused(Exit.USAGE, "service grant a default write", "create, read");
    refused(Exit.USAGE, "service one-time default maybe", "on or off");
    refused(Exit.USAGE, "service retire 1", "--unchecked");
    refused(Exit.USAGE, "pki renew ~/pki a --valid 365", "--valid");
    refused(Exit.USAGE, "pki issue ~/pki keys --server keys:9747", "without a port");
    refused(Exit.SETTINGS, "pki issue ~/elsewhere c", "pki init");
    refused(Exit.CONFLICT, "service init --config ~/server", "in use");
    refused(Exit.SETTINGS, "service status --config ~/server", "shield.service");
    refused(Exit.SETTINGS, "serve", "shield.server.dir");
    write(
        "without-admins",
        "shield.server.dir=state\nshield.tls.certificate=pki/server.pem\nshield.tls.key.file=pki/server.key\nshield.tls.ca=pki/ca.pem");
    refused(Exit.SETTINGS, "serve --config ~/without-admins", "shield.server.admins");
    refused(Exit.SETTINGS, "cache prune ~/db", "shield.cache.dir");
    shield(Exit.KEY, "service status --config ~/a");
    ok("service revoke-host typo");
    assertThat(errors).contains("check its spelling");
  }

  @Test
  void aMasterVersionIsRetiredOnlyOnceNoFileNeedsIt() throws Exception {
    ok("put ~/db key value --config ~/a");
    ok("put ~/forgotten key old --config ~/a");
    assertThat(ok("service rotate --backup ~/backup")).contains("version 2 is active");

    shield(Exit.CONFLICT, "service retire 1 ~/db --now");
    assertThat(errors).contains("still needs master version 1");
    ok("rekey ~/db --config ~/a");
    shield(Exit.CONFLICT, "service retire 1 ~/db");
    assertThat(errors).contains("--now");
    eventually(() -> ok("service retire 1 ~/db --now"));

    assertThat(ok("status ~/db")).containsPattern("Under key service \\w+ v2").doesNotContain("v1");
    assertThat(ok("get ~/db key --config ~/a")).isEqualTo("value");

    shield(Exit.KEY, "get ~/forgotten key --config ~/a");
    shield(Exit.CONFLICT, "service destroy 1 ~/db");
    assertThat(errors).contains("--skip-waiting-time");
    shield(Exit.CONFLICT, "service destroy 1 ~/forgotten --skip-waiting-time");
    ok("service restore-version 1");
    assertThat(ok("get ~/forgotten key --config ~/a")).isEqualTo("old");
    ok("service retire 1 --unchecked --now");
    ok("service destroy 1 ~/db --skip-waiting-time");
    assertThat(ok("service status")).containsPattern("1 +destroyed");
  }

  @Test
  void afterARestoreAndARotationRekeyStillSavesWhatOnlyTheCacheCanRead() throws Exception {
    ok("service backup ~/backup");
    ok("service rotate");
    warm();
    ok("put ~/db key value --config ~/warm");
    server.close();
    Path settings =
        serverSettings(
            "server", "shield.server.dir=restored", "shield.server.listen=" + server.port());
    ok("service restore ~/backup --config ~/server");
    server = ShieldServer.start(ShieldSettings.load(settings));
    assertThat(ok("service rotate")).contains("version 2 is active");
    shield(Exit.KEY, "get ~/db key --config ~/a");

    ok("rekey ~/db --config ~/warm");

    assertThat(ok("get ~/db key --config ~/a")).isEqualTo("value");
  }

  @Test
  void aLeakedKeyIsReplacedAndThenRefused() throws Exception {
    ok("put ~/db key value --config ~/a");
    Path copy = Files.copy(temp.resolve("db/CURRENT"), temp.resolve("CURRENT"));
    String leaked =
        HeaderScan.of(Folders.local(Location.of(temp.resolve("db"))))
            .entries()
            .get(0)
            .info()
            .key()
            .orElseThrow()
            .fingerprint();
    ok("cat " + copy + " --config ~/a");

    shield(Exit.USAGE, "service revoke-key " + leaked);
    shield(Exit.CONFLICT, "service revoke-key " + leaked + " ~/db");
    assertThat(errors).contains("still needs key " + leaked);

    assertThat(ok("rekey ~/db --config ~/a --key-id " + leaked))
        .contains("shield service revoke-key " + leaked);
    ok("service revoke-key " + leaked + " ~/db");

    shield(Exit.KEY, "cat " + copy + " --config ~/a");
    assertThat(ok("get ~/db key --config ~/a")).isEqualTo("value");
    ok("service reinstate-key " + leaked);
    ok("cat " + copy + " --config ~/a");
    shield(Exit.NOT_FOUND, "service reinstate-key " + leaked);
  }

  @Test
  void aDatabaseMovesThroughEveryKindOfKeySource() throws Exception {
    useKeyring("ring");
    write("instance", "shield.key.file=server.key");
    ok("put ~/db key value --config ~/ring");
    MiniKMS kms =
        new MiniKMS.Builder()
            .setKmsConfDir(Files.createDirectory(temp.resolve("kms.home")).toFile())
            .build();
    kms.start();
    String uri = "kms://http@" + kms.getKMSUrl().getAuthority() + "/kms";
    try (KeyProvider provider = KeyProviderFactory.get(URI.create(uri), new Configuration())) {
      provider.createKey("db", new KeyProvider.Options(new Configuration()).setBitLength(256));
      write("kms", "shield.kms=" + uri + "\nshield.kms.key=db");
      useKeyring("another");

      String from = "ring";
      for (String to : List.of("a", "kms", "instance", "kms", "a", "ring", "another")) {
        extend("move", to, "shield.key.previous=" + from);
        ok("rekey ~/db --config ~/move");
        ok("verify ~/db --config ~/" + to);
        assertThat(ok("get ~/db key --config ~/" + to)).isEqualTo("value");
        shield(Exit.KEY, "get ~/db key --config ~/" + from);
        from = to;
      }
    } finally {
      kms.stop();
    }
  }

  @Test
  void aCachedKeyLeavesWithItsFileButNotWhileACheckpointHasIt() throws Exception {
    ok("service one-time default on");
    Path database = temp.resolve("db");
    Path checkpoint = temp.resolve("checkpoint");
    try (ShieldEnv shield = ShieldEnv.open(warm());
        Options options = shield.applyTo(new Options().setCreateIfMissing(true))) {
      for (int i = 0; i < 4; i++) {
        try (RocksDB db = RocksDB.open(options, database.toString());
            Checkpoint maker = Checkpoint.create(db)) {
          db.put(bytes("key"), bytes(i));
          db.compactRange();
          if (i == 1) {
            maker.createCheckpoint(checkpoint.toString());
          }
        }
      }

      assertThat(cachedKeys()).isEqualTo(keysOf(database, checkpoint));
      assertThat(ok("get ~/checkpoint key --config ~/warm")).isEqualTo("1");
      RocksDB.destroyDB(checkpoint.toString(), options);
    }
    assertThat(cachedKeys()).isEqualTo(keysOf(database));

    ok("rekey ~/db --master-version 1 --config ~/warm");
    assertThat(cachedKeys()).isEqualTo(keysOf(database));
  }

  @Test
  void aHostThatLostItsOneTimeKeysReadsAgainAfterARegrant() throws Exception {
    ok("service one-time default on");
    warm();
    ok("put ~/db key value --config ~/warm");
    Files.move(temp.resolve("cache"), temp.resolve("lost"));
    warm();

    shield(Exit.KEY, "get ~/db key --config ~/warm");
    assertThat(errors).contains("shield service regrant");
    ok("service regrant a default");
    assertThat(ok("get ~/db key --config ~/warm")).isEqualTo("value");
  }

  @Test
  void pruningRemovesTheKeysOfFilesThatAnotherHostDeleted() throws Exception {
    warm();
    ok("put ~/db key value --config ~/warm");
    ok("put ~/db key newer --config ~/a");
    ok("verify ~/db --config ~/warm");
    assertThat(ok("cache prune ~/db --config ~/warm")).contains("Removed 0 keys");
    for (Path file : cacheFiles()) {
      Files.setLastModifiedTime(file, FileTime.from(Instant.now().minusSeconds(120)));
    }
    assertThat(cachedKeys()).isNotEqualTo(keysOf(temp.resolve("db")));

    ok("cache prune ~/db --config ~/warm");

    assertThat(cachedKeys()).isEqualTo(keysOf(temp.resolve("db")));
  }

  private List<Path> cacheFiles() throws IOException {
    try (Stream<Path> files = Files.walk(temp.resolve("cache"))) {
      return files
          .filter(file -> file.getParent().endsWith("keys") || file.getParent().endsWith("once"))
          .toList();
    }
  }

  private Set<String> cachedKeys() throws IOException {
    return Set.copyOf(
        cacheFiles().stream().map(file -> file.toString().replaceAll(".*-", "")).toList());
  }

  private static Set<String> keysOf(Path... databases) throws IOException {
    Set<String> fingerprints = new HashSet<>();
    for (Path database : databases) {
      HeaderScan.of(Folders.local(Location.of(database)))
          .entries()
          .forEach(
              entry -> entry.info().key().map(KeyId::fingerprint).ifPresent(fingerprints::add));
    }
    return fingerprints;
  }
}
