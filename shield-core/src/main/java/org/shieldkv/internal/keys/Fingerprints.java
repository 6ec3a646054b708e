package org.shieldkv.internal.keys;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.keys.KeyId;

/** The names by which keys are revoked: see {@link KeyId#fingerprint}. */
public final class Fingerprints {
  public static final int BYTES = 16;

  private static final Pattern FORM = Pattern.compile("[0-9a-fA-F]{" + 2 * BYTES + "}");

  private Fingerprints() {}

  public static boolean isValid(String text) {
    return FORM.matcher(text).matches();
  }

  /** Returns a fingerprint that a user typed, in lower case. */
  public static String parse(String text) {
    String digits = text.strip().toLowerCase(Locale.ROOT);
    if (!isValid(digits)) {
      throw new ShieldException(
          Reason.ARGUMENT, "A key fingerprint has 32 hexadecimal digits, as `shield status` shows");
    }
    return digits;
  }

  /** Refuses {@code id} if it is among the lower-case fingerprints that {@code list} holds. */
  public static void refuseRevoked(KeyId id, Set<String> revoked, Object list) {
    if (!revoked.isEmpty() && revoked.contains(id.fingerprint())) {
      throw new ShieldException(
          Reason.KEY,
          "Key %s is revoked in %s, so a file under it may be forged; restore the file from a backup"
              .formatted(id, list));
    }
  }
}
