package org.shieldkv.rocksdb.internal.folder;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.rewrite.Contents;
import org.shieldkv.internal.text.Printable;

/**
 * The files and column families that a database consists of, at one moment. RocksDB lists a file
 * only after it has finished and synced it. Asking RocksDB instead would take the application's
 * comparators, and fail at the first damaged table.
 */
public final class Manifest {
  private static final int MAX_CURRENT_BYTES = 64;
  private static final int ATTEMPTS = 5;

  private static final class Family {
    final String name;
    final Map<Long, VersionEdit.Table> tables = new HashMap<>();

    /** How many blobs in each file are not garbage. */
    final Map<Long, Long> blobs = new HashMap<>();

    Family(String name) {
      this.name = name;
    }

    Stream<Long> liveBlobFiles() {
      long oldest =
          tables.values().stream()
              .mapToLong(VersionEdit.Table::oldestBlob)
              .filter(number -> number > 0)
              .min()
              .orElse(Long.MAX_VALUE);
      return blobs.entrySet().stream()
          .filter(file -> file.getKey() >= oldest && file.getValue() > 0)
          .map(Map.Entry::getKey);
    }
  }

  private final Member file;
  private final Map<Long, Family> families = new TreeMap<>(Map.of(0L, new Family("default")));
  private final Map<Long, Long> tableBytes = new HashMap<>();
  private final Set<Long> blobFiles = new HashSet<>();
  private long minLogNumber;

  private Manifest(Member file, InputStream content) throws IOException {
    this.file = file;
    LogRecords records = new LogRecords(content);
    List<VersionEdit> group = new ArrayList<>();
    boolean empty = true;
    for (ByteBuffer record = records.next(); record != null; record = records.next()) {
      VersionEdit edit = new VersionEdit(record);
      group.add(edit);
      if (edit.restOfGroup == 0) {
        group.forEach(this::apply);
        group.clear();
        empty = false;
      }
    }
    if (empty) {
      throw new IllegalArgumentException("it is empty");
    }
    for (Family family : families.values()) {
      family.tables.values().forEach(table -> tableBytes.put(table.number(), table.bytes()));
      family.liveBlobFiles().forEach(blobFiles::add);
    }
  }

  /** Reads the manifest that {@code CURRENT} names. The database may be open. */
  public static Manifest of(Path database, Contents contents) throws IOException {
    for (int attempt = 1; ; attempt++) {
      Member file = current(database, contents);
      try (InputStream content = contents.open(file.path())) {
        return new Manifest(file, content);
      } catch (NoSuchFileException replacedMeanwhile) {
        if (attempt == ATTEMPTS) {
          throw damaged(file.path(), "it is missing");
        }
      } catch (BufferUnderflowException e) {
        throw damaged(file.path(), "a record is cut short");
      } catch (IllegalArgumentException e) {
        throw damaged(file.path(), String.valueOf(e.getMessage()));
      }
    }
  }

  private static Member current(Path database, Contents contents) throws IOException {
    Path current = database.resolve("CURRENT");
    String name = new String(contents.readStart(current, MAX_CURRENT_BYTES), ISO_8859_1).strip();
    return FileKind.MANIFEST
        .match(current, name)
        .map(named -> new Member(database.resolve(name), named.kind(), named.number()))
        .orElseThrow(() -> damaged(current, "it names no manifest"));
  }

  private static ShieldException damaged(Path file, String problem) {
    return new ShieldException(
        Reason.DAMAGED,
        Printable.of(file) + " cannot be read: " + problem + ". Restore it from a backup");
  }

  private void apply(VersionEdit edit) {
    minLogNumber = Math.max(minLogNumber, edit.minLogNumber);
    if (edit.addedFamily != null) {
      families.put(edit.family, new Family(edit.addedFamily));
    }
    Family family = edit.dropsFamily ? families.remove(edit.family) : families.get(edit.family);
    if (family != null) {
      edit.deletedTables.forEach(family.tables::remove);
      edit.newTables.forEach(table -> family.tables.put(table.number(), table));
      family.blobs.putAll(edit.newBlobs);
      edit.garbage.forEach((number, count) -> family.blobs.merge(number, -count, Long::sum));
    }
  }

  /** The names of the column families, {@code default} first. */
  public List<String> families() {
    return families.values().stream().map(family -> family.name).toList();
  }

  public boolean hasFamilyWithoutTables() {
    return families.values().stream().anyMatch(family -> family.tables.isEmpty());
  }

  /** Whether the database can be opened only with its {@code db_paths} or {@code cf_paths}. */
  public boolean usesOtherPaths() {
    return families.values().stream()
        .flatMap(family -> family.tables.values().stream())
        .anyMatch(VersionEdit.Table::inOtherPath);
  }

  /** Recovery ignores write-ahead logs below this number. */
  public long minLogNumber() {
    return minLogNumber;
  }

  /** Whether {@code member} is a file that RocksDB has not finished, or no longer needs. */
  public boolean disowns(Member member) {
    return switch (member.kind()) {
      case TABLE -> !tableBytes.containsKey(member.number());
      case BLOB -> !blobFiles.contains(member.number());
      case MANIFEST -> member.number() != file.number();
      case SCRAP -> true;
      default -> false;
    };
  }

  /** The logical length of a listed table. */
  public OptionalLong lengthOf(Member member) {
    Long bytes = member.kind() == FileKind.TABLE ? tableBytes.get(member.number()) : null;
    return bytes == null ? OptionalLong.empty() : OptionalLong.of(bytes);
  }

  /** The names of the listed tables and blob files that are not among {@code members}. */
  public Set<String> missingFrom(Collection<Member> members) {
    Set<Long> tables = new HashSet<>(tableBytes.keySet());
    Set<Long> blobs = new HashSet<>(blobFiles);
    for (Member member : members) {
      if (member.kind() == FileKind.TABLE) {
        tables.remove(member.number());
      } else if (member.kind() == FileKind.BLOB) {
        blobs.remove(member.number());
      }
    }
    Set<String> names = new TreeSet<>();
    tables.forEach(number -> names.add(String.format(Locale.ROOT, "%06d.sst", number)));
    blobs.forEach(number -> names.add(String.format(Locale.ROOT, "%06d.blob", number)));
    return names;
  }
}
