package org.shieldkv.internal.settings;

import java.io.IOException;
import java.io.StringReader;
import java.nio.CharBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.internal.text.SmallFiles;
import org.shieldkv.internal.text.Text;

/** Turns properties, or a file of them, into values. No error repeats a value or a line. */
public final class SettingsParser {
  static final int MAX_FILE_BYTES = 1 << 20;

  private static final Pattern TRAILING_COMMENT = Pattern.compile("\\h#");
  private static final Pattern QUOTED = Pattern.compile("[\"'\u201c\u2018].*[\"'\u201d\u2019]");

  private final Path folder;
  private SettingValues values = SettingValues.NONE;
  private final Map<Setting<?>, String> texts = new LinkedHashMap<>();
  private boolean sawOwnName;
  private boolean sawOtherName;

  private SettingsParser(Path folder) {
    this.folder = folder;
  }

  public static SettingValues parse(Properties properties) {
    SettingsParser parser = new SettingsParser(SettingValues.WORKING_FOLDER);
    for (Object key : keys(properties)) {
      if (key instanceof String name && SettingNames.hasPrefix(SettingNames.canonical(name))) {
        Setting<?> setting = SettingNames.find(SettingNames.canonical(name), true);
        // getProperty would pass over a value of another type, and the setting would be lost.
        if (!(properties.getOrDefault(name, properties.getProperty(name)) instanceof String text)) {
          throw refusal(setting + " must be given as a String");
        }
        parser.set(setting, text);
      }
    }
    return parser.values;
  }

  public static SettingValues parse(Path file) {
    return read(file).values;
  }

  /** Each setting of a file that parses, with its value as it was written. */
  public static Map<Setting<?>, String> texts(Path file) {
    return read(file).texts;
  }

  private static SettingsParser read(Path file) {
    String where = "Settings file " + Printable.of(file);
    List<String> lines = readLines(file, where);
    SettingsParser parser =
        new SettingsParser(Objects.requireNonNull(file.toAbsolutePath().getParent()));
    for (int next = 0; next < lines.size(); ) {
      int number = next + 1;
      String line = Text.strip(lines.get(next++)).toString();
      if (line.isEmpty() || line.startsWith("#") || line.startsWith("!")) {
        continue;
      }
      StringBuilder entry = new StringBuilder(line);
      while (continues(line) && next < lines.size()) {
        line = Text.strip(lines.get(next++)).toString();
        entry.append('\n').append(line);
      }
      try {
        parser.parseEntry(entry.toString());
      } catch (ShieldException e) {
        throw refusal(where + ", line " + number + ": " + e.getMessage());
      }
    }
    if (parser.sawOtherName && !parser.sawOwnName) {
      throw refusal(
          where + " holds no shield.* setting; expected lines like shield.keyring=/path/to/file");
    }
    return parser;
  }

  private static Set<Object> keys(Properties properties) {
    Set<Object> keys = new HashSet<>(properties.keySet());
    try {
      keys.addAll(Collections.list(properties.propertyNames()));
    } catch (ClassCastException someKeyIsNotAString) {
      keys.addAll(properties.stringPropertyNames());
    }
    return keys;
  }

  private static List<String> readLines(Path file, String where) {
    byte[] bytes;
    try {
      bytes = SmallFiles.read(file, MAX_FILE_BYTES);
    } catch (IOException e) {
      throw refusal(where + " cannot be read: " + IoErrors.cause(e));
    }
    char[] text = Text.decode(bytes);
    Arrays.fill(bytes, (byte) 0);
    if (text == null) {
      throw refusal(where + " " + Text.NOT_TEXT + "; check the path, or save it as UTF-8");
    }
    return CharBuffer.wrap(text).toString().lines().toList();
  }

  private static boolean continues(String line) {
    int start = line.length();
    while (start > 0 && line.charAt(start - 1) == '\\') {
      start--;
    }
    return (line.length() - start) % 2 == 1;
  }

  private void parseEntry(String entry) {
    Properties parsed = new Properties();
    try {
      parsed.load(new StringReader(entry));
    } catch (IOException | IllegalArgumentException e) {
      throw refusal("A \\u is not followed by four hexadecimal digits; write a backslash as \\\\");
    }
    for (String key : parsed.stringPropertyNames()) {
      String name = SettingNames.canonical(key);
      String text = parsed.getProperty(key, "");
      // A line without "name=value" in it may be a passphrase.
      boolean quotable = !text.isEmpty() && entry.contains("=");
      if (!SettingNames.hasPrefix(name)) {
        SettingNames.refuseNearMiss(name, quotable);
        sawOtherName = true;
        continue;
      }
      Setting<?> setting = SettingNames.find(name, quotable);
      // In properties these become part of the value, and a store name is bound into every key.
      if (TRAILING_COMMENT.matcher(entry).find()) {
        throw refusal(setting + " is followed by #; give a comment its own line, or write \\#");
      }
      if (QUOTED.matcher(text).matches()) {
        throw refusal(setting + " is in quotes; remove them");
      }
      set(setting, text);
      sawOwnName = true;
    }
  }

  private <T> void set(Setting<T> setting, String text) {
    T value = setting.parse(text, folder);
    if (!values.get(setting).orElse(value).equals(value)) {
      throw refusal(setting + " is given twice with different values; keep one");
    }
    values = values.with(setting, value);
    texts.put(setting, Text.strip(text).toString());
  }

  private static ShieldException refusal(String message) {
    return new ShieldException(Reason.SETTINGS, message);
  }
}
