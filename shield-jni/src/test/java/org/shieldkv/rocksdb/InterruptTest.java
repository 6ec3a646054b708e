package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import java.nio.file.Files;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.WriteOptions;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.KeySource;

/** Stock RocksDB ignores interrupts, and so must all that SHIELD does on the caller's thread. */
class InterruptTest extends DatabaseTestCase {
  /** Opens, writes, reads and closes on a thread that is interrupted all the time. */
  static void assertIgnoresInterrupts(Options options, String path) throws Exception {
    int records = 1500;
    FutureTask<Boolean> work =
        new FutureTask<>(
            () -> {
              Thread.currentThread().interrupt();
              for (int from = 0; from < records; from += records / 3) {
                try (RocksDB db = RocksDB.open(options, path);
                    WriteOptions write = new WriteOptions()) {
                  assertThat(Records.count(db)).isEqualTo(from);
                  for (int i = from; i < from + records / 3; i++) {
                    db.put(write.setSync(i % 20 == 0), Records.key(i), Records.value(i));
                  }
                }
              }
              return Thread.interrupted();
            });
    Thread thread = new Thread(work);
    thread.start();
    for (Random random = new Random(1); !work.isDone(); thread.interrupt()) {
      LockSupport.parkNanos(random.nextInt(2_000_000));
    }

    assertThat(work.get()).as("it is still interrupted").isTrue();
    try (RocksDB db = RocksDB.open(options, path)) {
      assertThat(Records.count(db)).isEqualTo(records);
    }
  }

  @Test
  void stockRocksDbDoes() throws Exception {
    assertIgnoresInterrupts(plainOptions(), path("db"));
  }

  @Test
  void withAKeySourceThatWaits() throws Exception {
    KeySource keys = own(SETTINGS.openKeySource());
    KeySource distant =
        new KeySource() {
          @Override
          public DataKey issue(String store) {
            return afterAWait().issue(store);
          }

          @Override
          public DataKey resolve(String store, KeyId id) {
            return afterAWait().resolve(store, id);
          }

          private KeySource afterAWait() {
            try {
              Thread.sleep(3);
              return keys;
            } catch (InterruptedException e) {
              throw new ShieldException(Reason.UNAVAILABLE, "interrupted", e);
            }
          }
        };
    ShieldEnv env = own(ShieldEnv.open(ShieldSettings.builder().keySource(distant).build()));

    assertIgnoresInterrupts(env.applyTo(plainOptions()), path("db"));
  }

  @Test
  void anApplicationsKeySourceMayNeedALockThatItsCallerHolds() throws Exception {
    KeySource keys = own(SETTINGS.openKeySource());
    KeySource locking =
        new KeySource() {
          @Override
          public synchronized DataKey issue(String store) {
            return keys.issue(store);
          }

          @Override
          public DataKey resolve(String store, KeyId id) {
            return keys.resolve(store, id);
          }
        };
    Options options =
        own(ShieldEnv.open(ShieldSettings.builder().keySource(locking).build()))
            .applyTo(plainOptions());

    assertTimeoutPreemptively(
        Duration.ofMinutes(1),
        () -> {
          synchronized (locking) {
            RocksDB.open(options, path("db")).close();
          }
        });
  }

  @Test
  void withAKeyringAndAnAnchorInAFolder() throws Exception {
    ShieldSettings settings =
        SampleDatabase.keyring(folder.resolve("keyring")).toBuilder()
            .anchor(Files.createDirectory(folder.resolve("anchor")).toString())
            .build();

    assertIgnoresInterrupts(own(ShieldEnv.open(settings)).applyTo(plainOptions()), path("db"));
  }
}
