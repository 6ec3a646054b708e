package org.shieldkv.rocksdb.internal.folder;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.shieldkv.rocksdb.internal.storage.ContentOpener;
import org.shieldkv.rocksdb.internal.storage.FileErrors;

/**
 * The text of a database's newest {@code OPTIONS} file. RocksDB's own loader will not do for
 * inspection: it drops, in silence, every merge operator or filter that it cannot build.
 */
public final class SavedOptions {
  private static final int MAX_BYTES = 256 << 20;
  private static final int ATTEMPTS = 5;
  private static final String DATABASE = "[DBOptions]";

  private final Path file;
  private final Map<String, Map<String, String>> sections;

  private SavedOptions(Path file, String text) {
    this.file = file;
    this.sections = parse(text, SavedOptions::unescape);
  }

  /** The sorted options under each heading. Headings and values pass through {@code decode}. */
  public static Map<String, Map<String, String>> parse(String text, UnaryOperator<String> decode) {
    Map<String, Map<String, String>> sections = new HashMap<>();
    Map<String, String> section = new TreeMap<>();
    for (String line : text.lines().map(String::strip).toList()) {
      int equals = line.indexOf('=');
      if (line.startsWith("[")) {
        section = new TreeMap<>();
        sections.put(decode.apply(line), section);
      } else if (equals > 0) {
        section.put(line.substring(0, equals), decode.apply(line.substring(equals + 1)));
      }
    }
    return sections;
  }

  /** Empty if the database has no such file. */
  public static Optional<SavedOptions> of(Path database, ContentOpener contents)
      throws IOException {
    for (int attempt = 1; ; attempt++) {
      List<DatabaseFile> files =
          Listing.of(contents.volumes(), List.of(database)).members(FileKind.OPTIONS);
      if (files.isEmpty()) {
        return Optional.empty();
      }
      Path newest = files.get(files.size() - 1).path();
      try {
        return Optional.of(new SavedOptions(newest, new String(read(newest, contents), UTF_8)));
      } catch (NoSuchFileException replacedMeanwhile) {
        if (attempt == ATTEMPTS) {
          throw replacedMeanwhile;
        }
      }
    }
  }

  /** The content of an options file, without the folders that it names. */
  public static byte[] withoutFolders(Path file, ContentOpener contents) throws IOException {
    return new String(read(file, contents), ISO_8859_1)
        .replaceAll("(?md)^( *(?:wal_dir|db_log_dir)=).*$", "$1")
        .getBytes(ISO_8859_1);
  }

  public Path file() {
    return file;
  }

  /** The value of a database option, unless it is unset. */
  public Optional<String> get(String option) {
    return find(DATABASE, option);
  }

  /** The value of a column family's option, unless it is unset. */
  public Optional<String> get(String family, String option) {
    return find("[CFOptions \"" + family + "\"]", option);
  }

  private Optional<String> find(String section, String option) {
    return Optional.ofNullable(sections.getOrDefault(section, Map.of()).get(option))
        .filter(value -> !value.isEmpty() && !value.equals("nullptr"));
  }

  private static byte[] read(Path file, ContentOpener contents) throws IOException {
    byte[] text = contents.readStart(file, MAX_BYTES + 1);
    if (text.length > MAX_BYTES) {
      throw FileErrors.unsupported(file, "is over the limit of 256 MiB for options");
    }
    return text;
  }

  private static String unescape(String text) {
    return text.replaceAll("\\\\(.)", "$1");
  }
}
