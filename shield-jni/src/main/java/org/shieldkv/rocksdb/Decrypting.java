package org.shieldkv.rocksdb;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.rewrite.Contents;
import org.shieldkv.internal.rewrite.Temporaries;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.DatabaseLock;
import org.shieldkv.rocksdb.internal.folder.FileKind;
import org.shieldkv.rocksdb.internal.folder.Folders;
import org.shieldkv.rocksdb.internal.folder.Inventory;
import org.shieldkv.rocksdb.internal.folder.Member;
import org.shieldkv.rocksdb.internal.folder.OnePathManifest;
import org.shieldkv.rocksdb.internal.folder.SavedOptions;
import org.shieldkv.rocksdb.internal.folder.WalChain;

/**
 * Writes a plaintext copy of a database. It is built in a hidden folder, gets its {@code CURRENT}
 * last, and only then takes the target's name.
 */
final class Decrypting {
  private static final int BUFFER_BYTES = 1 << 20;

  private final Workbench bench;
  private final Contents contents;
  private final Path target;
  private final Path parent;
  private final String stagingPrefix;
  private final Report report = new Report();

  Decrypting(Workbench bench, Path target) {
    this.bench = bench;
    this.contents = bench.contents(bench.settings().readsPlaintext());
    this.target = target;
    this.parent = Objects.requireNonNullElse(target.toAbsolutePath().getParent(), target);
    this.stagingPrefix = "." + target.getFileName();
  }

  Report run(Location source, Progress progress) throws IOException {
    if (Files.exists(target, NOFOLLOW_LINKS)) {
      throw new ShieldException(
          Reason.CONFLICT, Printable.of(target) + " exists; name a new folder for the copy");
    }
    Folders folders = Folders.find(source, contents);
    if (folders.areBackups()) {
      throw new ShieldException(
          Reason.UNSUPPORTED, source + " holds backups; restore one, and decrypt that");
    }
    try (DatabaseLock lock = bench.tryLock(folders.root()).orElse(null)) {
      if (lock == null) {
        throw new ShieldException(
            Reason.CONFLICT, source + " is open for writing; close it, or decrypt a checkpoint");
      }
      Inventory inventory = Inventory.take(folders, contents).requireWhole();
      requireNoGap(inventory);
      publish(inventory, progress);
      report.noteForeign(inventory.listing());
    }
    return report;
  }

  /** Stock RocksDB would replay across a gap, where SHIELD's recovery stops. */
  private void requireNoGap(Inventory inventory) throws IOException {
    List<Member> wals = inventory.listing().members(FileKind.WAL);
    for (Member wal : wals) {
      if (wal.number() >= inventory.manifest().orElseThrow().minLogNumber()) {
        WalChain.Gap gap = WalChain.after(wal, wals, contents);
        if (gap == WalChain.Gap.SYNCED) {
          throw new ShieldException(
              Reason.DAMAGED, wal + " lacks records that were synced. Restore it from a backup");
        }
        if (gap == WalChain.Gap.UNSYNCED) {
          throw new ShieldException(
              Reason.CONFLICT,
              wal + " lost its end in a crash; open the database once, so that it recovers");
        }
      }
    }
  }

  private void publish(Inventory inventory, Progress progress) throws IOException {
    Files.createDirectories(parent);
    removeEarlierAttempts();
    Path staging =
        Files.createDirectory(
            newStagingName(),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    try {
      List<Member> members =
          inventory.listing().members().stream()
              .filter(member -> !member.kind().isInfoLog())
              .filter(member -> member.kind().holdsRecords() || !inventory.disowns(member))
              .sorted(Comparator.comparing(member -> member.kind() == FileKind.CURRENT))
              .toList();
      Meter meter = new Meter(members, progress);
      for (Member member : members) {
        copy(member, staging, inventory, meter);
        meter.finish(member);
      }
      // Without options, this refuses a target that has appeared meanwhile.
      Files.move(staging, target);
      PrivateFiles.sync(parent);
    } finally {
      deleteTree(staging);
    }
  }

  private void copy(Member member, Path staging, Inventory inventory, Meter meter)
      throws IOException {
    Path folder = member.kind() == FileKind.ARCHIVED_WAL ? staging.resolve("archive") : staging;
    if (!folder.equals(staging) && Files.notExists(folder)) {
      Files.createDirectory(folder);
    }
    Path copy = folder.resolve(member.name());
    LongConsumer observer = meter.start(member);
    try (InputStream content = open(member);
        FileChannel output = FileChannel.open(copy, CREATE_NEW, WRITE)) {
      OutputStream stream = Channels.newOutputStream(output);
      if (member.kind() == FileKind.MANIFEST && !inventory.disowns(member)) {
        OnePathManifest.copy(content, stream);
      } else {
        byte[] buffer = new byte[BUFFER_BYTES];
        for (int count; (count = content.readNBytes(buffer, 0, buffer.length)) > 0; ) {
          stream.write(buffer, 0, count);
          observer.accept(output.position());
        }
      }
      Files.setLastModifiedTime(copy, Files.getLastModifiedTime(member.path()));
      output.force(true);
      report.count(meter.sizeOf(member));
    } catch (ShieldException e) {
      if (e.reason() != Reason.DAMAGED || !inventory.disowns(member)) {
        throw e;
      }
      Files.deleteIfExists(copy);
      report.tolerate(member.path(), "is unfinished and nothing refers to it; it was left out");
    }
    PrivateFiles.sync(folder);
  }

  /** Whoever loaded the saved wal_dir would run stock RocksDB on the original's encrypted logs. */
  private InputStream open(Member member) throws IOException {
    return member.kind() == FileKind.OPTIONS
        ? new ByteArrayInputStream(SavedOptions.withoutFolders(member.path(), contents))
        : contents.open(member.path());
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
    return parent.resolve(stagingPrefix + Temporaries.newName());
  }

  private boolean isStaging(Path path) {
    String name = String.valueOf(path.getFileName());
    return name.startsWith(stagingPrefix)
        && Temporaries.isOne(name.substring(stagingPrefix.length()));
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
