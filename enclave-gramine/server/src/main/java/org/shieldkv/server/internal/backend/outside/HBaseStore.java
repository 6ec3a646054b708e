package org.shieldkv.server.internal.backend.outside;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableExistsException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.security.User;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.hadoop.Login;
import org.slf4j.LoggerFactory;

/** An HBase table, with one cell in each row. Several stores can share one. */
public final class HBaseStore implements OutsideStore {
  private static final byte[] FAMILY = {'p'};
  private static final byte[] QUALIFIER = {};
  private static final String SITE = "hbase-site.xml";
  private static final int BATCH_ROWS = 500;

  /** Keys count up, and would otherwise all go to one region. */
  private static final int BUCKETS = 16;

  private interface Operation<T extends @Nullable Object> {
    T run() throws IOException, InterruptedException;
  }

  private final Login login;
  private final TableName name;
  private final Connection connection;
  private final List<Row> pending = new ArrayList<>();

  private HBaseStore(SettingValues values) {
    Configuration configuration = configurationOf(values);
    login = Login.of(values, configuration);
    name = TableName.valueOf(values.get(Setting.INDEX_TABLE).orElse("shield_index"));
    connection =
        call(() -> ConnectionFactory.createConnection(configuration, User.create(login.user())));
  }

  /** Creates the table if it is missing. */
  public static OutsideStore open(SettingValues values) {
    HBaseStore store = new HBaseStore(values);
    try {
      store.call(store::createTable);
      return store;
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    return this.<byte @Nullable []>call(
        () -> {
          try (Table table = connection.getTable(name)) {
            return table.get(new Get(rowOf(key)).addColumn(FAMILY, QUALIFIER)).value();
          }
        });
  }

  /** By default HBase acknowledges what is only in the memory of DataNodes. */
  @Override
  public void put(byte[] key, byte[] value) {
    add(
        new Put(rowOf(key))
            .addColumn(FAMILY, QUALIFIER, value)
            .setDurability(Durability.FSYNC_WAL));
  }

  @Override
  public void delete(byte[] key) {
    add(new Delete(rowOf(key)));
  }

  @Override
  public void sync() {
    call(
        () -> {
          try (Table table = connection.getTable(name)) {
            table.batch(pending, new Object[pending.size()]);
          }
          pending.clear();
          return true;
        });
  }

  @Override
  public boolean isShared() {
    return true;
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (IOException e) {
      LoggerFactory.getLogger(HBaseStore.class)
          .warn("HBase's client did not close: {}", Printable.of(e));
    }
  }

  private void add(Row row) {
    pending.add(row);
    if (pending.size() >= BATCH_ROWS) {
      sync();
    }
  }

  private boolean createTable() throws IOException {
    try (Admin admin = connection.getAdmin()) {
      if (!admin.tableExists(name)) {
        admin.createTable(
            TableDescriptorBuilder.newBuilder(name)
                .setColumnFamily(
                    ColumnFamilyDescriptorBuilder.newBuilder(FAMILY).setBlocksize(8 << 10).build())
                .build());
      }
    } catch (TableExistsException byAnotherStore) {
      return false;
    }
    try (Table table = connection.getTable(name)) {
      // It fails for a table without the family.
      return table.exists(new Get(new byte[1]).addFamily(FAMILY));
    }
  }

  private <T extends @Nullable Object> T call(Operation<T> operation) {
    try {
      login.renew();
      return operation.run();
    } catch (IOException | InterruptedException e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw new ShieldException(
          Reason.UNAVAILABLE,
          "The HBase table %s failed: %s"
              .formatted(name, Printable.of(e.toString().lines().findFirst().orElse(""))),
          e);
    }
  }

  private static byte[] rowOf(byte[] key) {
    return ByteBuffer.allocate(1 + key.length)
        .put((byte) Math.floorMod(key[key.length - 1], BUCKETS))
        .put(key)
        .array();
  }

  /**
   * HBase's own defaults would look for a cluster on this host, and keep a request for 20 minutes.
   */
  private static Configuration configurationOf(SettingValues values) {
    Path folder = values.require(Setting.HADOOP_CONF, "shield.server.index=hbase");
    if (!Files.isRegularFile(folder.resolve(SITE))) {
      throw new ShieldException(
          Reason.SETTINGS, Printable.of(folder) + " has no " + SITE + "; check shield.hadoop.conf");
    }
    Configuration configuration = HBaseConfiguration.create();
    configuration.setInt("hbase.client.retries.number", 9);
    configuration.setInt("hbase.client.operation.timeout", 60_000);
    configuration.setInt("zookeeper.recovery.retry", 3);
    for (String file : List.of("core-site.xml", SITE)) {
      try {
        if (Files.exists(folder.resolve(file))) {
          Configuration given = new Configuration(false);
          given.addResource(new org.apache.hadoop.fs.Path(folder.resolve(file).toUri()));
          HBaseConfiguration.merge(configuration, given);
        }
      } catch (RuntimeException e) {
        throw new ShieldException(
            Reason.SETTINGS,
            Printable.of(folder.resolve(file)) + " is not a Hadoop configuration in XML",
            e);
      }
    }
    return configuration;
  }
}
