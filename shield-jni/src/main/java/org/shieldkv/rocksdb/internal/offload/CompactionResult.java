package org.shieldkv.rocksdb.internal.offload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.shieldkv.rocksdb.internal.offload.CompactionRequest.require;

import java.nio.BufferUnderflowException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a worker sends back. RocksDB renames whichever files it names, and stops the database if
 * that fails, so the primary looks first.
 *
 * @param text RocksDB's own result, in the form of a {@link CompactionRequest} with nested fields
 * @param tableBytes the size of each output, by name
 */
record CompactionResult(String text, Map<String, Long> tableBytes) {
  private static final String MAGIC = "SHIELD-RESULT";
  private static final int KEY_TRAILER_BYTES = 8;

  static byte[] seal(String job, byte[] ofRocksDb) {
    return new Envelope.Writer(MAGIC).add(job).add(ofRocksDb).finish();
  }

  static CompactionResult open(String job, byte[] bytes) {
    try {
      Envelope.Reader in = new Envelope.Reader(MAGIC, bytes);
      if (!in.text().equals(job)) {
        throw new IllegalArgumentException("it is that of another job");
      }
      return parse(new String(in.bytes(), ISO_8859_1));
    } catch (IllegalArgumentException | BufferUnderflowException e) {
      throw Envelope.malformed("The compaction's result", e);
    }
  }

  /** It accepts only what RocksDB writes, so that RocksDB cannot read anything else from it. */
  private static CompactionResult parse(String text) {
    require(text.matches(CompactionRequest.VERSION + "[\\w=;:{}.-]*;"));
    Map<String, String> fields = fieldsOf(text.substring(CompactionRequest.VERSION.length()));
    require("0".equals(fieldsOf(inside(fields.get("status"))).get("code")));
    Map<String, Long> tableBytes = new LinkedHashMap<>();
    String outputs = fields.getOrDefault("output_files", "");
    for (String output : outputs.isEmpty() ? List.<String>of() : split(inside(outputs), ':')) {
      Map<String, String> table = fieldsOf(inside(inside(output)));
      String name = CompactionRequest.fromHex(table.getOrDefault("file_name", ""));
      CompactionRequest.tableNumber(name);
      // RocksDB would crash on a key without its trailer, and on a level that the job has not.
      require(hasTrailer(table.getOrDefault("smallest_internal_key", "")));
      require(hasTrailer(table.getOrDefault("largest_internal_key", "")));
      require("false".equals(table.get("is_proximal_level_output")));
      require(tableBytes.put(name, Long.parseLong(table.getOrDefault("file_size", ""))) == null);
    }
    return new CompactionResult(text, tableBytes);
  }

  private static boolean hasTrailer(String hexKey) {
    return CompactionRequest.fromHex(hexKey).length() >= KEY_TRAILER_BYTES;
  }

  static Map<String, String> fieldsOf(String text) {
    require(text.endsWith(";"));
    Map<String, String> fields = new HashMap<>();
    for (String field : split(text.substring(0, text.length() - 1), ';')) {
      String[] parts = field.split("=", 2);
      require(field.matches("\\w+=([\\w:.-]*|\\{.*})") && fields.put(parts[0], parts[1]) == null);
    }
    return fields;
  }

  /**
   * At the separators that are outside all braces. A part that starts with one ends with its pair.
   */
  private static List<String> split(String text, char separator) {
    List<String> parts = new ArrayList<>();
    int depth = 0;
    int start = 0;
    for (int at = 0; at < text.length(); at++) {
      char next = text.charAt(at);
      depth += next == '{' ? 1 : next == '}' ? -1 : 0;
      require(
          depth >= 0
              && (next != '}'
                  || depth > 0
                  || at + 1 == text.length()
                  || text.charAt(at + 1) == separator));
      if (next == separator && depth == 0) {
        parts.add(text.substring(start, at));
        start = at + 1;
      }
    }
    require(depth == 0);
    parts.add(text.substring(start));
    return parts;
  }

  private static String inside(@Nullable String braced) {
    String text = Objects.requireNonNullElse(braced, "");
    require(text.startsWith("{") && text.endsWith("}"));
    return text.substring(1, text.length() - 1);
  }

  /** For RocksDB, which takes the last of two fields with one name. */
  byte[] withOutputPath(byte[] path) {
    return (text + "output_path=" + HexFormat.of().withUpperCase().formatHex(path) + ";")
        .getBytes(ISO_8859_1);
  }

  /** It holds keys of records. */
  @Override
  public String toString() {
    return tableBytes.toString();
  }
}
