package org.shieldkv.rocksdb.internal.offload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * What RocksDB gives its {@code CompactionService}: a version of four bytes, and {@code
 * name=value;} fields with text in hexadecimal. Strings here have one character for each byte.
 */
record CompactionRequest(
    String text, String family, Set<Long> inputs, int outputLevel, long optionsNumber) {
  static final String VERSION = "\1\0\0\0";

  /** Throws {@link IllegalArgumentException} unless RocksDB would read the same from it. */
  static CompactionRequest parse(byte[] bytes) {
    String text = new String(bytes, ISO_8859_1);
    require(text.matches(VERSION + "[\\w=;:]*;"));
    Map<String, String> fields = CompactionResult.fieldsOf(text.substring(VERSION.length()));
    Set<Long> inputs = new TreeSet<>();
    for (String name : fields.getOrDefault("input_files", "").split(":", -1)) {
      inputs.add(tableNumber(fromHex(name)));
    }
    return new CompactionRequest(
        text,
        fromHex(fields.getOrDefault("cf_name", "")),
        inputs,
        Integer.parseInt(fields.getOrDefault("output_level", "")),
        Long.parseLong(fields.getOrDefault("options_file_number", "")));
  }

  static String fromHex(String digits) {
    return new String(HexFormat.of().parseHex(digits), ISO_8859_1);
  }

  static long tableNumber(String name) {
    if (!name.matches("\\d{6,18}\\.sst")) {
      throw new IllegalArgumentException("it names a file that is no table");
    }
    return Long.parseLong(name.substring(0, name.indexOf('.')));
  }

  static String tableName(long number) {
    return String.format(Locale.ROOT, "%06d.sst", number);
  }

  /** It may hold keys of records. */
  @Override
  public String toString() {
    return "Request";
  }

  static void require(boolean wellFormed) {
    if (!wellFormed) {
      throw new IllegalArgumentException("RocksDB's part of it is malformed");
    }
  }
}
