package org.shieldkv.rocksdb.internal.maintenance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.format.Layout;
import org.shieldkv.internal.format.ShieldFile;
import org.shieldkv.internal.keysource.ConfiguredKeySource;
import org.shieldkv.internal.maintenance.FileInfo;
import org.shieldkv.internal.maintenance.FileSet;
import org.shieldkv.internal.maintenance.Findings;
import org.shieldkv.internal.maintenance.KeyChoice;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.folder.DatabaseFile;
import org.shieldkv.rocksdb.internal.folder.FileKind;
import org.shieldkv.rocksdb.internal.folder.HeaderScan;
import org.shieldkv.rocksdb.internal.folder.HeaderScan.ScannedFile;
import org.shieldkv.rocksdb.internal.folder.Listing;
import org.shieldkv.rocksdb.internal.storage.FileErrors;
import org.shieldkv.rocksdb.internal.storage.FileRewriter;
import org.shieldkv.rocksdb.internal.storage.Volume;
import org.shieldkv.rocksdb.internal.storage.Volumes;

/** SHIELD's files that belong to no database, such as tables that are to be ingested. */
record LooseFiles(MaintenanceContext context, Path given, List<DatabaseFile> files)
    implements FileSet {

  private static final Pattern GUARDED_STORE_FILE = Pattern.compile("\\d+-\\d+\\.\\w+");

  static LooseFiles named(MaintenanceContext context, Path file) throws IOException {
    // Closing a descriptor of it would release the lock of a database that this process has open.
    if ((Volumes.isRemote(file) ? file : file.toRealPath()).endsWith("LOCK")) {
      throw FileErrors.unsupported(file, "has no content; name the database's folder");
    }
    return new LooseFiles(
        context, file, Listing.ofLoose(context.volumes(), List.of(file)).members());
  }

  @Override
  public String name() {
    return given.toString();
  }

  @Override
  public ConfiguredKeySource keys() {
    return context.keys();
  }

  @Override
  public Inventory list() throws IOException {
    return new Inventory(scan().stream().map(ScannedFile::info).toList(), List.of(), List.of());
  }

  @Override
  public List<FileInfo> listOrFail() throws IOException {
    List<FileInfo> all = list().files();
    for (FileInfo file : all) {
      if (file.problem().isPresent()) {
        throw file.problem().get();
      }
      if (file.header().isEmpty() && file.path().equals(name())) {
        throw FileErrors.conflict(given, "is not a SHIELD file, so it names no key to check");
      }
    }
    return all;
  }

  @Override
  public Findings verify() throws IOException {
    return new DatabaseVerifier(context).verifyEach(files);
  }

  /** Only its database can say whether a plaintext file is genuine, and pin it. */
  @Override
  public Findings encrypt() throws IOException {
    Findings findings = new Findings();
    for (FileInfo file : list().files()) {
      if (file.is(FileInfo.State.PLAINTEXT)) {
        findings.addProblem(
            file.path(),
            new ShieldException(
                Reason.PLAINTEXT,
                Printable.of(file.path())
                    + " is plaintext, and is encrypted only with its database; name that, and this folder with --folder"));
      }
    }
    return findings;
  }

  @Override
  public Findings rekey(KeyChoice choice) throws IOException {
    Predicate<FileInfo> chosen = choice.under(keys(), context.settings().store());
    FileRewriter rewriter = context.rewriter(false, !(choice instanceof KeyChoice.OlderThan));
    List<ScannedFile> work =
        scan().stream()
            .filter(entry -> entry.info().problem().isPresent() || chosen.test(entry.info()))
            .toList();
    return context
        .loopOver(work)
        .inParallel(
            (entry, findings, position) -> {
              try {
                rekey(entry, rewriter, findings, position);
              } catch (ShieldException e) {
                findings.addProblem(entry.path(), e);
              }
            });
  }

  @Override
  public Findings decrypt(String target) throws IOException {
    throw new NotDirectoryException(name());
  }

  private void rekey(
      ScannedFile entry, FileRewriter rewriter, Findings findings, LongConsumer position)
      throws IOException {
    Path file = entry.path();
    Layout layout =
        entry.info().header().orElseThrow(() -> entry.info().problem().orElseThrow()).layout();
    Path folder = file.resolveSibling("");
    if (isOwned(entry.member())) {
      throw FileErrors.conflict(
          entry.path(),
          "belongs to a database, a guarded store or an HBase root, and is not rewritten by itself; name its owner");
    }
    if (!file.equals(given) && !isExternalTable(entry.member())) {
      findings.leave(file);
      findings.note(
          "Of a file that is left, check that no program pins or writes it; then name the file itself");
      return;
    }
    if (layout == Layout.LOG && !isSealed(file)) {
      findings.leave(file);
      findings.note("A log without a seal may still be written; run this again once it is closed");
    } else if (rewriter.rewrite(folder, file, layout, Optional.empty(), position)
        != Volume.Replacement.VANISHED) {
      findings.count(file, entry.info().bytes());
    }
  }

  /** Its owner may pin its stored bytes, or lose a file on HDFS that is replaced under it. */
  private boolean isOwned(DatabaseFile file) throws IOException {
    if (Volumes.isRemote(file.path())
        || GUARDED_STORE_FILE.matcher(file.name()).matches()
        || Listing.of(file.path().resolveSibling("")).looksLikeDatabase()) {
      return true;
    }
    return Stream.iterate(file.path().toRealPath(), Objects::nonNull, Path::getParent)
        .anyMatch(
            above ->
                above.endsWith("WALs")
                    || above.endsWith("oldWALs")
                    || Files.exists(above.resolve(FileTree.HBASE_ROOT_MARKER)));
  }

  /** As {@code SstFileWriter} makes them. One with a number for a name is some database's. */
  static boolean isExternalTable(DatabaseFile file) {
    return file.kind() == FileKind.OTHER && file.name().endsWith(".sst");
  }

  private boolean isSealed(Path log) throws IOException {
    try (ShieldFile file = ShieldFile.open(log, context.settings().store(), keys())) {
      return file.sealedLength().isPresent();
    }
  }

  private List<ScannedFile> scan() throws IOException {
    return HeaderScan.inspect(files, context.volumes());
  }
}
