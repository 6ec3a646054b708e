package org.shieldkv.rocksdb.internal.maintenance;

import org.shieldkv.rocksdb.Location;
import org.shieldkv.rocksdb.Progress;
import org.shieldkv.rocksdb.ProgressMeter;
import org.shieldkv.rocksdb.Report;
import org.shieldkv.rocksdb.Selection;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.files.StorageFolder;
import org.shieldkv.internal.format.Classification.Kind;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.internal.format.Layout;
import org.shieldkv.internal.format.Token;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.rocksdb.internal.storage.FileRewriter;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.DatabaseLock;
import org.shieldkv.rocksdb.internal.folder.DatabaseFile;
import org.shieldkv.rocksdb.internal.folder.FileInventory;
import org.shieldkv.rocksdb.internal.folder.FileKind;
import org.shieldkv.rocksdb.internal.folder.Folders;
import org.shieldkv.rocksdb.internal.folder.HeaderScan;
import org.shieldkv.rocksdb.internal.folder.Listing;

/** Encrypts or rekeys the chosen files of a database, one by one. */
final class DatabaseRewriter {
  private final MaintenanceContext context;
  private final Predicate<HeaderScan.Entry> chosen;
  private final boolean encrypts;
  private final boolean renewsTimes;
  private final Progress progress;
  private final Report report;
  private final Set<Path> rewritten = new HashSet<>();
  private final Set<KeyOrigin> formerOrigins = new HashSet<>();

  private DatabaseRewriter(
      MaintenanceContext context,
      Predicate<HeaderScan.Entry> chosen,
      boolean encrypts,
      boolean renewsTimes,
      Progress progress) {
    this.context = context;
    this.chosen = chosen;
    this.encrypts = encrypts;
    this.renewsTimes = renewsTimes;
    this.progress = progress;
    this.report = new Report();
  }

  static DatabaseRewriter toEncrypt(MaintenanceContext context, Progress progress) {
    return new DatabaseRewriter(context, entry -> entry.is(Kind.PLAINTEXT), true, false, progress);
  }

  static DatabaseRewriter toRekey(MaintenanceContext context, Selection selection, Progress progress) {
    Predicate<HeaderScan.Entry> chosen =
        selection.resolve(
            context.keys().underActiveMaster(context.settings().store()), Instant.now());
    return new DatabaseRewriter(context, chosen, false, selection.isByAge(), progress);
  }

  /** Of all runs so far. */
  Report report() {
    return report;
  }

  /** Where the keys that were replaced came from. */
  Set<KeyOrigin> formerOrigins() {
    return formerOrigins;
  }

  void run(Location location) throws IOException {
    Folders folders = Folders.find(location, context.contents(true));
    if (folders.areBackups()) {
      if (encrypts) {
        throw new ShieldException(
            Reason.UNSUPPORTED,
            location + " holds backups; encrypt the database, and back it up into a new folder");
      }
      run(folders, false);
      return;
    }
    try (DatabaseLock lock = context.tryLock(folders.root()).orElse(null)) {
      run(folders, lock == null);
    }
  }

  private void run(Folders folders, boolean online) throws IOException {
    FileInventory inventory = FileInventory.take(folders, context.contents(true)).requireWhole();
    HeaderScan survey = HeaderScan.of(folders);
    if (online) {
      requireWriterCanFollow(folders, survey);
    }
    for (Path leftover : survey.listing().leftovers()) {
      try (StorageFolder folder = survey.listing().openFolderOf(leftover)) {
        folder.delete(leftover);
      } catch (NoSuchFileException purgedBackup) {
        // Its files are gone with it.
      }
    }
    survey.syncFolders();
    for (HeaderScan.Entry entry : survey.entries()) {
      if (chosen.test(entry)
          && (!online || (isFinal(entry.member().kind()) && !inventory.disowns(entry.member())))) {
        refuseEncfs(entry);
      }
    }
    Migration migration = encrypts ? startMigration(folders, survey, inventory) : null;
    boolean othersWrite = online || folders.areBackups();
    List<HeaderScan.Entry> work =
        survey.entries().stream()
            .filter(chosen)
            .filter(entry -> !rewritten.contains(entry.member().path()))
            .filter(entry -> !othersWrite || !inventory.disowns(entry.member()))
            .filter(entry -> !online || isFinal(entry.member().kind()))
            .filter(
                entry -> !online || migration == null || !migration.mayGetPinned(entry.member()))
            .toList();
    if (online && !work.isEmpty()) {
      requireRoomForAll(work);
      report.note("The open database holds on to the space of the old files until it is reopened");
    }
    ProgressMeter meter =
        new ProgressMeter(work.stream().map(HeaderScan.Entry::member).toList(), progress);
    for (HeaderScan.Entry entry : work) {
      rewrite(entry, survey.listing(), inventory, migration, meter);
      meter.finish(entry.member());
    }
    account(HeaderScan.of(folders), inventory, online);
    if (encrypts && !online && report.isComplete()) {
      Migration.pin(context, folders);
    }
  }

