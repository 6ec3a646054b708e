package org.shieldkv.internal.settings;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.text.Printable;

/** The values behind a {@link ShieldSettings}, secrets included. Immutable. */
public final class SettingValues {
  public static final SettingValues NONE = new SettingValues(Map.of());

  static final Path WORKING_FOLDER = Path.of("");

  private static volatile @Nullable Function<ShieldSettings, SettingValues> accessor;

  private final Map<Setting<?>, Object> values;

  private SettingValues(Map<Setting<?>, Object> values) {
    this.values = values;
  }

  /** Called by {@link ShieldSettings}, which thereby needs no public way to reach its secrets. */
  public static void reachThrough(Function<ShieldSettings, SettingValues> function) {
    if (accessor != null) {
      throw new IllegalStateException("The accessor is set once");
    }
    accessor = function;
  }

  public static SettingValues of(ShieldSettings settings) {
    return Objects.requireNonNull(accessor).apply(settings);
  }

  @SuppressWarnings("unchecked") // with() pairs each setting with a value of its type.
  public <T> Optional<T> get(Setting<T> setting) {
    return Optional.ofNullable((T) values.get(setting));
  }

  public <T> SettingValues with(Setting<T> setting, T value) {
    Map<Setting<?>, Object> copy = new LinkedHashMap<>(values);
    copy.put(setting, Objects.requireNonNull(value, setting.name()));
    return new SettingValues(copy);
  }

  public <T> SettingValues withText(Setting<T> setting, String text) {
    return with(setting, setting.parse(text, WORKING_FOLDER));
  }

  public SettingValues without(Setting<?>... settings) {
    Map<Setting<?>, Object> copy = new LinkedHashMap<>(values);
    copy.keySet().removeAll(Set.of(settings));
    return new SettingValues(copy);
  }

  public Optional<Secret> passphrase() {
    return secret(Setting.PASSPHRASE, Setting.PASSPHRASE_FILE, Setting.PASSPHRASE_ENV);
  }

  public Optional<Secret> instanceKey() {
    return secret(Setting.KEY, Setting.KEY_FILE, Setting.KEY_ENV);
  }

  public Set<String> revoked() {
    return get(Setting.REVOKED).orElse(Set.of());
  }

  /** Refuses settings that contradict each other. Missing ones may still be added in code. */
  public void requireConsistent() {
    requireNotBoth(Setting.PASSPHRASE_FILE, Setting.PASSPHRASE_ENV);
    requireNotBoth(Setting.KEY_FILE, Setting.KEY_ENV);
    if (values.containsKey(Setting.KEYRING)
        && instanceKey().isPresent()
        && !values.containsKey(Setting.ISSUER)) {
      throw new ShieldException(
          Reason.SETTINGS,
          "Both a keyring and an instance key are set; set shield.key.source to keyring or key, to"
              + " say which one issues the keys of new files");
    }
  }

  @Override
  public String toString() {
    return values.entrySet().stream()
        .map(e -> e.getKey() + "=" + (e.getKey().isHidden() ? "(set)" : Printable.of(e.getValue())))
        .collect(joining(", "));
  }

  private void requireNotBoth(Setting<?> first, Setting<?> second) {
    if (values.containsKey(first) && values.containsKey(second)) {
      throw new ShieldException(
          Reason.SETTINGS, "Both " + first + " and " + second + " are set; remove one");
    }
  }

  private Optional<Secret> secret(Setting<Secret> inCode, Setting<Path> file, Setting<String> env) {
    return get(inCode)
        .or(() -> get(file).map(path -> Secret.inFile("the file that " + file + " names", path)))
        .or(() -> get(env).map(name -> Secret.inVariable(env, name)));
  }
}
