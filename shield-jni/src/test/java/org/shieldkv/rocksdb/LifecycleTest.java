package org.shieldkv.rocksdb;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.rocksdb.BackupEngine;
import org.rocksdb.BackupEngineOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.Env;
import org.rocksdb.Options;
import org.rocksdb.OptionsUtil;
import org.rocksdb.RestoreOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteOptions;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.KeySource;

/** No order of calls, and no garbage collection, crashes the JVM or loses a write. */
class LifecycleTest extends DatabaseTestCase {
  @Test
  void aClosedShieldEnvRefusesEverything() {
    Options applied = options();
    shield.close();
    shield.close();

    List<Runnable> calls =
        List.of(
            shield::env,
            shield::statistics,
            this::options,
            () -> shield.applyTo(own(new DBOptions())));
    for (Runnable call : calls) {
      assertThatThrownBy(call::run).hasFieldOrPropertyWithValue("reason", Reason.CLOSED);
    }
    assertThatThrownBy(() -> open(applied)).hasMessageContainingAll("SHIELD[closed]", "ShieldEnv");
  }

  @Test
  void closedOptionsAreRefused() {
    Options options = plainOptions();
    options.close();

    assertThatThrownBy(() -> shield.applyTo(options)).hasMessageContaining("options are closed");
  }

  @Test
  void everythingMayBeClosedInAnyOrder() throws Exception {
    Random random = new Random(1);
    for (int round = 0; round < 24; round++) {
      ShieldEnv env = ShieldEnv.open(SETTINGS);
      Options options = env.applyTo(new Options().setCreateIfMissing(true));
      RocksDB db = RocksDB.open(options, path("db"));
      assertThat(Records.count(db)).isEqualTo(round * 10);
      Records.put(db, round * 10, round * 10 + 10);

      List<AutoCloseable> all =
          new ArrayList<>(List.of(env, options, db, env.env(), options.getEnv()));
      Collections.shuffle(all, random);
      for (AutoCloseable resource : all) {
        resource.close();
      }
    }
  }

  @Test
  void databasesThatOutliveTheirShieldEnvKeepWorkingUntilTheLastIsClosed() throws Exception {
    ShieldEnv early = ShieldEnv.open(SETTINGS);
    Options options = early.applyTo(plainOptions());
    Env env = early.env();
    WriteOptions unlogged = own(new WriteOptions().setDisableWAL(true));
    RocksDB db = open(options);
    RocksDB secondary = own(RocksDB.openAsSecondary(options, path("db"), path("secondary")));
    CompletableFuture<Void> closing = CompletableFuture.runAsync(early::close);
    for (int i = 0; i < 5000; i++) {
      db.put(unlogged, Records.key(i), Records.value(i));
    }
    closing.join();

    assertFails(Reason.CLOSED, () -> RocksDB.open(options, path("another")));
    db.compactRange();
    db.put(unlogged, Records.key(5000), Records.value(5000));
    db.closeE();
    secondary.tryCatchUpWithPrimary();
    assertThat(Records.count(secondary)).isEqualTo(5001);
    secondary.close();

    assertFails(Reason.CLOSED, () -> RocksDB.openReadOnly(options, path("db")));
    assertFails(Reason.CLOSED, () -> OptionsUtil.getLatestOptionsFileName(path("db"), env));
    assertThat(Records.count(open(options()))).isEqualTo(5001);
  }

  @Test
  void aBackupThatRacesWithTheCloseOfItsShieldEnvFailsCleanly() throws Exception {
    fill(options(), 3000);
    for (int round = 0; round < 20; round++) {
      ShieldEnv early = ShieldEnv.open(SETTINGS);
      Path backups = Files.createDirectory(folder.resolve("backups" + round));
      BackupEngine engine =
          own(early.openBackupEngine(own(new BackupEngineOptions(backups.toString()))));
      try (RocksDB db = RocksDB.open(early.applyTo(plainOptions()), path("db"))) {
        engine.createNewBackup(db);
      }
      CompletableFuture<Void> closing =
          CompletableFuture.runAsync(
              early::close, CompletableFuture.delayedExecutor(round, MILLISECONDS));
      assertFails(
          Reason.CLOSED,
          () -> {
            while (true) {
              engine.restoreDbFromLatestBackup(
                  path("restored"), path("restored"), own(new RestoreOptions(false)));
            }
          });
      closing.join();
    }
  }

  @Test
  void anAnchorsNameHasOneEnvHoweverOftenItIsApplied() throws Exception {
    String anchor = Files.createDirectory(folder.resolve("anchor")).toString();
    ShieldEnv anchored = own(ShieldEnv.open(SETTINGS.toBuilder().anchor(anchor).build()));

    assertThat(anchored.applyTo(plainOptions(), "one").getEnv())
        .isSameAs(anchored.applyTo(plainOptions(), "one").getEnv())
        .isNotSameAs(anchored.applyTo(plainOptions(), "two").getEnv());
  }

  @Test
  void aDatabaseWorksOnAfterItsShieldEnvAndEnvWereCollected() throws Exception {
    Options options = ShieldEnv.open(SETTINGS).applyTo(plainOptions());
    RocksDB db = open(options);
    WeakReference<Env> env = new WeakReference<>(options.getEnv());
    // The database keeps its options, and they keep their Env until they are given another.
    shield.applyTo(options);
    for (int tries = 0; env.get() != null && tries < 50; tries++) {
      System.gc();
    }
    assertThat(env.get()).isNull();

    Records.put(db, 0, 3000);
    db.compactRange();

    assertThat(Records.count(db)).isEqualTo(3000);
    db.close();
    assertAllEncrypted();
  }

  @Test
  void aDatabaseRecoversByItselfWhenItsKeySourceComesBack() throws Exception {
    AtomicBoolean down = new AtomicBoolean();
    KeySource keys = own(SETTINGS.openKeySource());
    KeySource flaky =
        new KeySource() {
          @Override
          public DataKey issue(String store) {
            if (down.get()) {
              throw new IllegalStateException("down");
            }
            return keys.issue(store);
          }

          @Override
          public DataKey resolve(String store, KeyId id) {
            return keys.resolve(store, id);
          }
        };
    ShieldEnv env = own(ShieldEnv.open(ShieldSettings.builder().keySource(flaky).build()));
    RocksDB db = open(env.applyTo(plainOptions("bgerror_resume_retry_interval=10000", "")));
    Records.put(db, 0, 100);

    down.set(true);
    assertThatThrownBy(() -> Records.put(db, 100, 5000)).hasMessageContaining("down");
    down.set(false);

    for (int tries = 0; ; tries++) {
      try {
        Records.put(db, 100, 5000);
        break;
      } catch (RocksDBException stillRecovering) {
        assertThat(tries).as("%s", stillRecovering).isLessThan(1000);
        Thread.sleep(20);
      }
    }
    assertThat(Records.count(db)).isEqualTo(5000);
  }
}