  /** An open database has pinned its files by itself. */
  private Migration startMigration(Folders folders, HeaderScan survey, FileInventory inventory)
      throws IOException {
    List<HeaderScan.Entry> first =
        survey.entries().stream()
            .filter(entry -> entry.is(Kind.PLAINTEXT) && !inventory.disowns(entry.member()))
            .filter(
                entry ->
                    entry.member().kind() == FileKind.CURRENT
                        || entry.member().kind() == FileKind.MANIFEST)
            .toList();
    if (first.stream().anyMatch(entry -> entry.member().kind() == FileKind.MANIFEST)) {
      Migration.pin(context, folders);
      for (HeaderScan.Entry entry : first) {
        rewritten.add(entry.member().path());
        report.count(entry.bytes());
      }
      noteOldBytes(false);
    }
    return new Migration(context, folders);
  }

  /** They look like plaintext, and under a second encryption nothing would read them. */
  private static void refuseEncfs(HeaderScan.Entry entry) throws IOException {
    Path file = entry.member().path();
    try (InputStream in = Files.newInputStream(file)) {
      if (new String(in.readNBytes(8), ISO_8859_1).matches("encrypt[\1-\4]")) {
        throw new ShieldException(
            Reason.UNSUPPORTED,
            Printable.of(file)
                + " is under Pegasus's encfs; let compaction move it, as docs/pegasus.md says");
      }
    } catch (NoSuchFileException e) {
      // Compaction has just deleted it.
    }
  }

  /** Whether a running RocksDB never writes to, or replaces, a file of this kind that it needs. */
  private static boolean isFinal(FileKind kind) {
    return switch (kind) {
      case TABLE, BLOB, ANCHORED_WALS, OPTIONS, IDENTITY, AUDIT, OLD_INFO_LOG, ARCHIVED_WAL -> true;
      // Our CURRENT could land on top of a newer one, and name a manifest that is gone.
      case CURRENT, MANIFEST, WAL, INFO_LOG, BACKUP_META, SCRAP -> false;
    };
  }

  /** RocksDB keeps its tables open, so replacing them frees nothing, and a full disk stops it. */
  private static void requireRoomForAll(List<HeaderScan.Entry> work) throws IOException {
    Map<Path, Long> byFolder = new HashMap<>();
    for (HeaderScan.Entry entry : work) {
      byFolder.merge(entry.member().path().toAbsolutePath().getParent(), entry.bytes(), Long::sum);
    }
    Map<FileStore, Long> byStore = new HashMap<>();
    for (Map.Entry<Path, Long> folder : byFolder.entrySet()) {
      FileStore store = Files.getFileStore(folder.getKey());
      long bytes = byStore.merge(store, folder.getValue(), Long::sum);
      long needed = bytes + bytes / 10;
      if (store.getUsableSpace() < needed) {
        throw new ShieldException(
            Reason.CONFLICT,
            ("An open database needs %s MiB free in %s for this, since it holds on to the old"
                    + " files; free that much, or close the database")
                .formatted((needed >> 20) + 1, Printable.of(folder.getKey())));
      }
    }
  }

  /** The newest log is the running process's own work, and shows which keys it can resolve. */
  private void requireWriterCanFollow(Folders folders, HeaderScan survey) {
    KeyOrigin ours = context.activeOrigin();
    boolean follows =
        survey.entries().stream()
            .filter(entry -> entry.member().kind() == FileKind.WAL && !entry.is(Kind.UNFINISHED))
            .reduce((older, newer) -> newer)
            .flatMap(HeaderScan.Entry::keyId)
            .filter(key -> KeyOrigin.of(key).isFrom(ours.type(), ours.instance()))
            // A copy of the source that was rotated separately has the same id.
            .filter(key -> context.keys().issuerResolves(context.settings().store(), key))
            .isPresent();
    if (!follows || !survey.entries().get(0).is(Kind.ENCRYPTED)) {
      throw new ShieldException(
          Reason.CONFLICT,
          ("%s is open in a process that does not encrypt with %s, and could not read the new"
                  + " files; stop it, or restart it with these keys%s")
              .formatted(
                  Printable.of(folders.root()),
                  ours,
                  encrypts ? " and shield.plaintext=read" : ""));
    }
  }

