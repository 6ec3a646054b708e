package org.shieldkv.rocksdb.internal.maintenance;

import org.shieldkv.rocksdb.Location;
import org.shieldkv.rocksdb.Progress;
import org.shieldkv.rocksdb.ProgressMeter;
import org.shieldkv.rocksdb.Report;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.format.ChannelFile;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.format.FileHeader;
import org.shieldkv.internal.format.ShieldFile;
import org.shieldkv.internal.format.Verification;
import org.shieldkv.rocksdb.internal.storage.ContentOpener;
import org.shieldkv.rocksdb.internal.storage.ObservedInput;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.folder.DatabaseFile;
import org.shieldkv.rocksdb.internal.folder.FileInventory;
import org.shieldkv.rocksdb.internal.folder.FileKind;
import org.shieldkv.rocksdb.internal.folder.Folders;
import org.shieldkv.rocksdb.internal.folder.Manifest;

/**
 * Authenticates every byte of a database, a backup folder or one file, makes the checks of an open,
 * and changes nothing.
 */
final class DatabaseVerifier {
  private static final Pattern TABLE_NAME = Pattern.compile("\\d{6,}\\.sst");

  private final MaintenanceContext context;
  private final Progress progress;
  private final Report report = new Report();

  private interface Step<T> {
    T take() throws IOException;
  }

  DatabaseVerifier(MaintenanceContext context, Progress progress) {
    this.context = context;
    this.progress = progress;
  }

  Report run(Location location) throws IOException {
    Path path = location.path();
    if (Files.readAttributes(path, BasicFileAttributes.class).isRegularFile()) {
      verifyAlone(path);
      return report;
    }
    Folders named = Folders.named(location);
    // Plaintext options and manifests are reported below; until then they can still guide.
    ContentOpener contents = context.contents(true);
    Folders folders = attempt(path, () -> Folders.find(location, contents)).orElse(named);
    FileInventory inventory =
        attempt(path, () -> FileInventory.take(folders, contents)).orElse(null);
    verifyAll(folders, inventory != null ? inventory : FileInventory.withoutManifest(folders));
    checkPins(location, folders);
    return report;
  }

  private void verifyAlone(Path file) throws IOException {
    if (file.toRealPath().endsWith("LOCK")) {
      throw new ShieldException(
          Reason.UNSUPPORTED, Printable.of(file) + " has no content; name the database's folder");
    }
    DatabaseFile member = new DatabaseFile(file, FileKind.SCRAP, 0);
    ProgressMeter meter = new ProgressMeter(List.of(member), progress);
    authenticate(member, meter).ifPresent(found -> judge(member, found));
  }

  private void verifyAll(Folders folders, FileInventory inventory) {
    for (String name : inventory.missing()) {
      report.addProblem(folders.root().resolve(name), inventory.missingFile(name));
    }
    List<DatabaseFile> members = inventory.listing().members();
    ProgressMeter meter = new ProgressMeter(members, progress);
    for (DatabaseFile member : members) {
      Verification found = authenticate(member, meter).orElse(null);
      if (found != null && inventory.disowns(member) && (found.isDamaged() || !found.sealed())) {
        report.tolerate(member.path(), "is unfinished or damaged, but nothing refers to it");
      } else if (found != null) {
        judge(member, found);
        if (!found.isDamaged()) {
          inventory.manifest().ifPresent(manifest -> compare(member, found, manifest));
        }
      }
    }
    report.noteForeign(inventory.listing());
    for (Path leftover : inventory.listing().leftovers()) {
      report.note(Printable.of(leftover) + " is left from a rewrite; the next one removes it");
    }
  }

