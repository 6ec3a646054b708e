package org.shieldkv.rocksdb.internal.maintenance;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.maintenance.Findings;
import org.shieldkv.rocksdb.Location;
import org.shieldkv.rocksdb.internal.FolderInspection;
import org.shieldkv.rocksdb.internal.folder.DatabaseFile;
import org.shieldkv.rocksdb.internal.folder.FileInventory;
import org.shieldkv.rocksdb.internal.folder.FileKind;
import org.shieldkv.rocksdb.internal.folder.Folders;
import org.shieldkv.rocksdb.internal.folder.Manifest;
import org.shieldkv.rocksdb.internal.folder.SavedOptions;
import org.shieldkv.rocksdb.internal.storage.ContentOpener;
import org.shieldkv.rocksdb.internal.storage.FileErrors;
import org.shieldkv.rocksdb.internal.storage.TemporaryNames;
import org.shieldkv.rocksdb.internal.storage.Volume;
import org.shieldkv.rocksdb.internal.storage.Volumes;

/**
 * Writes a plaintext copy of a database. It is built in a hidden folder, gets its {@code CURRENT}
 * last, and only then takes the target's name.
 */
final class DatabaseDecrypter {
  private static final int BUFFER_BYTES = 1 << 20;

  private final MaintenanceContext context;
  private final ContentOpener contents;
  private final Path target;
  private final Path parent;
  private final String stagingPrefix;

  DatabaseDecrypter(MaintenanceContext context, Path target) {
    this.context = context;
    this.contents = context.contents(context.settings().readsPlaintext());
    this.target = target;
    this.parent = Objects.requireNonNullElse(target.toAbsolutePath().getParent(), target);
    this.stagingPrefix = "." + target.getFileName();
  }

  Findings run(Location source) throws IOException {
    if (Volumes.isRemote(target)) {
      throw new ShieldException(Reason.UNSUPPORTED, "Name a local folder for the plaintext copy");
    }
    if (Files.exists(target, NOFOLLOW_LINKS)) {
      throw FileErrors.conflict(target, "exists; name a new folder for the copy");
    }
    Folders folders = context.foldersOf(source).withSaved(contents);
    if (folders.areBackups()) {
      throw FileErrors.unsupported(source.path(), "holds backups; restore one, and decrypt that");
    }
    try (Closeable lock = context.tryLock(folders).orElse(null)) {
      if (lock == null) {
        throw FileErrors.conflict(
            source.path(), "is open for writing; close it, or decrypt a checkpoint");
      }
      FileInventory inventory = FileInventory.take(folders, contents).requireWhole();
      Findings findings = publish(inventory, context.inspect(source, folders).requireWhole());
      inventory.listing().noteForeign(findings);
      return findings;
    }
  }

