package org.shieldkv.bench.internal.trial;

import java.util.Locale;

/**
 * The workloads of {@code docs/reference/benchmarks.md}. Those that share a data set stand
 * together.
 */
public enum Workload {
  FILLRANDOM(DataSet.NONE),
  FILLRANDOM_1K(DataSet.NONE),
  FILLSYNC(DataSet.NONE),
  FILLSYNC_8(DataSet.NONE),
  FILLSLOW(DataSet.NONE),
  READRANDOM(DataSet.RECORDS),
  READ90_WRITE10(DataSet.RECORDS),
  READ50_WRITE50(DataSet.RECORDS),
  READ10_WRITE90(DataSet.RECORDS),
  MIXGRAPH(DataSet.RECORDS),
  COMPACTION(DataSet.RECORDS),
  YCSB_A(DataSet.YCSB),
  YCSB_B(DataSet.YCSB),
  YCSB_C(DataSet.YCSB),
  YCSB_D(DataSet.YCSB),
  YCSB_E(DataSet.YCSB),
  YCSB_F(DataSet.YCSB),
  MULTIGET(DataSet.YCSB),
  MULTIGET_1000(DataSet.YCSB),
  OPEN_FILES(DataSet.SMALL_FILES),
  IDLE_DATABASES(DataSet.NONE);

  private final DataSet dataSet;

  Workload(DataSet dataSet) {
    this.dataSet = dataSet;
  }

  public DataSet dataSet() {
    return dataSet;
  }

  /** Whether the timed part appends to a write-ahead log, so that the log's writer matters. */
  public boolean writesLog() {
    return switch (this) {
      case READRANDOM, COMPACTION, YCSB_C, MULTIGET, MULTIGET_1000, OPEN_FILES -> false;
      default -> true;
    };
  }

  public boolean syncs() {
    return this == FILLSYNC || this == FILLSYNC_8;
  }

  /** Whether it is sure to need a compaction. */
  public boolean compacts() {
    return this == FILLRANDOM || this == FILLRANDOM_1K || this == COMPACTION;
  }

  /** Whether it leaves a data set fit for the next round, and needs no local file. */
  public boolean runsOnHdfs() {
    return compacts() || syncs() || this == READRANDOM || dataSet == DataSet.YCSB;
  }

  /** Whether it runs as fast as it can. The others are there for their bytes. */
  public boolean measuresSpeed() {
    return this != FILLSLOW && this != IDLE_DATABASES;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
