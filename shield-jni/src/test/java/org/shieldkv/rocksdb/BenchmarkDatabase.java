package org.shieldkv.rocksdb;

import java.io.IOException;
import java.nio.file.Files;
import java.util.SplittableRandom;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/** A database with RocksDB's default options in a temporary folder, for JMH. */
public final class BenchmarkDatabase implements AutoCloseable {
  /** Who stores the files. All three keep acknowledged writes when the process dies. */
  public enum Contender {
    STOCK,
    SHIELD,
    SHIELD_WRITE
  }

  private final SplittableRandom random = new SplittableRandom(2);
  private final byte[] values = new byte[1 << 20];
  private final String path = Files.createTempDirectory("shield-jmh").toString();
  private final ShieldEnv shield;
  private final Options options;
  private final RocksDB db;

  BenchmarkDatabase(Contender contender) throws IOException, RocksDBException {
    random.nextBytes(values);
    shield =
        ShieldEnv.open(
            DatabaseTestCase.SETTINGS.toBuilder().mapsWal(contender == Contender.SHIELD).build());
    options = new Options().setCreateIfMissing(true);
    db = RocksDB.open(contender == Contender.STOCK ? options : shield.applyTo(options), path);
  }

  RocksDB db() {
    return db;
  }

  void put(byte[] key, int valueBytes) throws RocksDBException {
    db.put(key, 0, key.length, values, random.nextInt(values.length - valueBytes), valueBytes);
  }

  @Override
  public void close() throws RocksDBException {
    System.out.println(shield.statistics());
    db.closeE();
    RocksDB.destroyDB(path, options);
    options.close();
    shield.close();
  }
}
