package org.shieldkv.bench.internal.trial;

import java.io.IOException;
import java.util.Properties;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteOptions;
import org.shieldkv.ycsb.internal.client.WorkloadFiles;
import org.shieldkv.ycsb.internal.store.RocksValues;
import org.shieldkv.ycsb.internal.store.Values;
import site.ycsb.Client;
import site.ycsb.WorkloadException;
import site.ycsb.measurements.Measurements;
import site.ycsb.workloads.CoreWorkload;

/** Drives YCSB's own {@link CoreWorkload} through the binding, from the trial's threads. */
final class Ycsb {
  static final int RECORD_BYTES = CheckedStore.FIELDS * CheckedStore.FIELD_BYTES;
  private static final long WARM_UP_OPERATIONS = 50_000;

  /** A scan reads fifty records on average. */
  private static final long WARM_UP_SCANS = 5_000;

  private Ycsb() {}

  static void load(Values values, Sizes sizes) throws RocksDBException, WrongResultException {
    CoreWorkload workload = workload("a", sizes);
    CheckedStore store = new CheckedStore(values);
    for (long left = sizes.records(RECORD_BYTES); left > 0; left--) {
      workload.doInsert(store, null);
      store.throwIfFailed();
    }
  }

  static Measurement run(DatabaseOpener opener, Trial trial) throws RocksDBException, IOException {
    if (trial.contender().isGuarded()) {
      return run(opener, trial, opener.guarded().values());
    }
    try (RocksDB db = opener.open(trial.database());
        WriteOptions options = new WriteOptions()) {
      return run(opener, trial, new RocksValues(db, options));
    }
  }

  private static Measurement run(DatabaseOpener opener, Trial trial, Values values)
      throws RocksDBException, IOException {
    Sizes sizes = trial.sizes();
    CoreWorkload workload =
        workload(trial.workload().toString().substring("ycsb-".length()), sizes);
    ThreadLocal<CheckedStore> stores = ThreadLocal.withInitial(() -> new CheckedStore(values));
    TrialMeter.Operation transaction =
        index -> {
          CheckedStore store = stores.get();
          workload.doTransaction(store, null);
          store.throwIfFailed();
        };
    long warmUp = trial.workload() == Workload.YCSB_E ? WARM_UP_SCANS : WARM_UP_OPERATIONS;
    TrialMeter meter = new TrialMeter(opener, trial);
    meter.warmUp(sizes.warmUp(warmUp), transaction);
    return meter.repeat(
        trial.variant().threads(), TrialMeter.NO_COUNT, sizes.seconds(), transaction);
  }

  private static CoreWorkload workload(String letter, Sizes sizes) {
    Properties properties = WorkloadFiles.load(letter);
    properties.setProperty(Client.RECORD_COUNT_PROPERTY, "" + sizes.records(RECORD_BYTES));
    properties.setProperty(CoreWorkload.FIELD_COUNT_PROPERTY, "" + CheckedStore.FIELDS);
    properties.setProperty(CoreWorkload.FIELD_LENGTH_PROPERTY, "" + CheckedStore.FIELD_BYTES);
    Measurements.setProperties(properties);
    CoreWorkload workload = new CoreWorkload();
    try {
      workload.init(properties);
    } catch (WorkloadException e) {
      throw new IllegalStateException("YCSB refuses built-in workload " + letter, e);
    }
    return workload;
  }
}
