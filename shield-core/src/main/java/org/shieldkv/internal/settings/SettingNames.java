package org.shieldkv.internal.settings;

import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.EditDistance;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.internal.text.Text;

/** Finds the setting that a name means, or was meant to mean. */
public final class SettingNames {
  private static final String PREFIX = "shield.";
  private static final Set<String> INLINE_PASSPHRASES =
      Set.of("shield.passphrase", "shield.password");
  private static final String INLINE_KEY = "shield.key";

  /** What {@code Properties.load(InputStream)} makes of a UTF-8 byte order mark. */
  private static final String MARK_AS_LATIN_1 = "\u00ef\u00bb\u00bf";

  private SettingNames() {}

  public static String canonical(String name) {
    String unmarked = name.startsWith(MARK_AS_LATIN_1) ? name.substring(3) : name;
    return Text.strip(unmarked).toString().toLowerCase(Locale.ROOT);
  }

  public static boolean hasPrefix(String canonical) {
    return canonical.startsWith(PREFIX);
  }

  /** Returns the setting of that name. The error repeats the name only if it is quotable. */
  static Setting<?> find(String canonical, boolean quotable) {
    for (Setting<?> setting : Setting.table()) {
      if (setting.name().equals(canonical)) {
        return setting;
      }
    }
    refuseInlineSecret(canonical);
    throw unknown(canonical, quotable, nearest(canonical));
  }

  /** Refuses a name without the prefix that is too close to a setting to be another program's. */
  static void refuseNearMiss(String canonical, boolean quotable) {
    String dotted = canonical.replace('_', '.').replace('-', '.');
    refuseInlineSecret(dotted);
    refuseInlineSecret(PREFIX + dotted);
    Optional<Setting<?>> meant = within(2, dotted).or(() -> within(1, PREFIX + dotted));
    if (meant.isPresent()) {
      throw unknown(canonical, quotable, meant.get());
    }
  }

  private static void refuseInlineSecret(String name) {
    boolean passphrase = INLINE_PASSPHRASES.contains(name);
    if (passphrase || name.equals(INLINE_KEY)) {
      String kind = passphrase ? "passphrase" : "key";
      throw new ShieldException(
          Reason.SETTINGS,
          ("A %1$s does not belong in settings, which get logged and copied; name a file with"
                  + " shield.%1$s.file or an environment variable with shield.%1$s.env")
              .formatted(kind));
    }
  }

  private static ShieldException unknown(String name, boolean quotable, Setting<?> meant) {
    String quoted = quotable ? " " + Printable.of(name) : "";
    return new ShieldException(
        Reason.SETTINGS, "Unknown setting" + quoted + "; did you mean " + meant + "?");
  }

  private static Optional<Setting<?>> within(int edits, String name) {
    Setting<?> nearest = nearest(name);
    return EditDistance.between(name, nearest.name()) <= edits
        ? Optional.of(nearest)
        : Optional.empty();
  }

  private static Setting<?> nearest(String name) {
    return Setting.table().stream()
        .min(Comparator.comparingInt(setting -> EditDistance.between(name, setting.name())))
        .orElseThrow();
  }
}
