package org.shieldkv.ycsb;

import java.nio.file.Path;
import java.util.Locale;
import java.util.Properties;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.internal.store.RemoteStore;
import org.shieldkv.internal.settings.CanonicalNames;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.ycsb.internal.store.Binding;
import org.shieldkv.ycsb.internal.store.BindingSettings;
import org.shieldkv.ycsb.internal.store.FailureLine;
import org.shieldkv.ycsb.internal.store.GuardedValues;
import org.shieldkv.ycsb.internal.store.RecordStore;
import site.ycsb.DB;
import site.ycsb.DBException;

/**
 * The YCSB binding for a guarded store. {@code docs/reference/ycsb.md} lists its properties. Each
 * thread has a connection of its own.
 */
public final class GuardedClient extends Binding {
  private static final String CONFIG = "guarded.config";
  private static final String LABEL = "guarded.label";
  private static final String SYNC = "guarded.sync";

  private @Nullable RemoteStore connection;
  private @Nullable RecordStore records;

  public GuardedClient() {}

  @Override
  public void init() throws DBException {
    Properties properties = getProperties();
    for (String name : properties.stringPropertyNames()) {
      if (name.toLowerCase(Locale.ROOT).startsWith("guarded.")
          && !Set.of(CONFIG, LABEL, SYNC).contains(name)) {
        throw new DBException(
            "Unknown property %s; the binding takes %s, %s and %s"
                .formatted(Printable.of(name), CONFIG, LABEL, SYNC));
      }
    }
    try {
      String label = CanonicalNames.label(properties.getProperty(LABEL, "ycsb"));
      boolean synced =
          BindingSettings.flag(SYNC, properties.getProperty(SYNC, "false").strip(), false);
      String file = properties.getProperty(CONFIG);
      connection =
          new RemoteStore(
              file == null
                  ? ShieldSettings.of(properties)
                  : ShieldSettings.load(Path.of(file.strip())));
      records =
          new RecordStore(
              new GuardedValues(connection, key -> label, synced),
              FailureLine.firstToStandardError());
    } catch (ShieldException e) {
      throw new DBException(e.getMessage(), e);
    }
  }

  @Override
  public void cleanup() {
    records = null;
    if (connection != null) {
      connection.close();
    }
  }

  @Override
  protected @Nullable DB store() {
    return records;
  }
}
