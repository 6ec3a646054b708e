package org.shieldkv.internal.keyring;

import java.util.Arrays;
import org.shieldkv.internal.crypto.Sha256;

/**
 * Ends a keyring and each file of the key cache, and tells damage from a wrong passphrase. Every
 * later format keeps a two-byte version first and the checksum last.
 */
public final class Checksum {
  public static final int BYTES = 8;

  private Checksum() {}

  /** Fills the last bytes of {@code file}, and returns it. */
  public static byte[] putInto(byte[] file) {
    int checked = file.length - BYTES;
    System.arraycopy(Sha256.digest(file, checked), 0, file, checked, BYTES);
    return file;
  }

  public static boolean holds(byte[] file) {
    int checked = file.length - BYTES;
    return checked >= Short.BYTES
        && Arrays.equals(Sha256.digest(file, checked), 0, BYTES, file, checked, file.length);
  }
}
