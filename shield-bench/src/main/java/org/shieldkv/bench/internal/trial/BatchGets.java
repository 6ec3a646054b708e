package org.shieldkv.bench.internal.trial;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import site.ycsb.Utils;

/** Batches of gets for uniformly random records of YCSB's data set, from one thread. */
final class BatchGets {
  private static final long WARM_UP_KEYS = 500_000;

  private interface Reader {
    List<byte[]> getAll(List<byte[]> keys) throws RocksDBException;
  }

  private BatchGets() {}

  static Measurement run(DatabaseOpener opener, Trial trial, int batch)
      throws RocksDBException, IOException {
    if (trial.contender().isGuarded()) {
      return run(opener, trial, batch, opener.guarded()::getAll);
    }
    try (RocksDB db = opener.open(trial.database())) {
      return run(opener, trial, batch, db::multiGetAsList);
    }
  }

  private static Measurement run(DatabaseOpener opener, Trial trial, int batch, Reader reader)
      throws RocksDBException, IOException {
    long records = trial.sizes().records(Ycsb.RECORD_BYTES);

    AtomicLong seed = new AtomicLong(trial.seed());
    TrialMeter.Operation operation =
        index -> {
          List<byte[]> keys =
              new SplittableRandom(seed.getAndIncrement())
                  .longs(batch, 0, records)
                  .mapToObj(BatchGets::keyOf)
                  .toList();
          for (byte[] value : reader.getAll(keys)) {
            if (value == null || value.length < Ycsb.RECORD_BYTES) {
              throw new WrongResultException("a record that was written is missing or short");
            }
          }
        };
    TrialMeter meter = new TrialMeter(opener, trial);
    long warmUp = trial.sizes().warmUp(WARM_UP_KEYS) / batch;
    meter.warmUp(warmUp, operation);
    return meter.repeat(1, TrialMeter.NO_COUNT, trial.sizes().seconds(), operation);
  }

  /** As YCSB names it, and the binding stores it. */
  private static byte[] keyOf(long record) {
    return ("usertable/user" + Utils.hash(record)).getBytes(UTF_8);
  }
}
