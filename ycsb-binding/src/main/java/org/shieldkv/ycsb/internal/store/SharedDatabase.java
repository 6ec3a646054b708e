package org.shieldkv.ycsb.internal.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteOptions;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.ShieldEnv;

/** One open database for all the threads that name its folder. The last to leave closes it. */
public final class SharedDatabase {
  /** Guarded, like {@link #users}, by the class. */
  private static final Map<Path, SharedDatabase> OPEN = new HashMap<>();

  private final Path folder;
  private final @Nullable ShieldEnv shield;
  private final Options options;
  private final RocksDB db;
  private final WriteOptions writeOptions;
  private final RecordStore records;
  private int users;

  private SharedDatabase(
      BindingSettings settings, @Nullable ShieldEnv shield, Options options, RocksDB db) {
    this.folder = settings.folder();
    this.shield = shield;
    this.options = options;
    this.db = db;
    this.writeOptions = new WriteOptions().setSync(settings.sync());
    this.records =
        new RecordStore(new RocksValues(db, writeOptions), FailureLine.firstToStandardError());
  }

  /** Opens the database, or joins its users. Each call is paired with one {@link #release}. */
  public static synchronized SharedDatabase acquire(BindingSettings settings)
      throws RocksDBException {
    SharedDatabase database = OPEN.get(settings.folder());
    if (database == null) {
      database = open(settings);
      OPEN.put(settings.folder(), database);
    } else if ((database.shield != null) != settings.shield().isPresent()) {
      throw new ShieldException(
          Reason.CONFLICT,
          "The database is already open with the other value of " + BindingSettings.ENCRYPT);
    }
    database.users++;
    return database;
  }

  public RecordStore records() {
    return records;
  }

  public void release() throws RocksDBException {
    synchronized (SharedDatabase.class) {
      if (--users == 0) {
        OPEN.remove(folder);
        try (shield;
            options;
            writeOptions) {
          db.closeE();
        }
      }
    }
  }

  private static SharedDatabase open(BindingSettings settings) throws RocksDBException {
    checkFolder(settings);
    ShieldEnv shield = settings.shield().map(ShieldEnv::open).orElse(null);
    Options options = null;
    try {
      options = options(settings);
      if (shield != null) {
        shield.applyTo(options);
      }
      createFolder(settings.folder());
      RocksDB db = RocksDB.open(options, settings.folder().toString());
      return new SharedDatabase(settings, shield, options, db);
    } catch (RocksDBException | RuntimeException e) {
      if (options != null) {
        options.close();
      }
      if (shield != null) {
        shield.close();
      }
      throw e;
    }
  }

  /** Refuses before RocksDB does, because it would first replace the folder's info log. */
  private static void checkFolder(BindingSettings settings) {
    Path current = settings.folder().resolve("CURRENT");
    String where = Printable.of(settings.folder());
    if (!Files.exists(current)) {
      if (!settings.creates()) {
        throw new ShieldException(
            Reason.SETTINGS, "There is no database in " + where + "; load it first");
      }
    } else if (settings.shield().isEmpty() && isEncrypted(current)) {
      throw new ShieldException(
          Reason.KEY, where + " is encrypted; give its key, or another folder for a plaintext run");
    }
  }

  private static boolean isEncrypted(Path file) {
    try {
      return Classification.of(file).kind() == Classification.Kind.ENCRYPTED;
    } catch (IOException e) {
      throw new ShieldException(
          Reason.IO, Printable.of(file) + " cannot be read: " + IoErrors.cause(e), e);
    }
  }

  private static void createFolder(Path folder) {
    try {
      if (!Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
    } catch (IOException e) {
      throw new ShieldException(
          Reason.IO, Printable.of(folder) + " cannot be created: " + IoErrors.cause(e), e);
    }
  }

  private static Options options(BindingSettings settings) {
    RocksDB.loadLibrary();
    Map<String, String> forDatabase = settings.databaseOptions();
    Map<String, String> forFamily = settings.familyOptions();
    try (DBOptions database =
            forDatabase.isEmpty()
                ? new DBOptions()
                : parse(
                    BindingSettings.DATABASE_OPTION,
                    forDatabase,
                    DBOptions::getDBOptionsFromProps);
        ColumnFamilyOptions family =
            forFamily.isEmpty()
                ? new ColumnFamilyOptions()
                : parse(
                    BindingSettings.FAMILY_OPTION,
                    forFamily,
                    ColumnFamilyOptions::getColumnFamilyOptionsFromProps)) {
      return new Options(database, family).setCreateIfMissing(settings.creates());
    }
  }

  private static <T> T parse(
      String prefix, Map<String, String> options, Function<Properties, @Nullable T> parser) {
    Properties properties = new Properties();
    properties.putAll(options);
    T parsed = parser.apply(properties);
    if (parsed == null) {
      throw new ShieldException(
          Reason.SETTINGS,
          "RocksDB refuses a name or a value among %s%s; write them as in an OPTIONS file"
              .formatted(prefix, Printable.of(options.keySet())));
    }
    return parsed;
  }
}