  private Findings publish(FileInventory inventory, FolderInspection inspection)
      throws IOException {
    Files.createDirectories(parent);
    removeEarlierAttempts();
    Path staging =
        Files.createDirectory(
            newStagingName(),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    try {
      List<DatabaseFile> members =
          inventory.listing().members().stream()
              .filter(member -> isCopied(member, inspection))
              .sorted(Comparator.comparing(member -> member.kind() == FileKind.CURRENT))
              .toList();
      requireAll(members, inspection);
      Findings findings =
          context
              .loopOverFiles(members)
              .inOrder(
                  (member, own, position) ->
                      own.count(member.path(), copy(member, staging, inspection, position)));
      // Without options, this refuses a target that has appeared meanwhile.
      Files.move(staging, target);
      PrivateFiles.sync(parent);
      return findings;
    } finally {
      deleteTree(staging);
    }
  }

  /** The storage could hide a file from the listing alone. */
  private static void requireAll(List<DatabaseFile> members, FolderInspection inspection) {
    Set<String> names = members.stream().map(DatabaseFile::pinnedName).collect(Collectors.toSet());
    for (String name : inspection.needed()) {
      if (!names.contains(name)) {
        throw new ShieldException(
            Reason.DAMAGED,
            name + " is needed, but its folder does not list it. Restore it from a backup");
      }
    }
  }

  /** Stock RocksDB would replay any log that it finds, and would do so across a gap. */
  private boolean isCopied(DatabaseFile member, FolderInspection inspection) {
    if (context.isTrustedLog(member)) {
      return true;
    }
    return switch (member.kind()) {
      case WAL, MANIFEST, TABLE, BLOB -> inspection.needed().contains(member.pinnedName());
      case INFO_LOG, OLD_INFO_LOG, AUDIT, SCRAP -> false;
      default -> true;
    };
  }

  /** Returns its size on the storage. */
  private long copy(
      DatabaseFile member, Path staging, FolderInspection inspection, LongConsumer observer)
      throws IOException {
    Path folder = member.kind() == FileKind.ARCHIVED_WAL ? staging.resolve("archive") : staging;
    if (!folder.equals(staging) && Files.notExists(folder)) {
      Files.createDirectory(folder);
    }
    Path copy = folder.resolve(member.name());
    Volume.Attributes source = context.volumes().of(member.path()).attributesOf(member.path());
    try (InputStream content = open(member, inspection);
        FileChannel output = FileChannel.open(copy, CREATE_NEW, WRITE)) {
      OutputStream stream = Channels.newOutputStream(output);
      if (member.kind() == FileKind.MANIFEST) {
        Manifest.copyWithOnePath(content, stream);
      } else {
        byte[] buffer = new byte[BUFFER_BYTES];
        for (int count; (count = content.readNBytes(buffer, 0, buffer.length)) > 0; ) {
          stream.write(buffer, 0, count);
          observer.accept(output.position());
        }
      }
      Files.setLastModifiedTime(copy, FileTime.from(source.modified()));
      output.force(true);
    }
    PrivateFiles.sync(folder);
    return source.bytes();
  }

  /** Each file is checked again as it is read, since it may have been swapped meanwhile. */
  private InputStream open(DatabaseFile member, FolderInspection inspection) throws IOException {
    ContentOpener pinned = contents.pinnedBy(inspection.pins());
    return switch (member.kind()) {
      case CURRENT ->
          new ByteArrayInputStream((inspection.manifestName() + "\n").getBytes(US_ASCII));
      // Whoever loaded the saved wal_dir would run stock RocksDB on the original's encrypted logs.
      case OPTIONS -> new ByteArrayInputStream(SavedOptions.withoutFolders(member.path(), pinned));
      default ->
          (context.isTrustedLog(member) ? context.contents(true) : pinned).open(member.path());
    };
  }

  private void removeEarlierAttempts() throws IOException {
    try (DirectoryStream<Path> siblings = Files.newDirectoryStream(parent, this::isStaging)) {
      for (Path earlier : siblings) {
        // Renamed first, so that a run that is still alive cannot publish what is half deleted.
        if (Files.isDirectory(earlier, NOFOLLOW_LINKS)) {
          deleteTree(Files.move(earlier, newStagingName(), ATOMIC_MOVE));
        }
      }
    }
  }

  private Path newStagingName() {
    return parent.resolve(stagingPrefix + TemporaryNames.newName());
  }

  private boolean isStaging(Path path) {
    String name = String.valueOf(path.getFileName());
    return name.startsWith(stagingPrefix)
        && TemporaryNames.isTemporary(name.substring(stagingPrefix.length()));
  }

  /** CURRENT goes first, so that what an interruption leaves does not open. */
  private static void deleteTree(Path root) throws IOException {
    if (Files.isDirectory(root, NOFOLLOW_LINKS)) {
      Files.deleteIfExists(root.resolve("CURRENT"));
      try (Stream<Path> tree = Files.walk(root)) {
        for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      }
    }
  }
}
