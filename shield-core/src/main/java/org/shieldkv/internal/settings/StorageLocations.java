package org.shieldkv.internal.settings;

import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.text.Text;

/**
 * The settings that say where files are. A location is {@code file:PATH} or {@code
 * SCHEME://[AUTHORITY]PATH}, where the path is absolute, or empty for the top folder.
 */
public final class StorageLocations {
  public static final String LOCAL = "file:";

  static final Syntax<String> LOCATION = StorageLocations::location;
  static final Syntax<List<String>> LOCATIONS = StorageLocations::locations;

  private static final int MAX_LISTED = 256;
  private static final Pattern URI =
      Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*):(?://([^/]*))?(/.*)?");

  /** A name, a host or a container at a host. There is no room for a password. */
  private static final Pattern AUTHORITY =
      Pattern.compile("([\\w.-]+@)?([\\w.-]+|\\[[\\p{XDigit}:.]+])(:\\d{1,5})?|");

  private StorageLocations() {}

  /** The root, and then each kind of file. */
  public static List<Setting<String>> settings() {
    return List.of(
        Setting.STORAGE,
        Setting.STORAGE_LOGS,
        Setting.STORAGE_MANIFEST,
        Setting.STORAGE_TABLES,
        Setting.STORAGE_BLOBS);
  }

  /** The value of one of {@link #settings}, for which a trusted volume may stand in. */
  public static Optional<String> locationOf(SettingValues values, Setting<String> setting) {
    return values
        .get(Setting.TRUSTED_DIR)
        .filter(folder -> List.of(Setting.STORAGE_LOGS, Setting.STORAGE_MANIFEST).contains(setting))
        .map(folder -> LOCAL + tidy(folder.normalize().toString()))
        .or(() -> values.get(setting));
  }

  /** Empty for a location with a scheme. */
  public static Optional<Path> localPathOf(String location) {
    return location.startsWith(LOCAL)
        ? Optional.of(Path.of(location.substring(LOCAL.length())))
        : Optional.empty();
  }

  /** For what reads a local folder by itself, and would miss files or take another database's. */
  public static void requireUnset(ShieldSettings settings, String user) {
    Optional<Setting<?>> set = firstSetIn(settings);
    if (set.isPresent()) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          "%s works only on a local folder that holds all of its files, and %s is set; see docs/reference/storage.md"
              .formatted(user, set.get()));
    }
  }

  private static String location(String text, Path folder) throws Syntax.Malformed {
    Matcher uri = URI.matcher(text);
    if (!uri.matches()) {
      return LOCAL + tidy(Syntax.PATH.parse(text, folder).normalize().toString());
    }
    String scheme = uri.group(1).toLowerCase(Locale.ROOT) + ":";
    String authority = Objects.requireNonNullElse(uri.group(2), "");
    String path = Objects.requireNonNullElse(uri.group(3), "");
    if ((uri.group(2) == null && (path.isEmpty() || !scheme.equals(LOCAL)))
        || !AUTHORITY.matcher(authority).matches()
        || (scheme.equals(LOCAL) && !authority.isEmpty())
        || path.chars().anyMatch(Character::isISOControl)
        || Stream.of(path.split("/", -1)).anyMatch(name -> name.matches("\\.\\.?"))) {
      throw new Syntax.Malformed("must be a local path, or a URI like hdfs://namenode:8020/data");
    }
    return scheme.equals(LOCAL) ? LOCAL + tidy(path) : scheme + "//" + authority + tidy(path);
  }

  /** Only commas separate them, since a path may have spaces. */
  private static List<String> locations(String text, Path folder) throws Syntax.Malformed {
    List<String> locations = new ArrayList<>();
    for (String item : text.replaceFirst(",$", "").split(",", -1)) {
      locations.add(location(Text.strip(item).toString(), folder));
    }
    if (locations.size() > MAX_LISTED) {
      throw new Syntax.Malformed("must list at most " + MAX_LISTED + " locations");
    }
    return List.copyOf(locations);
  }

  private static String tidy(String path) {
    return path.replaceAll("/+", "/").replaceFirst("/$", "");
  }

  /** For what must see every file, also on a host whose followers go without the logs. */
  public static ShieldSettings requiringLogs(ShieldSettings settings) {
    return SettingValues.of(settings).without(Setting.LOGS_REQUIRED).toSettings();
  }

  /** Whether a database's files may be elsewhere than its path says. */
  public static boolean areSetIn(ShieldSettings settings) {
    return firstSetIn(settings).isPresent();
  }

  private static Optional<Setting<?>> firstSetIn(ShieldSettings settings) {
    return Stream.<Setting<?>>concat(settings().stream(), Stream.of(Setting.TRUSTED_DIR))
        .filter(setting -> SettingValues.of(settings).get(setting).isPresent())
        .findFirst();
  }
}
