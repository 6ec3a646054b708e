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

/** Puts of random 16-byte keys, with flushes and compactions running. A fork writes over 1 GB. */
@State(Scope.Benchmark)
@Fork(3)
@Warmup(iterations = 2, time = 3)
@Measurement(iterations = 6, time = 5)
public class PutBenchmark {
  @Param public BenchmarkDatabase.Contender contender;

  @Param("100")
  public int valueBytes;

  private final SplittableRandom random = new SplittableRandom(1);
  private final ByteBuffer key = ByteBuffer.allocate(16);
  private BenchmarkDatabase database;

  @Setup(Level.Trial)
  public void open() throws Exception {
    database = new BenchmarkDatabase(contender);
  }

  @TearDown(Level.Trial)
  public void close() throws Exception {
    database.close();
  }

  @Benchmark
  public void put() throws RocksDBException {
    key.putLong(0, random.nextLong()).putLong(8, random.nextLong());
    database.put(key.array(), valueBytes);
  }
}