  private Optional<Verification> authenticate(DatabaseFile member, ProgressMeter meter) {
    LongConsumer observer = meter.start(member);
    Optional<Verification> found =
        attempt(
            member.path(),
            () -> {
              try (ChannelFile file = ChannelFile.forReading(member.path())) {
                report.count(meter.sizeOf(member));
                noteRenaming(member, Classification.of(file, member.path().toString()));
                return ShieldFile.verify(
                    new ObservedInput(file, observer),
                    member.path().toString(),
                    context.settings().store(),
                    context.keys());
              }
            });
    meter.finish(member);
    return found;
  }

  /** Ingestion and import rename tables, so only RocksDB can tell this from a swap. */
  private void noteRenaming(DatabaseFile member, Classification file) {
    file.header()
        .map(FileHeader::name)
        .filter(name -> !name.equals(member.name()))
        .filter(name -> Stream.of(name, member.name()).allMatch(TABLE_NAME.asMatchPredicate()))
        .ifPresent(
            name ->
                report.note(
                    "%s was created as %s. Unless it was ingested or imported, it was moved"
                        .formatted(member, name)));
  }

  private void judge(DatabaseFile member, Verification found) {
    for (Verification.Damage damage : found.damage()) {
      report.addProblem(
          new Report.Finding(
              member.path(), Reason.DAMAGED, OptionalLong.of(damage.position()), damage.message()));
    }
    if (found.damage().size() == Verification.MAX_DAMAGE) {
      report.note(member + " may be damaged in more places than are listed");
    }
    if (!found.isDamaged() && found.unreadableBytes() > 0) {
      report.tolerate(
          member.path(),
          "has %s bytes that fail authentication after %s of content; nothing shows that they were synced"
              .formatted(found.unreadableBytes(), found.contentBytes()));
    } else if (!found.isDamaged() && !found.sealed() && found.contentBytes() > 0) {
      report.tolerate(member.path(), "has no seal: it is open, or was not closed, or was cut");
    }
  }

  private void compare(DatabaseFile member, Verification found, Manifest manifest) {
    OptionalLong listed = manifest.lengthOf(member);
    if (listed.isPresent() && listed.getAsLong() != found.contentBytes()) {
      addDamage(
          member,
          "holds %s bytes where the manifest lists %s, so another file was moved to its place"
              .formatted(found.contentBytes(), listed.getAsLong()));
    }
  }

  /** What has been said of a file already is the more exact, unless it only calls it plaintext. */
  private void checkPins(Location location, Folders folders) {
    Map<String, ShieldException> problems;
    try {
      problems = context.inspect(location, folders).problems();
    } catch (ShieldException e) {
      // The message starts with the file.
      String subject = String.valueOf(e.getMessage()).split(": ", 2)[0];
      boolean isFile =
          Stream.of(folders.root(), folders.wals())
              .anyMatch(folder -> subject.startsWith(folder + "/"));
      problems = Map.of(isFile ? subject : folders.root().toString(), e);
    }
    problems.forEach(
        (path, problem) -> {
          Path file = Path.of(path);
          if (problem.reason() != Reason.PLAINTEXT) {
            report.dropProblems(file, Reason.PLAINTEXT);
          }
          if (!report.hasProblemWith(file)) {
            report.addProblem(file, problem);
          }
        });
  }

  private void addDamage(DatabaseFile member, String what) {
    report.addProblem(
        member.path(),
        new ShieldException(Reason.DAMAGED, member + " " + what + ". Restore it from a backup"));
  }

  /** Records a failure as a problem with {@code file}, so that the others still get their turn. */
  private <T> Optional<T> attempt(Path file, Step<T> step) {
    try {
      return Optional.of(step.take());
    } catch (ShieldException e) {
      report.addProblem(file, e);
    } catch (IOException e) {
      boolean deletedMeanwhile =
          e instanceof NoSuchFileException && Files.notExists(file, NOFOLLOW_LINKS);
      if (!deletedMeanwhile) {
        report.addProblem(
            file,
            new ShieldException(
                Reason.IO, Printable.of(file) + " cannot be read: " + IoErrors.describe(e)));
      }
    }
    return Optional.empty();
  }
}
