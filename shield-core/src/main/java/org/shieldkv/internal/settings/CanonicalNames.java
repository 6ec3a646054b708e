package org.shieldkv.internal.settings;

import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Text;

/**
 * Brings the names of hosts, stores, labels and anchor records to the one form in which they are
 * compared.
 */
public final class CanonicalNames {
  private static final int MAX_HOST_BYTES = 253;

  private CanonicalNames() {}

  /** As in DNS, letter case does not count. */
  public static String host(String text) {
    try {
      return parseHost(text);
    } catch (Syntax.Malformed e) {
      throw new ShieldException(Reason.ARGUMENT, "A host's name " + e.getMessage());
    }
  }

  public static String store(String text) {
    return name("A store's name ", text);
  }

  /** The name of a database's anchor record, which has the form of a store's. */
  public static String anchor(String text) {
    return name("An anchor name ", text);
  }

  public static String label(String text) {
    String label = name("A label ", text);
    if (label.chars().anyMatch(c -> "*?{}\\".indexOf(c) >= 0)) {
      throw new ShieldException(
          Reason.ARGUMENT,
          "A label cannot have *, ?, braces or a backslash, which mean something in a policy");
    }
    return label;
  }

  private static String name(String subject, String text) {
    try {
      return Syntax.STORE.parse(Text.strip(text).toString(), SettingValues.WORKING_FOLDER);
    } catch (Syntax.Malformed e) {
      throw new ShieldException(Reason.ARGUMENT, subject + e.getMessage());
    }
  }

  /** The form in which hosts, and Ranger's users, groups and roles, are compared. */
  public static String folded(String text) {
    StringBuilder name = new StringBuilder();
    // Only ASCII is folded: Unicode would make a K of the Kelvin sign, and two names of one.
    for (char c : Text.strip(text).toString().toCharArray()) {
      name.append(c < 0x80 ? Character.toLowerCase(c) : c);
    }
    return name.toString();
  }

  static String parseHost(String text) throws Syntax.Malformed {
    String name = folded(text);
    byte[] bytes = Text.encode(name);
    if (bytes == null
        || bytes.length == 0
        || bytes.length > MAX_HOST_BYTES
        || name.chars().anyMatch(c -> Character.isISOControl(c) || c == 0xFFFD)) {
      throw new Syntax.Malformed(
          "must have 1 to " + MAX_HOST_BYTES + " bytes of UTF-8, without control characters");
    }
    return name;
  }
}
