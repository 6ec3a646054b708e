package org.shieldkv.bench.internal.trial;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** What sits between RocksDB and the files. Nothing else differs between contenders. */
public enum Contender {
  STOCK,
  SHIELD,
  /** SHIELD with {@code shield.wal.writer=write}. */
  SHIELD_WRITE,
  /** SHIELD with keys from a key service that is 20 ms away. It takes part in fills only. */
  SHIELD_SERVICE,
  /** RocksDB's own {@code EncryptedEnv} with AES-CTR, which authenticates nothing. */
  ENCRYPTED_ENV,
  /** On HDFS, without encryption, and with a worker for its compactions. */
  STOCK_OFFLOAD,
  /** On HDFS, with the compaction role of the server as that worker. */
  SHIELD_OFFLOAD,
  /** With a directory anchor on the same device, in the strict mode. */
  SHIELD_STRICT,
  /** The same in the periodic mode, with the default window. */
  SHIELD_PERIODIC,
  /** With its logs and manifests on a trusted volume, still encrypted, and its tables pinned. */
  SHIELD_TWIN,
  /** Without an anchor, but each synced write then moves a durable counter, one at a time. */
  SHIELD_COUNTER,
  /** The guarded store in the same process, with one label and one user. */
  GUARDED,
  /** With the records under 65,536 labels, each with a policy, and 1,000 users in Ranger. */
  GUARDED_LABELS,
  /** {@link #GUARDED} in a process of its own, over loopback and TLS. */
  GUARDED_REMOTE,
  /** That process under {@code gramine-direct}. */
  GUARDED_GRAMINE,
  /** {@link #GUARDED} with value logs, and its index in plain RocksDB. */
  SEPARATED,
  /** With that index in MVStore. */
  SEPARATED_MVSTORE,
  /** With a plain B-tree on a trusted volume for an index. */
  SEPARATED_TWIN;

  /** Those that run unless others are named. */
  public static Set<Contender> standard() {
    return EnumSet.of(STOCK, SHIELD, SHIELD_WRITE, ENCRYPTED_ENV);
  }

  /** Those that can run on HDFS. */
  public static Set<Contender> onHdfs() {
    return EnumSet.of(STOCK, SHIELD, STOCK_OFFLOAD, SHIELD_OFFLOAD);
  }

  public boolean offloads() {
    return this == STOCK_OFFLOAD || this == SHIELD_OFFLOAD;
  }

  public boolean isGuarded() {
    return compareTo(GUARDED) >= 0;
  }

  /** Whether each operation is a call to another process. */
  public boolean isServer() {
    return this == GUARDED_REMOTE || this == GUARDED_GRAMINE;
  }

  /** The value of {@code shield.server.index}. */
  public Optional<String> index() {
    return switch (this) {
      case SEPARATED -> Optional.of("rocksdb");
      case SEPARATED_MVSTORE -> Optional.of("mvstore");
      case SEPARATED_TWIN -> Optional.of("trusted");
      default -> Optional.empty();
    };
  }

  public boolean isShield() {
    return this != STOCK && this != ENCRYPTED_ENV && this != STOCK_OFFLOAD;
  }

  /** Whether it has anything to show in {@code workload}. */
  public boolean takesPartIn(Workload workload) {
    boolean fills = workload.dataSet() == DataSet.NONE && workload.measuresSpeed();
    return switch (this) {
      case SHIELD_SERVICE -> workload.dataSet() == DataSet.NONE;
      case SHIELD_STRICT, SHIELD_PERIODIC -> fills || workload.dataSet() == DataSet.RECORDS;
      case SHIELD_TWIN -> fills;
      case SHIELD_COUNTER -> workload.syncs();
      default -> !isGuarded() || workload.dataSet() == DataSet.YCSB;
    };
  }

  /** The contender whose files this one can read. */
  public Contender format() {
    if (isGuarded()) {
      return isServer() ? GUARDED : this;
    }
    return isShield() ? SHIELD : this;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
