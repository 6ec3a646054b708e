package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.rocksdb.DBOptions;
import org.rocksdb.Env;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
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
  void aDatabaseThatOutlivesItsShieldEnvUnderLoadLosesNothing() throws Exception {
    ShieldEnv early = ShieldEnv.open(SETTINGS);
    int acknowledged = 0;
    try (RocksDB db = open(early.applyTo(plainOptions()))) {
      CompletableFuture<Void> closing = null;
      try {
        for (; acknowledged < 10_000_000; acknowledged++) {
          db.put(Records.key(acknowledged), Records.value(acknowledged));
          closing = acknowledged == 5000 ? CompletableFuture.runAsync(early::close) : closing;
        }
      } catch (RocksDBException e) {
        assertThat(ShieldEnv.reasonOf(e)).hasValue(Reason.CLOSED);
      }
      assertThat(closing).succeedsWithin(Duration.ofMinutes(1));
    }

    assertThat(Records.count(open(options()))).isEqualTo(acknowledged).isLessThan(10_000_000);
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
