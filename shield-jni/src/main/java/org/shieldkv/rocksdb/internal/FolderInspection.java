package org.shieldkv.rocksdb.internal;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.shieldkv.ShieldException;
import org.shieldkv.internal.format.Token;
import org.shieldkv.rocksdb.internal.storage.FilePin;

/**
 * What an open would find in a folder; see {@code integrity/operations.h}.
 *
 * @param manifest its number, or 0 if there is no database
 * @param epoch this and the next three are of the anchor's record, if there is one
 * @param hasPins false for a folder that is older than format 2
 * @param pins by base name
 * @param needed the names of the files that an open reads records from
 * @param problems by path, the files that do not match their pins
 */
public record FolderInspection(
    long manifest,
    long epoch,
    boolean isClosed,
    long logs,
    long logBytes,
    long pinnedTables,
    boolean hasPins,
    Map<String, FilePin> pins,
    Set<String> needed,
    Map<String, ShieldException> problems) {
  /** Reads what {@code jni/native_folder.cc} has written. */
  static FolderInspection decode(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
    FolderInspection inspection =
        new FolderInspection(
            in.getLong(),
            in.getLong(),
            in.get() != 0,
            in.getLong(),
            in.getLong(),
            in.getLong(),
            in.get() != 0,
            new HashMap<>(),
            new HashSet<>(),
            new LinkedHashMap<>());
    for (long count = in.getLong(); count > 0; count--) {
      inspection.pins.put(
          text(in), new FilePin(Token.read(in), in.get() != 0, in.getLong(), in.get() != 0));
    }
    for (long count = in.getLong(); count > 0; count--) {
      inspection.needed.add(text(in));
    }
    while (in.hasRemaining()) {
      inspection.problems.put(text(in), NativeErrors.exceptionOf(text(in)));
    }
    return inspection;
  }

  public String manifestName() {
    return String.format(Locale.ROOT, "MANIFEST-%06d", manifest);
  }

  /** Throws the first problem. */
  public FolderInspection requireWhole() {
    if (!problems.isEmpty()) {
      throw problems.values().iterator().next();
    }
    return this;
  }

  private static String text(ByteBuffer in) {
    byte[] text = new byte[in.getInt()];
    in.get(text);
    return new String(text, UTF_8);
  }
}
