package org.shieldkv.ycsb.internal.client;

import java.io.IOException;
import java.util.Properties;
import java.util.stream.Stream;
import org.rocksdb.RocksDBException;
import org.shieldkv.ShieldException;
import org.shieldkv.ycsb.internal.process.JobProcess;
import org.shieldkv.ycsb.internal.store.BindingSettings;
import org.shieldkv.ycsb.internal.store.FailureLine;
import org.shieldkv.ycsb.internal.store.SharedDatabase;
import site.ycsb.Client;

/**
 * The child's side of {@link YcsbRun}. It holds the database open around the stock client, which
 * would otherwise count the passphrase's derivation and the log's replay against its throughput.
 */
final class ClientMain {
  private static final int FAILED = 1;

  private ClientMain() {}

  public static void main(String[] args) throws IOException {
    Properties properties = JobProcess.request(Properties.class);
    try {
      SharedDatabase database = SharedDatabase.acquire(BindingSettings.of(properties));
      // The client never returns: it calls System.exit.
      Runtime.getRuntime().addShutdownHook(new Thread(() -> release(database)));
      Client.main(
          properties.stringPropertyNames().stream()
              .flatMap(name -> Stream.of("-p", name + "=" + properties.getProperty(name)))
              .toArray(String[]::new));
    } catch (ShieldException | RocksDBException e) {
      System.err.println(FailureLine.toLine(e));
    } catch (RuntimeException e) {
      System.err.println(e);
    }
    System.exit(FAILED);
  }

  private static void release(SharedDatabase database) {
    try {
      database.release();
    } catch (RocksDBException e) {
      System.err.println(FailureLine.toLine(e));
    }
  }
}
