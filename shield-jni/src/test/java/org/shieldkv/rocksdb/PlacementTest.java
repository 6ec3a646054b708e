package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.rocksdb.Checkpoint;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;

class PlacementTest extends DatabaseTestCase {
  /** Gives each of {@code kinds} a location of its name. */
  private ShieldEnv placing(String... kinds) throws IOException {
    ShieldSettings.Builder settings =
        SETTINGS.toBuilder().storage(Files.createDirectories(folder.resolve("main")).toString());
    for (String kind : kinds) {
      settings.set("shield.storage." + kind, path(kind));
    }
    return own(ShieldEnv.open(settings.build()));
  }

  private RocksDB openOn(ShieldEnv env, String name) throws RocksDBException {
    return own(RocksDB.open(env.applyTo(plainOptions("", "enable_blob_files=true")), name));
  }

  private void fill(ShieldEnv env, int from, int to) throws RocksDBException {
    try (RocksDB db = openOn(env, "db")) {
      Records.put(db, from, to - 10);
      flush(db);
      Records.put(db, to - 10, to);
    }
  }

  private List<String> content(String location) throws IOException {
    return StoredFiles.under(folder.resolve(location)).stream()
        .map(file -> file.getFileName().toString())
        .filter(name -> !name.startsWith("PLACED-"))
        .toList();
  }

  @Test
  void eachKindGoesToItsLocationAlsoInCheckpointsAndIsDestroyedThere() throws Exception {
    ShieldEnv env = placing("logs", "manifest", "tables", "blobs");
    fill(env, 0, 1000);
    try (RocksDB db = openOn(env, "db");
        Checkpoint checkpoint = Checkpoint.create(db)) {
      checkpoint.createCheckpoint("copy");
    }
    try (RocksDB copy = openOn(env, "copy")) {
      assertThat(Records.count(copy)).isEqualTo(1000);
    }

    assertThat(content("logs")).isNotEmpty().allMatch(name -> name.endsWith(".log"));
    assertThat(content("manifest")).isNotEmpty().allMatch(name -> name.startsWith("MANIFEST-"));
    assertThat(content("tables")).isNotEmpty().allMatch(name -> name.endsWith(".sst"));
    assertThat(content("blobs")).isNotEmpty().allMatch(name -> name.endsWith(".blob"));
    assertThat(content("main"))
        .isNotEmpty()
        .allMatch(name -> name.matches("CURRENT|IDENTITY|LOG.*|OPTIONS.*"));
    RocksDB.destroyDB("db", env.applyTo(plainOptions()));
    RocksDB.destroyDB("copy", env.applyTo(plainOptions()));
    assertThat(files()).isEmpty();
  }

  @Test
  void aDatabaseThatExistsCanBeGivenLocations() throws Exception {
    fill(placing(), 0, 100);
    fill(placing("logs", "manifest", "tables"), 100, 200);

    assertThat(Records.count(openOn(placing("logs", "manifest", "tables"), "db"))).isEqualTo(200);
  }

  @Test
  void itNeverOpensWithoutItsLogs() throws Exception {
    fill(placing("logs"), 0, 100);

    assertFails(Reason.CONFLICT, () -> openOn(placing(), "db"))
        .hasMessageContaining("shield.storage.logs");
    assertFails(Reason.CONFLICT, () -> openOn(shield, path("main/db")));
    assertFails(
            Reason.CONFLICT,
            () ->
                own(Maintenance.open(SETTINGS))
                    .verify(Location.of(folder.resolve("main/db")), Progress.NONE))
        .hasMessageContaining("give the shield.storage settings");
    Files.move(folder.resolve("logs"), folder.resolve("unmounted"));
    assertFails(Reason.CONFLICT, () -> openOn(placing("logs"), "db"))
        .hasMessageContaining("shield.salvage");

    deleteTree(folder.resolve("logs"));
    Files.move(folder.resolve("unmounted"), folder.resolve("logs"));
    assertThat(Records.count(openOn(placing("logs"), "db"))).isEqualTo(100);
  }

  @Test
  void aReaderGoesWithoutTheLogsOnlyIfItSaysSo() throws Exception {
    fill(placing("logs"), 0, 100);
    Options unaware = placing().applyTo(plainOptions());
    Options willing =
        own(ShieldEnv.open(
                SETTINGS.toBuilder()
                    .storage(path("main"))
                    .set("shield.storage.logs.required", "false")
                    .build()))
            .applyTo(plainOptions());

    assertFails(Reason.CONFLICT, () -> RocksDB.openReadOnly(unaware, "db"))
        .hasMessageContaining("shield.storage.logs.required");
    assertFails(Reason.CONFLICT, () -> RocksDB.openAsSecondary(unaware, "db", "secondary"));
    assertThat(Records.count(own(RocksDB.openReadOnly(willing, "db")))).isEqualTo(90);
    assertFails(Reason.CONFLICT, () -> RocksDB.open(willing, "db"));
    assertThat(
            Records.count(own(RocksDB.openReadOnly(placing("logs").applyTo(plainOptions()), "db"))))
        .isEqualTo(100);
  }

  @Test
  void salvageGoesOnWithoutLostLogsAndTheyAreNotReplayedLater() throws Exception {
    fill(placing("logs"), 0, 100);
    ShieldEnv salvaging =
        own(ShieldEnv.open(SETTINGS.toBuilder().storage(path("main")).salvage(true).build()));

    try (RocksDB db = openOn(salvaging, "db")) {
      assertThat(Records.count(db)).isEqualTo(90);
    }

    assertFails(Reason.CONFLICT, () -> openOn(placing("logs"), "db"))
        .hasMessageContaining("earlier life");
  }

  @Test
  void aPathCannotLeaveItsLocation() throws Exception {
    openOn(placing(), "../outside").close();

    assertThat(files()).isNotEmpty().allMatch(file -> file.startsWith(path("main/outside")));
  }
}
