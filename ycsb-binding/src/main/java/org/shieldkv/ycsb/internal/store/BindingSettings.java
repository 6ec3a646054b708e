package org.shieldkv.ycsb.internal.store;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.internal.text.Text;
import site.ycsb.Client;

/**
 * The binding's properties, checked.
 *
 * @param shield empty only if {@link #ENCRYPT} is {@code false}
 * @param creates whether a missing database is created, as it is for every phase but the run
 */
public record BindingSettings(
    Path folder,
    Optional<ShieldSettings> shield,
    boolean sync,
    boolean creates,
    Map<String, String> databaseOptions,
    Map<String, String> familyOptions) {
  public static final String DIR = "rocksdb.dir";
  public static final String ENCRYPT = "rocksdb.encrypt";
  public static final String CONFIG = "rocksdb.config";
  static final String SYNC = "rocksdb.sync";
  static final String DATABASE_OPTION = "rocksdb.db.";
  static final String FAMILY_OPTION = "rocksdb.cf.";

  /** What the stock client makes of a byte order mark at the start of a workload file. */
  private static final String MARK_AS_LATIN_1 = "\u00ef\u00bb\u00bf";

  /** Fails with {@link Reason#SETTINGS}. It opens no key source and no database. */
  public static BindingSettings of(Properties properties) {
    Map<String, String> own = new TreeMap<>();
    for (String key : properties.stringPropertyNames()) {
      String name = key.replace(MARK_AS_LATIN_1, "");
      if (hasPrefix(name, "rocksdb.")) {
        own.put(name, Text.strip(properties.getProperty(key, "")).toString());
      }
    }
    Path folder = path(DIR, own.remove(DIR));
    boolean encrypt = flag(ENCRYPT, own.remove(ENCRYPT), true);
    boolean sync = flag(SYNC, own.remove(SYNC), false);
    String config = own.remove(CONFIG);
    Map<String, String> databaseOptions = removeUnder(DATABASE_OPTION, own);
    Map<String, String> familyOptions = removeUnder(FAMILY_OPTION, own);
    if (!own.isEmpty()) {
      throw refusal(
          "Unknown property %s; the binding takes %s, %s, %s, %s, %sNAME and %sNAME"
              .formatted(
                  Printable.of(own.keySet().iterator().next()),
                  DIR,
                  ENCRYPT,
                  CONFIG,
                  SYNC,
                  DATABASE_OPTION,
                  FAMILY_OPTION));
    }
    if (config != null && hasShieldProperties(properties)) {
      throw refusal("Both a settings file and shield.* properties are given; keep one of them");
    }
    if (encrypt && config == null && !hasShieldProperties(properties)) {
      throw refusal(
          "No key is set; give %s=FILE or shield.* properties, or %s=false to run unencrypted"
              .formatted(CONFIG, ENCRYPT));
    }
    // Checked even when unused, so that a file means the same on both sides of the switch.
    ShieldSettings shield =
        config == null ? ShieldSettings.of(properties) : ShieldSettings.load(path(CONFIG, config));
    boolean runs = Boolean.parseBoolean(properties.getProperty(Client.DO_TRANSACTIONS_PROPERTY));
    return new BindingSettings(
        folder,
        encrypt ? Optional.of(shield) : Optional.empty(),
        sync,
        !runs,
        databaseOptions,
        familyOptions);
  }

  /** Whether SHIELD's settings are given, in either way. */
  public static boolean namesSettings(Properties properties) {
    return properties.containsKey(CONFIG) || hasShieldProperties(properties);
  }

  /** Parses {@code true} or {@code false}. YCSB itself takes every typing error for false. */
  public static boolean flag(String name, @Nullable String text, boolean unset) {
    if (text == null) {
      return unset;
    }
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true" -> true;
      case "false" -> false;
      default -> throw refusal(name + " must be true or false");
    };
  }

  private static boolean hasShieldProperties(Properties properties) {
    return properties.stringPropertyNames().stream().anyMatch(name -> hasPrefix(name, "shield."));
  }

  private static boolean hasPrefix(String name, String prefix) {
    return name.replace(MARK_AS_LATIN_1, "").toLowerCase(Locale.ROOT).startsWith(prefix);
  }

  private static Path path(String name, @Nullable String text) {
    if (text == null || text.isEmpty()) {
      throw refusal(name + " is not set; give it a path");
    }
    try {
      return Path.of(text).toAbsolutePath();
    } catch (InvalidPathException e) {
      throw refusal(name + " is not a path in this locale; start Java with LC_ALL=C.UTF-8");
    }
  }

  private static Map<String, String> removeUnder(String prefix, Map<String, String> properties) {
    Map<String, String> found = new TreeMap<>();
    for (String name : List.copyOf(properties.keySet())) {
      if (name.startsWith(prefix)) {
        found.put(name.substring(prefix.length()), properties.remove(name));
      }
    }
    return found;
  }

  private static ShieldException refusal(String message) {
    return new ShieldException(Reason.SETTINGS, message);
  }
}
