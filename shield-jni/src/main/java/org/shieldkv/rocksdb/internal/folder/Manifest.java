package org.shieldkv.rocksdb.internal.folder;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import org.shieldkv.ShieldException;
import org.shieldkv.rocksdb.internal.storage.ContentOpener;
import org.shieldkv.rocksdb.internal.storage.FileErrors;

/**
 * The files and column families that a database consists of, at one moment. RocksDB lists a file
 * only after it has finished and synced it. Asking RocksDB instead would take the application's
 * comparators, and fail at the first damaged table.
 */
public final class Manifest {
  private static final int MAX_CURRENT_BYTES = 64;
  private static final int ATTEMPTS = 5;

  private final DatabaseFile file;
  private final Families families = new Families();
  private final Map<Long, Long> tableBytes = new HashMap<>();
  private final Set<Long> blobFiles = new HashSet<>();

  private Manifest(DatabaseFile file, InputStream content) throws IOException {
    this.file = file;
    if (!families.read(new LogRecords(content))) {
      throw new IllegalArgumentException("it is empty");
    }
    for (Families.Family family : families.byId().values()) {
      family.tables.values().forEach(table -> tableBytes.put(table.number(), table.bytes()));
      family.liveBlobFiles().forEach(blobFiles::add);
    }
  }

  /** Reads the manifest that {@code CURRENT} names. The database may be open. */
  public static Manifest of(Folders database, ContentOpener contents) throws IOException {
    for (int attempt = 1; ; attempt++) {
      DatabaseFile file = current(database, contents);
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

  /**
   * Copies a manifest that {@link #of} has read, for a database that has all its tables in one
   * folder. Each path number becomes 0, because stock RocksDB crashes on a table whose number is
   * beyond the {@code db_paths} that it was opened with.
   */
  public static void copyWithOnePath(InputStream manifest, OutputStream copy) throws IOException {
    LogRecords records = new LogRecords(manifest);
    long position = 0;
    for (ByteBuffer record = records.next(); record != null; record = records.next()) {
      for (int at : new VersionEdit(record.duplicate()).otherPathsAt) {
        record.put(at, (byte) 0);
      }
      byte[] framed = LogRecords.frame(record, position);
      copy.write(framed);
      position += framed.length;
    }
  }

  private static DatabaseFile current(Folders database, ContentOpener contents) throws IOException {
    Path current = database.locate("CURRENT");
    String name = new String(contents.readStart(current, MAX_CURRENT_BYTES), ISO_8859_1).strip();
    DatabaseFile named =
        FileKind.MANIFEST
            .match(current, name)
            .orElseThrow(() -> damaged(current, "it names no manifest"));
    return new DatabaseFile(database.locate(name), named.kind(), named.number());
  }

  private static ShieldException damaged(Path file, String problem) {
    return FileErrors.damaged(file, "cannot be read: " + problem + ". Restore it from a backup");
  }

  /** The names of the column families, {@code default} first. */
  public List<String> families() {
    return families.byId().values().stream().map(family -> family.name).toList();
  }

  public boolean hasFamilyWithoutTables() {
    return families.byId().values().stream().anyMatch(family -> family.tables.isEmpty());
  }

  /** Whether the database can be opened only with its {@code db_paths} or {@code cf_paths}. */
  public boolean usesOtherPaths() {
    return families.byId().values().stream()
        .flatMap(family -> family.tables.values().stream())
        .anyMatch(VersionEdit.Table::inOtherPath);
  }

  /** Recovery ignores write-ahead logs below this number. */
  public long minLogNumber() {
    return families.minLogNumber();
  }

  /** Whether {@code member} is a file that RocksDB has not finished, or no longer needs. */
  boolean isUnneeded(DatabaseFile member) {
    return switch (member.kind()) {
      case TABLE -> !tableBytes.containsKey(member.number());
      case BLOB -> !blobFiles.contains(member.number());
      case MANIFEST -> member.number() != file.number();
      case SCRAP -> true;
      default -> false;
    };
  }

  /** The logical length of a listed table. */
  OptionalLong lengthOf(DatabaseFile member) {
    Long bytes = member.kind() == FileKind.TABLE ? tableBytes.get(member.number()) : null;
    return bytes == null ? OptionalLong.empty() : OptionalLong.of(bytes);
  }

  /** The names of the listed tables and blob files that are not among {@code members}. */
  public Set<String> missingFrom(Collection<DatabaseFile> members) {
    Set<Long> tables = new HashSet<>(tableBytes.keySet());
    Set<Long> blobs = new HashSet<>(blobFiles);
    for (DatabaseFile member : members) {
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
