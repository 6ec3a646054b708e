package org.shieldkv.enclave.internal;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.internal.tls.Credentials;
import org.shieldkv.internal.settings.AnchorLocation;
import org.shieldkv.internal.settings.RoleName;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.internal.settings.SettingsParser;
import org.shieldkv.internal.settings.StorageLocations;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.server.internal.store.SealedConfig;

/**
 * A server's settings as they are inside an image, and what of the host they need. Trust roots are
 * copied in, and so measured. A path that would lead to anything else of the host is refused.
 */
final class ImageSettings {
  /** Where the image's folder is inside the enclave. */
  static final String ROOT = "/shield-enclave";

  private static final List<Setting<Path>> MEASURED =
      List.of(
          Setting.TLS_CA,
          Setting.TLS_CRL,
          Setting.TLS_CERTIFICATE,
          Setting.POLICY_SIGNERS,
          Setting.RANGER_CA,
          Setting.RANGER_AUDIT);

  private static final List<String> HADOOP_FILES =
      List.of("core-site.xml", "hdfs-site.xml", "hbase-site.xml");

  /** The files to copy into {@code conf}, by their names there. */
  final SortedMap<String, Path> copies = new TreeMap<>();

  /** Those of the host, which have the same paths inside. */
  final SortedSet<Path> folders = new TreeSet<>();

  final SortedSet<Path> files = new TreeSet<>();
  final SettingValues values;

  private final Properties inside = new Properties();

  ImageSettings(Path file, boolean sgx) {
    ShieldSettings settings = ShieldSettings.load(file);
    values = SettingValues.of(settings);
    if (!values.roles().equals(Set.of(RoleName.STORE))) {
      throw new ShieldException(
          Reason.SETTINGS, "An enclave runs the store role; set shield.server.roles=store");
    }
    if (sgx) {
      SgxRules.check(settings);
    }
    values.require(Setting.SERVER_DIR, "The store role");
    // It refuses what the server would.
    SealedConfig.of(settings);
    SettingsParser.texts(file)
        .forEach((setting, text) -> inside.setProperty(setting.name(), translate(setting, text)));
    // Gramine has no shared writable mappings.
    inside.setProperty(Setting.MAPS_WAL.name(), "write");
    if (values.get(Setting.RANGER_KEYTAB).or(() -> values.get(Setting.HADOOP_KEYTAB)).isPresent()) {
      copies.put(
          "krb5.conf", Path.of(System.getProperty("java.security.krb5.conf", "/etc/krb5.conf")));
    }
    values.get(Setting.TLS_CA).ifPresent(this::followRevocations);
    files.removeIf(path -> folders.stream().anyMatch(path::startsWith));
    // The host's paths are mounted under their own names, and would hide what is there inside.
    for (String mount : List.of(ROOT, "/dev/attestation", "/etc/hosts", "/etc/passwd")) {
      requireApartFrom("The enclave's own", Path.of(mount));
    }
    for (String mount : List.of("/lib", "/scratch")) {
      requireNoneAround("The enclave's own", Path.of(mount));
    }
  }

  /** Refuses what the enclave relies on, if it holds or lies in a path that is open to the host. */
  void requireApartFrom(String what, Path trusted) {
    refuseAny(what, trusted, open -> Overlaps.between(trusted, open));
  }

  /** Like {@link #requireApartFrom}, for a folder that may hold other things too. */
  void requireNoneAround(String what, Path trusted) {
    refuseAny(what, trusted, open -> Overlaps.isWithin(trusted, open));
  }

  /** In order and without a date, so that the same settings give the same measurement. */
  String toText() throws IOException {
    StringWriter text = new StringWriter();
    inside.store(text, null);
    return text.toString()
        .lines()
        .filter(line -> !line.startsWith("#"))
        .sorted()
        .collect(joining("\n", "", "\n"));
  }

  /**
   * The list is measured as it is now, and the host's file can add to that, but take nothing back.
   */
  private void followRevocations(Path authorities) {
    Path list = Credentials.revocationsBeside(authorities);
    if (Files.exists(list)) {
      copies.put(Credentials.revocationsBeside(Path.of(Setting.TLS_CA.name())).toString(), list);
      if (values.get(Setting.TLS_CRL).isEmpty()) {
        inside.setProperty(Setting.TLS_CRL.name(), add(files, list));
      }
    }
  }

  private String translate(Setting<?> setting, String text) {
    Object value = values.get(setting).orElseThrow();
    if (value instanceof AnchorLocation.InFolder anchor) {
      return "file://" + add(folders, anchor.folder());
    }
    if (value instanceof AnchorLocation.UnderTpm
        || setting.name().matches("shield\\.(storage|compaction|kms).*|.*\\.env")
        || (setting.name().startsWith("shield.hadoop.") && values.get(Setting.INDEX).isEmpty())) {
      throw unusable(setting);
    }
    if (setting.equals(Setting.VALUES)) {
      return StorageLocations.localPathOf(value.toString())
          .map(folder -> add(folders, folder))
          .orElse(text);
    }
    if (!(value instanceof Path path)) {
      return text;
    }
    if (MEASURED.contains(setting)) {
      copies.put(setting.name(), path);
      return ROOT + "/conf/" + setting.name();
    }
    if (setting.equals(Setting.HADOOP_CONF)) {
      HADOOP_FILES.stream()
          .filter(name -> Files.exists(path.resolve(name)))
          .forEach(name -> copies.put(name, path.resolve(name)));
      return ROOT + "/conf";
    }
    if (Set.of(Setting.SERVER_DIR, Setting.SEALED).contains(setting)
        || (setting.equals(Setting.TRUSTED_DIR) && values.get(Setting.INDEX).isPresent())) {
      return add(folders, path);
    }
    if (Setting.SEALED_SECRETS.contains(setting)
        || Set.of(
                Setting.KEY_FILE,
                Setting.POLICY_FILE,
                Setting.AUDIT_FILE,
                Setting.HADOOP_KEYTAB,
                Setting.ANCHOR_PASSWORD_FILE)
            .contains(setting)) {
      return add(files, path);
    }
    throw unusable(setting);
  }

  private void refuseAny(String what, Path trusted, Predicate<Path> overlaps) {
    Path open =
        Stream.concat(folders.stream(), files.stream()).filter(overlaps).findFirst().orElse(null);
    if (open != null) {
      throw new ShieldException(
          Reason.SETTINGS,
          "%s %s overlaps %s, which the settings leave open to the host; move one of them"
              .formatted(what, Printable.of(trusted), Printable.of(open)));
    }
  }

  private static String add(Set<Path> paths, Path path) {
    paths.add(path.normalize());
    return path.normalize().toString();
  }

  private static ShieldException unusable(Setting<?> setting) {
    return new ShieldException(
        Reason.SETTINGS, setting + " cannot be used under Gramine; remove it");
  }
}
