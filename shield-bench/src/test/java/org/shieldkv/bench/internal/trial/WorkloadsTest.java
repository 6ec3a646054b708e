package org.shieldkv.bench.internal.trial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.EnumSource.Mode;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.shieldkv.bench.internal.run.Case;
import org.shieldkv.bench.internal.run.Plan;
import org.shieldkv.bench.internal.run.Sweep;

/** The child's side of a trial, run in this JVM on a mebibyte. */
class WorkloadsTest {
  private static final Sizes TINY = new Sizes(1.0 / 1024, 0.02);

  @TempDir Path temp;

  @ParameterizedTest
  @EnumSource
  void everyWorkloadPassesItsChecksThroughTheCipher(Workload workload) throws Exception {
    Trial trial = trial(workload);
    try (DatabaseOpener engine = loaded(trial)) {
      Measurement result = TrialMain.measure(engine, trial);

      assertThat(result.operations()).isPositive();
      assertThat(result.bytesEncrypted() + result.bytesDecrypted()).isPositive();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "READRANDOM, true", "READRANDOM, false", "MIXGRAPH, false", "COMPACTION, false",
    "OPEN_FILES, false", "YCSB_C, true", "YCSB_C, false", "YCSB_E, false"
  })
  void aContenderThatLosesOrChangesRecordsGetsNoFigure(Workload workload, boolean loses)
      throws Exception {
    Trial trial = trial(workload);
    try (DatabaseOpener engine = loaded(trial)) {
      try (RocksDB db = engine.open(trial.database());
          RocksIterator rows = db.newIterator()) {
        for (rows.seekToFirst(); rows.isValid(); rows.next()) {
          byte[] value = rows.value();
          value[value.length - 1] ^= 1;
          if (loses) {
            db.delete(rows.key());
          } else {
            db.put(rows.key(), value);
          }
        }
      }

      assertThatThrownBy(() -> TrialMain.measure(engine, trial))
          .isInstanceOf(WrongResultException.class);
    }
  }

  @ParameterizedTest
  @EnumSource(names = "DIRECT_IO", mode = Mode.EXCLUDE) // Not every temporary folder allows it.
  void theFarEndOfEverySweepPassesItsChecks(Sweep sweep) throws Exception {
    List<Case> cases = Plan.cases(List.of(), List.of(sweep));
    Case last = cases.get(cases.size() - 1);
    Trial trial = trial(last.workload(), last.variant());
    try (DatabaseOpener engine = loaded(trial)) {
      assertThat(TrialMain.measure(engine, trial).operations()).isPositive();
    }
  }

  @Test
  void threadsThatRunOutOfTimeLeaveNoGapInTheIndexes() throws Exception {
    Set<Long> seen = ConcurrentHashMap.newKeySet();
    try (DatabaseOpener engine = new DatabaseOpener(trial(Workload.FILLSYNC))) {
      long count =
          new TrialMeter(engine, trial(Workload.FILLSYNC))
              .repeat(8, TrialMeter.NO_COUNT, 0.02, seen::add)
              .operations();

      assertThat(seen.size()).isEqualTo(count);
      assertThat(seen.stream().max(Long::compare)).contains(count - 1);
    }
  }

  private Trial trial(Workload workload) throws IOException {
    return trial(workload, Variant.standard(workload));
  }

  private Trial trial(Workload workload, Variant variant) throws IOException {
    return new Trial(
        workload,
        variant,
        TINY,
        Contender.SHIELD,
        7,
        temp.toString(),
        Map.of(
            "shield.key.file", Files.writeString(temp.resolve("key"), "01".repeat(32)).toString()),
        null);
  }

  private static DatabaseOpener loaded(Trial trial) throws RocksDBException, IOException {
    DatabaseOpener engine = new DatabaseOpener(trial);
    if (trial.workload().dataSet() != DataSet.NONE) {
      Loader.load(engine, trial);
    }
    return engine;
  }
}
