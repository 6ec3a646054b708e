package org.shieldkv.internal.settings;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.SmallFiles;
import org.shieldkv.internal.text.Text;

/** Reads environment variables as the bytes that they were set to, whatever the locale. */
final class Environment {
  private static final int MAX_BYTES = 8 << 20;

  private Environment() {}

  static byte[] read(String name, String origin) {
    String value = System.getenv(name);
    if (value == null) {
      throw new ShieldException(
          Reason.SETTINGS,
          "Cannot read " + origin + ": it is not set. The setting takes a name, not the secret");
    }
    if (Text.isAscii(value)) {
      return value.getBytes(US_ASCII);
    }
    // Under a POSIX locale the JDK turns every other byte into U+FFFD, so that different
    // passphrases would become one.
    byte[] raw = fromKernel(name);
    if (raw != null) {
      return raw;
    }
    if (value.indexOf(0xFFFD) < 0
        && Charset.defaultCharset().equals(UTF_8)
        && UTF_8.name().equals(System.getProperty("sun.jnu.encoding"))) {
      return value.getBytes(UTF_8);
    }
    throw new ShieldException(
        Reason.SETTINGS,
        "Cannot decode "
            + origin
            + " in this locale; start Java with LC_ALL=C.UTF-8, or use a file");
  }

  private static byte @Nullable [] fromKernel(String name) {
    byte[] all;
    try {
      all = SmallFiles.read(Path.of("/proc/self/environ"), MAX_BYTES);
    } catch (IOException e) {
      return null;
    }
    try {
      byte[] prefix = (name + "=").getBytes(US_ASCII);
      int start = 0;
      for (int end = 0; end < all.length; end++) {
        if (all[end] == 0) {
          int value = start + prefix.length;
          if (value <= end && Arrays.equals(all, start, value, prefix, 0, prefix.length)) {
            return Arrays.copyOfRange(all, value, end);
          }
          start = end + 1;
        }
      }
      return null;
    } finally {
      Arrays.fill(all, (byte) 0);
    }
  }
}
