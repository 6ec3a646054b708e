package org.shieldkv.server.internal.store.valuelog.untrusted;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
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
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.hadoop.HadoopConfig;
import org.shieldkv.internal.hadoop.HadoopLogin;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.slf4j.LoggerFactory;

/** An HBase table, with one cell in each row. A new store gets a table of its own. */
public final class HBaseStore implements UntrustedStore {
  private static final byte[] FAMILY = {'p'};
  private static final byte[] QUALIFIER = {};
  private static final String SITE = "hbase-site.xml";

  /** The default of format 1, which all of its stores share. */
  private static final String SHARED_TABLE = "shield_index";

  private static final int BATCH_ROWS = 500;

  /** Keys count up, and would otherwise all go to one region. */
  private static final int BUCKETS = 16;

  private interface Operation<T extends @Nullable Object> {
    T run() throws IOException, InterruptedException;
  }

  private final HadoopLogin login;
  private final String store;
  private final Optional<String> namedTable;
  private final Path note;
  private final Connection connection;
  private final List<Row> pending = new ArrayList<>();

  @SuppressWarnings("NullAway.Init") // Set by chooseTable.
  private volatile TableName name;

  private HBaseStore(ShieldSettings settings, Optional<String> namedTable, Path note) {
    this.store = settings.store();
    this.namedTable = namedTable;
    HadoopConfig hadoop = HadoopConfig.of(settings);
    this.note = note;
    Configuration configuration = configurationOf(hadoop);
    login = HadoopLogin.of(hadoop, configuration);
    connection =
        call(() -> ConnectionFactory.createConnection(configuration, User.create(login.user())));
  }

  /** The table's name is written to the file {@code note} for backups, and is never read there. */
  public static UntrustedStore open(
      ShieldSettings settings, Optional<String> namedTable, Path note) {
    return new HBaseStore(settings, namedTable, note);
  }

  @Override
  public String chooseTable(@Nullable String recorded) {
    String chosen = namedTable.orElse(recorded == null ? newName() : recorded);
    name = TableName.valueOf(chosen.isEmpty() ? SHARED_TABLE : chosen);
    return name.getNameAsString();
  }

  @Override
  public void createTable() {
    call(this::createIfMissing);
    try {
      PrivateFiles.replace(note, (name + "\n").getBytes(UTF_8), false);
    } catch (IOException e) {
      throw new ShieldException(Reason.IO, IoErrors.describe(e), e);
    }
    if (name.getNameAsString().equals(SHARED_TABLE)) {
      LoggerFactory.getLogger(HBaseStore.class)
          .warn("Other stores may share the table {}, so never restore it in place", name);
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
    if (pending.isEmpty()) {
      return;
    }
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

  /** Two stores may have the same name and settings, so a part of it is random. */
  private String newName() {
    return String.join(
        "_",
        SHARED_TABLE,
        store.replaceAll("[^A-Za-z0-9]+", "-"),
        HexFormat.of().formatHex(Entropy.bytes(Long.BYTES)));
  }

  private void add(Row row) {
    pending.add(row);
    if (pending.size() >= BATCH_ROWS) {
      sync();
    }
  }

  private boolean createIfMissing() throws IOException {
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
          "%s failed: %s"
              .formatted(
                  name == null ? "HBase" : "The HBase table " + name,
                  Printable.of(e.toString().lines().findFirst().orElse(""))),
          e);
    }
  }

  private static byte[] rowOf(byte[] key) {
    return Bytes.concat(new byte[] {(byte) Math.floorMod(key[key.length - 1], BUCKETS)}, key);
  }

  /**
   * HBase's own defaults would look for a cluster on this host, and keep a request for 20 minutes.
   */
  private static Configuration configurationOf(HadoopConfig hadoop) {
    Path folder =
        hadoop
            .folder()
            .orElseThrow(
                () ->
                    new ShieldException(
                        Reason.SETTINGS,
                        "shield.server.index=hbase needs shield.hadoop.conf; set it"));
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