  private void rewrite(
      HeaderScan.Entry entry,
      Listing listing,
      FileInventory inventory,
      @Nullable Migration migration,
      ProgressMeter meter)
      throws IOException {
    DatabaseFile member = entry.member();
    FileKind kind = member.kind();
    // RocksDB expires archived logs by their modification time.
    boolean keepsTime = !renewsTimes || kind == FileKind.ARCHIVED_WAL;
    FileRewriter rewriter =
        new FileRewriter(context.contents(encrypts), context.settings().cipher(), keepsTime);
    Layout layout =
        entry
            .header()
            .header()
            .map(FileHeader::layout)
            .orElse(kind == FileKind.TABLE || kind == FileKind.BLOB ? Layout.CHUNKED : Layout.LOG);
    LongConsumer observer = meter.start(member);
    Optional<Token> token;
    try {
      token = migration == null ? Optional.empty() : migration.tokenFor(member);
    } catch (ShieldException planted) {
      report.addProblem(member.path(), planted);
      return;
    }
    try (StorageFolder folder = listing.openFolderOf(member.path())) {
      FileRewriter.Outcome outcome =
          rewriter.rewrite(folder, member.path(), layout, token, observer);
      boolean linked = outcome == FileRewriter.Outcome.REPLACED_HERE_ONLY;
      if (outcome != FileRewriter.Outcome.VANISHED) {
        rewritten.add(member.path());
        entry.origin().ifPresent(formerOrigins::add);
        if (!linked) {
          entry.keyId().ifPresent(id -> context.keys().release(context.settings().store(), id));
        }
        report.count(entry.bytes());
        noteOldBytes(linked);
      }
    } catch (NoSuchFileException purgedBackup) {
      // Its files are gone with it.
    } catch (ShieldException e) {
      // Until these two are encrypted, stock RocksDB could open what follows with data missing.
      if (encrypts && (kind == FileKind.CURRENT || kind == FileKind.MANIFEST)) {
        throw e;
      }
      if (e.reason() != Reason.DAMAGED || !inventory.disowns(member)) {
        report.addProblem(member.path(), e);
      }
    }
  }

  private void noteOldBytes(boolean linked) {
    String old = encrypts ? "the plaintext" : "the files under their old keys";
    report.note("Checkpoints, backups, snapshots and freed disk blocks still hold " + old);
    if (linked) {
      report.note("Some files had hard links, as from a checkpoint; those names still hold " + old);
    }
  }

  /** Goes by a fresh survey, so that the report tells what is there and not what was intended. */
  private void account(HeaderScan survey, FileInventory inventory, boolean online) {
    int before = report.remaining().size();
    for (HeaderScan.Entry entry : survey.entries()) {
      Path path = entry.member().path();
      boolean unreadable = entry.is(Kind.DAMAGED) || entry.is(Kind.UNSUPPORTED);
      if (unreadable && !inventory.disowns(entry.member())) {
        report.addProblem(path, entry.header().refusal().orElseThrow());
      } else if (isLeft(entry) && !rewritten.contains(path) && !report.hasProblemWith(path)) {
        report.addRemaining(path);
      } else if (entry.is(Kind.PLAINTEXT) && !encrypts) {
        report.note(entry.member() + " is not encrypted, so it has no key to replace");
      }
    }
    report.noteForeign(survey.listing());
    if (report.remaining().size() > before) {
      report.note(
          online
              ? "The database is open. A flush retires its write-ahead logs, and a reopen the rest;"
                  + " then run this again"
              : "What is left is unfinished; let RocksDB delete it, by opening the database or"
                  + " collecting the backups' garbage, and run this again");
    }
  }

  /** A crash can blank the start of a plaintext file, and spare the rest. */
  private boolean isLeft(HeaderScan.Entry entry) {
    return chosen.test(entry)
        || (encrypts && !entry.is(Kind.ENCRYPTED) && entry.bytes() > FileHeader.BYTES);
  }
}
