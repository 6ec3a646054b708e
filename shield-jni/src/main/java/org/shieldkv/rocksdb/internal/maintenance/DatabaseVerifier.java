package org.shieldkv.rocksdb.internal.maintenance;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.internal.format.ShieldFile;
import org.shieldkv.internal.format.Verification;
import org.shieldkv.internal.maintenance.Findings;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.Location;
import org.shieldkv.rocksdb.internal.NativeLibrary;
import org.shieldkv.rocksdb.internal.folder.DatabaseFile;
import org.shieldkv.rocksdb.internal.folder.FileInventory;
import org.shieldkv.rocksdb.internal.folder.Folders;
import org.shieldkv.rocksdb.internal.folder.Listing;
import org.shieldkv.rocksdb.internal.storage.ContentOpener;
import org.shieldkv.rocksdb.internal.storage.FileErrors;
import org.shieldkv.rocksdb.internal.storage.ObservedInput;
import org.shieldkv.rocksdb.internal.storage.Volume;

/** Authenticates every byte of some files, makes the checks of an open, and changes nothing. */
record DatabaseVerifier(MaintenanceContext context) {
  private static final String TABLE_NAME = "\\d{6,}\\.sst";

  private interface Attempt<T> {
    T make() throws IOException;
  }

  /** Of a database or a backup folder. */
  Findings run(Location location) throws IOException {
    Findings findings = new Findings();
    Folders named = context.foldersOf(location);
    // Plaintext options and manifests are reported below; until then they can still guide.
    ContentOpener contents = context.contents(true);
    Folders folders =
        attempt(named.root(), findings, () -> named.withSaved(contents)).orElse(named);
    Optional<FileInventory> taken =
        attempt(named.root(), findings, () -> FileInventory.take(folders, contents));
    FileInventory inventory =
        taken.isPresent() ? taken.get() : FileInventory.withoutManifest(folders);
    for (String name : inventory.missing()) {
      findings.addProblem(folders.root().resolve(name), inventory.missingFile(name));
    }
    Listing listing = inventory.listing();
    findings.addAll(verifyEach(listing.members(), inventory));
    listing.noteForeign(findings);
    for (Path leftover : listing.leftovers()) {
      findings.note(Printable.of(leftover) + " is left from a rewrite; the next one removes it");
    }
    checkPins(location, folders, listing, findings);
    return findings;
  }

  /** Of files that no manifest speaks of. */
  Findings verifyEach(List<DatabaseFile> files) throws IOException {
    context.keys();
    return verifyEach(files, null);
  }

  private Findings verifyEach(List<DatabaseFile> files, @Nullable FileInventory inventory)
      throws IOException {
    NativeLibrary.loadIfPossible(context.settings());
    return context
        .loopOverFiles(files)
        .inParallel(
            (file, findings, position) ->
                attempt(file.path(), findings, () -> authenticate(file, findings, position))
                    .flatMap(found -> found)
                    .ifPresent(found -> judge(file, found, inventory, findings)));
  }

  /** Empty for a file that is plaintext by choice. */
  private Optional<Verification> authenticate(
      DatabaseFile member, Findings findings, LongConsumer position) throws IOException {
    String path = member.path().toString();
    try (Volume.Input file = context.volumes().of(member.path()).open(member.path())) {
      Classification header = Classification.of(file, path);
      if (header.kind() == Classification.Kind.PLAINTEXT
          && context.isTrustedLog(member)
          && context.writesPlainLogs()) {
        findings.note(
            "The write-ahead logs on the trusted volume are plaintext, and are not checked");
        return Optional.empty();
      }
      findings.count(path, file.size());
      noteRenaming(member, header, findings);
      return Optional.of(
          ShieldFile.verify(
              new ObservedInput(file, position), path, context.settings().store(), context.keys()));
    }
  }

  /** Ingestion and import rename tables, so only RocksDB can tell this from a swap. */
  private static void noteRenaming(DatabaseFile member, Classification file, Findings findings) {
    String name = file.header().map(FileHeader::name).orElse(member.name());
    if (!name.equals(member.name())
        && name.matches(TABLE_NAME)
        && member.name().matches(TABLE_NAME)) {
      findings.note(
          "%s was created as %s. Unless it was ingested or imported, it was moved"
              .formatted(member, name));
    }
  }

  private static void judge(
      DatabaseFile member,
      Verification found,
      @Nullable FileInventory inventory,
      Findings findings) {
    Path file = member.path();
    if (inventory != null
        && inventory.isUnneeded(member)
        && (found.isDamaged() || !found.sealed())) {
      findings.warn(file, "is unfinished or damaged, but nothing refers to it");
      return;
    }
    if (found.isDamaged()) {
      findings.addDamage(file, found);
      return;
    }
    if (found.unreadableBytes() > 0) {
      findings.warn(
          file,
          "has %s bytes that fail authentication after %s of content; nothing shows that they were synced"
              .formatted(found.unreadableBytes(), found.contentBytes()));
    } else if (!found.sealed() && found.contentBytes() > 0) {
      findings.warn(file, "has no seal: it is open, or was not closed, or was cut");
    }
    OptionalLong listed = inventory == null ? OptionalLong.empty() : inventory.lengthOf(member);
    if (listed.isPresent() && listed.getAsLong() != found.contentBytes()) {
      findings.addProblem(
          file,
          FileErrors.damaged(
              file,
              "holds %s bytes where the manifest lists %s, so another file was moved to its place. Restore it from a backup"
                  .formatted(found.contentBytes(), listed.getAsLong())));
    }
  }

  /** What has been said of a file already is the more exact, unless it only calls it plaintext. */
  private void checkPins(Location location, Folders folders, Listing listing, Findings findings) {
    Map<String, ShieldException> problems;
    try {
      problems = context.inspect(location, folders).problems();
    } catch (ShieldException e) {
      // The message starts with the file.
      String subject = String.valueOf(e.getMessage()).split(": ", 2)[0];
      boolean isFile =
          folders.rocksDbPaths().stream().anyMatch(folder -> subject.startsWith(folder + "/"));
      problems = Map.of(isFile ? subject : folders.root().toString(), e);
    }
    for (Map.Entry<String, ShieldException> found : problems.entrySet()) {
      Path spelt = Path.of(found.getKey());
      ShieldException problem = found.getValue();
      Path file =
          listing.members().stream()
              .map(DatabaseFile::path)
              .filter(stored -> folders.isPlaced() && stored.endsWith(spelt.getFileName()))
              .findFirst()
              .orElse(spelt);
      if (problem.reason() != Reason.PLAINTEXT) {
        findings.dropProblems(file, Reason.PLAINTEXT);
      }
      if (!findings.hasProblemWith(file)) {
        findings.addProblem(file, problem);
      }
    }
  }

  /** Records a failure as a problem with {@code file}, so that the others still get their turn. */
  private <T> Optional<T> attempt(Path file, Findings findings, Attempt<T> attempt) {
    try {
      return Optional.of(attempt.make());
    } catch (IOException | ShieldException e) {
      boolean deletedMeanwhile =
          e instanceof NoSuchFileException && !Files.exists(file, NOFOLLOW_LINKS);
      if (!deletedMeanwhile) {
        findings.addProblem(file, e);
      }
      return Optional.empty();
    }
  }
}
