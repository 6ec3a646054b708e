package org.shieldkv.rocksdb;

import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.rocksdb.RocksDBException;

/** Random gets over 1.04 GB of records, which miss the 32 MB block cache and hit the page cache. */
@State(Scope.Benchmark)
@Fork(3)
@Warmup(iterations = 2, time = 2)
@Measurement(iterations = 5, time = 2)
public class GetBenchmark {
  private static final int RECORDS = 9_000_000;
  private static final int VALUE_BYTES = 100;

  @Param({"STOCK", "SHIELD"})
  public BenchmarkDatabase.Contender contender;

  private final SplittableRandom random = new SplittableRandom(1);
  private final ByteBuffer key = ByteBuffer.allocate(16);
  private final byte[] value = new byte[VALUE_BYTES];
  private BenchmarkDatabase database;

  @Setup(Level.Trial)
  public void load() throws Exception {
    database = new BenchmarkDatabase(contender);
    for (int number = 0; number < RECORDS; number++) {
      database.put(key.putLong(8, number).array(), VALUE_BYTES);
    }
    database.db().compactRange();
  }

  @TearDown(Level.Trial)
  public void close() throws Exception {
    database.close();
  }

  @Benchmark
  public void get() throws RocksDBException {
    if (database.db().get(key.putLong(8, random.nextInt(RECORDS)).array(), value) != VALUE_BYTES) {
      throw new IllegalStateException("A record is missing");
    }
  }
}
