package org.shieldkv.internal.text;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Reads whole files of a bounded size. */
public final class SmallFiles {
  private static final int FIRST_BUFFER_BYTES = 4096;

  private SmallFiles() {}

  /** Reads to the end without asking for the size, so that pipes work. Wipes its buffers. */
  public static byte[] read(Path file, int maxBytes) throws IOException {
    byte[] buffer = new byte[Math.min(FIRST_BUFFER_BYTES, maxBytes + 1)];
    try (InputStream in = Files.newInputStream(file)) {
      int length = in.readNBytes(buffer, 0, buffer.length);
      while (length == buffer.length) {
        if (length > maxBytes) {
          throw new IOException("it is larger than the limit of " + maxBytes + " bytes");
        }
        byte[] larger = Arrays.copyOf(buffer, Math.min(2 * length, maxBytes + 1));
        Arrays.fill(buffer, (byte) 0);
        buffer = larger;
        length += in.readNBytes(buffer, length, buffer.length - length);
      }
      return Arrays.copyOf(buffer, length);
    } finally {
      Arrays.fill(buffer, (byte) 0);
    }
  }
}
