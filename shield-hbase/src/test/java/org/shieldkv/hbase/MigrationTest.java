package org.shieldkv.hbase;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.testing.Waiting.await;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldSettings;
import org.shieldkv.hadoop.Hdfs;
import org.shieldkv.hadoop.internal.maintenance.RootCommands;
import org.shieldkv.hadoop.internal.maintenance.RootFile;
import org.shieldkv.hadoop.internal.maintenance.RootFiles;
import org.shieldkv.internal.keyring.Argon2Cost;
import org.shieldkv.internal.keyring.KeyringFile;
import org.shieldkv.internal.maintenance.FileInfo.State;
import org.shieldkv.internal.maintenance.Findings;
import org.shieldkv.internal.maintenance.KeyChoice;
import org.shieldkv.keys.Keyring;

/**
 * One root goes from plaintext to encrypted and to a new master key with one stop, and then back to
 * plaintext.
 */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
@Tag("slow")
class MigrationTest {
  private static final TableName TABLE = TableName.valueOf("orders");
  private static final TableName MOB = TableName.valueOf("mob");

  @TempDir File temp;
  private Hdfs hdfs;
  private ShieldSettings settings;

  @Test
  void nothingIsLostOrLeftInPlaintext() throws Exception {
    settings =
        ShieldSettings.builder()
            .keyring(temp.toPath().resolve("keyring"))
            .passphraseFile(Files.writeString(temp.toPath().resolve("passphrase"), "correct horse"))
            .build();
    KeyringFile.create(settings, Argon2Cost.FOR_TESTS).close();
    try (Hdfs started = new Hdfs(temp, 1)) {
      hdfs = started;
      fillInPlaintext();
      try (Cluster cluster = start("shield", "/hbase", "read")) {
        compact(cluster);
        whileItServes(cluster, this::encrypt);
        whileItServes(cluster, () -> rotateAndRetire(cluster));
        assertWhole(cluster, "migrated");
      }
      try (Cluster cluster = start("shield", "/hbase", "refuse")) {
        assertWhole(cluster, "encrypted");
      }
      try (RootFiles root = RootFiles.open(List.of(hdfs.uri("shield") + "/hbase"), settings)) {
        RootCommands commands = new RootCommands(root, (name, done, total) -> {});
        assertThat(commands.verify())
            .returns(List.of(), Findings::problems)
            .returns(List.of(), Findings::warnings);
        assertThat(commands.decrypt(hdfs.uri("hdfs") + "/plain").problems()).isEmpty();
      }
      try (Cluster cluster = start("hdfs", "/plain", "refuse")) {
        assertWhole(cluster, "decrypted");
      }
    }
  }

  private void fillInPlaintext() throws Exception {
    try (Cluster cluster = start("hdfs", "/hbase", "refuse")) {
      for (TableName name : List.of(TABLE, MOB)) {
        TableDescriptorBuilder table = TableDescriptorBuilder.newBuilder(name);
        for (byte[] family : List.of(Cluster.STOCK, Cluster.ROCKS)) {
          table.setColumnFamily(
              ColumnFamilyDescriptorBuilder.newBuilder(family)
                  .setMobEnabled(name.equals(MOB))
                  .setMobThreshold(10)
                  .build());
        }
        cluster.create(table);
        Rows.put(cluster.connection, name, 0, 100);
      }
      cluster.flush(TABLE);
      cluster.admin.snapshot("old", TABLE);
    }
    assertThat(hdfs.shows(Rows.VALUE_PREFIX)).isTrue();
  }

  private void compact(Cluster cluster) throws Exception {
    for (TableName name : List.of(TABLE, MOB)) {
      Rows.put(cluster.connection, name, 100, 200);
      Rows.assertAll(cluster.connection, name, 200);
    }
    cluster.compact(TABLE, true);
    assertThat(new String(hdfs.stored(cluster.storeFiles(TABLE, Cluster.STOCK).get(0)), ISO_8859_1))
        .contains("SHIELD")
        .doesNotContain(Rows.VALUE_PREFIX);
  }

  /**
   * Runs {@code command} while HBase writes, flushes, compacts, archives and reads from its files.
   */
  private void whileItServes(Cluster cluster, Callable<?> command) throws Exception {
    FutureTask<?> running = new FutureTask<>(command);
    new Thread(running).start();
    for (int round = 0; !running.isDone(); round++) {
      Rows.put(cluster.connection, TABLE, round % 200, round % 200 + 1);
      cluster.flush(TABLE);
      if (round % 3 == 2) {
        cluster.compact(TABLE, false);
      }
      Rows.assertAll(cluster.connection, TABLE, 200);
      Rows.assertAll(cluster.connection, MOB, 200);
    }
    running.get();
    assertThat(cluster.servers.getLiveRegionServers()).hasSize(1);
  }

  private Object encrypt() throws Exception {
    try (RootFiles root = RootFiles.open(List.of(hdfs.uri("shield") + "/hbase"), settings)) {
      RootCommands commands = new RootCommands(root, (name, done, total) -> {});
      assertThat(root.survey())
          .extracting(RootFile::state)
          .contains(State.PLAINTEXT, State.ENCRYPTED);
      assertThat(commands.encrypt().problems()).isEmpty();
      assertThat(root.survey()).extracting(RootFile::state).doesNotContain(State.PLAINTEXT);
      assertThat(commands.isPinned()).isTrue();
      assertThat(commands.verify().problems()).isEmpty();
    }
    await(() -> !hdfs.shows(Rows.VALUE_PREFIX) && !hdfs.shows(Rows.KEY_PREFIX));
    return this;
  }

  private Object rotateAndRetire(Cluster cluster) throws Exception {
    try (Keyring keyring = Keyring.open(settings)) {
      keyring.rotate();
      assertThat(rekey().remaining()).as("the open logs").isNotEmpty();
      for (ServerName server : cluster.admin.getRegionServers()) {
        cluster.admin.rollWALWriter(server);
      }
      // The master rolls its own log by the clock.
      await(() -> rekey().remaining().isEmpty());
      keyring.retire(1);
    }
    return this;
  }

  private Findings rekey() throws IOException {
    try (RootFiles root = RootFiles.open(List.of(hdfs.uri("shield") + "/hbase"), settings)) {
      Findings outcome =
          new RootCommands(root, (name, done, total) -> {}).rekey(KeyChoice.OUTDATED);
      assertThat(outcome.problems()).isEmpty();
      return outcome;
    }
  }

  private static void assertWhole(Cluster cluster, String clone) throws IOException {
    Rows.assertAll(cluster.connection, TABLE, 200);
    Rows.assertAll(cluster.connection, MOB, 200);
    cluster.admin.cloneSnapshot("old", TableName.valueOf(clone));
    Rows.assertAll(cluster.connection, TableName.valueOf(clone), 100);
  }

  private Cluster start(String scheme, String root, String plaintext) throws Exception {
    Configuration site = Cluster.site(hdfs);
    site.set(HConstants.HBASE_DIR, hdfs.uri(scheme) + root);
    site.unset("shield.key.file");
    site.set("shield.keyring", temp + "/keyring");
    site.set("shield.passphrase.file", temp + "/passphrase");
    site.set("shield.plaintext", plaintext);
    site.setInt("hbase.master.store.region.walroll.period.ms", 10_000);
    site.setInt("hfile.block.cache.size", 0);
    // Or it would get the file system, and so the settings, of the last cluster.
    FileSystem.get(URI.create(hdfs.uri("shield")), site).close();
    return new Cluster(hdfs, site, 1);
  }
}
