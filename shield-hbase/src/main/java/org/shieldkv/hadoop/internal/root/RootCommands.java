package org.shieldkv.hadoop.internal.root;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.hadoop.internal.ConfinedLocalFileSystem;
import org.shieldkv.hadoop.internal.ContentStream;
import org.shieldkv.hadoop.internal.FileNames;
import org.shieldkv.hadoop.internal.Mount;
import org.shieldkv.hadoop.internal.Rewriter;
import org.shieldkv.hadoop.internal.StoredFile;
import org.shieldkv.hadoop.internal.root.Entry.State;
import org.shieldkv.internal.format.ShieldFile;
import org.shieldkv.internal.format.Verification;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.rewrite.KeyChoice;
import org.shieldkv.internal.text.Printable;

/** The work of {@code shield verify}, {@code encrypt}, {@code rekey} and {@code decrypt}. */
public final class RootCommands {
  /** Told before each file. */
  public interface Observer {
    void update(String name, long doneBytes, long totalBytes);
  }

  private interface Step {
    void run(Entry entry, Outcome outcome) throws IOException;
  }

  private final Root root;
  private final Mount mount;
  private final FileSystem storage;
  private final Observer observer;

  public RootCommands(Root root, Observer observer) {
    this.root = root;
    this.mount = root.mount();
    this.storage = mount.storage();
    this.observer = observer;
  }

  /** Authenticates every byte. HBase may be running. */
  public Outcome verify() throws IOException {
    mount.keys();
    return forEach(root.survey(), entry -> entry.state() != State.EMPTY, this::verify);
  }

  /** Encrypts the plaintext files in place, and so vouches for whatever they hold. */
  public Outcome encrypt() throws IOException {
    return rewrite(entry -> entry.state() == State.PLAINTEXT);
  }

  public Outcome rekey(KeyChoice choice) throws IOException {
    KeyOrigin active = mount.keys().activeOrigin(mount.settings().store());
    Instant start = Instant.now();
    return rewrite(
        entry -> {
          Duration age =
              Duration.between(Instant.ofEpochMilli(entry.status().getModificationTime()), start);
          return entry.key().filter(key -> choice.selects(key, age, active)).isPresent();
        });
  }

  /** Writes a plaintext copy of the first folder, which appears only when it is whole. */
  public Outcome decrypt(String destination) throws IOException {
    mount.keys();
    Path source = root.folders().get(0);
    Map<Boolean, List<Entry>> byPlace =
        root.surveyAtRest().stream()
            .collect(Collectors.partitioningBy(entry -> isBelow(source, entry.path())));
    Root.requireReplayed(byPlace.getOrDefault(false, List.of()));
    List<Entry> entries = byPlace.getOrDefault(true, List.of());
    for (Entry entry : entries) {
      if (FileNames.isTable(entry.path())) {
        throw new ShieldException(
            Reason.UNSUPPORTED,
            Printable.of(entry.path())
                + " belongs to the region store, which stock HBase cannot read; convert its family out, delete snapshots that hold it, and let HBase clean its archive");
      }
    }
    Path named = new Path(destination);
    if (named.toUri().getScheme() == null || Mount.isShield(destination)) {
      throw new ShieldException(
          Reason.SETTINGS, "Name the copy with a URI like hdfs://namenode:8020/hbase-plain");
    }
    try (FileSystem to = FileSystem.newInstance(named.toUri(), mount.configuration())) {
      Path target = to.makeQualified(named);
      if (to.exists(target) || isBelow(source, target)) {
        throw new ShieldException(
            Reason.CONFLICT,
            Printable.of(target) + " exists, or lies in the source; name a new folder");
      }
      Path unfinished = target.suffix(Root.SCRATCH);
      to.delete(unfinished, true);
      try {
        copyFolders(storage.getFileStatus(source), to, unfinished);
        Outcome outcome =
            forEach(
                entries,
                entry -> true,
                (entry, any) -> decrypt(entry, to, moved(source, entry.path(), unfinished)));
        if (outcome.problems().isEmpty()) {
          FileUtil.rename(to, unfinished, target, Options.Rename.NONE);
        }
        return outcome;
      } finally {
        to.delete(unfinished, true);
      }
    }
  }

  private void verify(Entry entry, Outcome outcome) throws IOException {
    try {
      if (entry.state() == State.OPEN
          || (FileNames.isWriteOnce(entry.path()) && mount.isBeingWritten(entry.path()))) {
        outcome.warn(entry, "is unfinished");
        return;
      }
      Verification found = authenticate(entry);
      found
          .damage()
          .forEach(damage -> outcome.add(new ShieldException(Reason.DAMAGED, damage.message())));
      if (endsEarly(found)) {
        outcome.warn(entry, "is a log that is open, or was cut short");
      }
    } catch (FileNotFoundException e) {
      outcome.warn(entry, "was moved or deleted meanwhile");
    }
  }

  private Verification authenticate(Entry entry) throws IOException {
    try (StoredFile file = StoredFile.open(storage, entry.path())) {
      return ShieldFile.verify(
          file.streaming(), file.name(), mount.settings().store(), mount.keys());
    }
  }

  private static boolean endsEarly(Verification found) {
    return !found.isDamaged() && (!found.sealed() || found.unreadableBytes() > 0);
  }

  private Outcome rewrite(Predicate<Entry> wanted) throws IOException {
    if (!(storage instanceof DistributedFileSystem || storage instanceof ConfinedLocalFileSystem)) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          "Only HDFS and local disks can replace a file in one step; here, copy with 'hadoop fs -cp'");
    }
    mount.keys();
    List<Entry> entries = root.surveyAtRest();
    Path first = root.folders().get(0);
    Path scratch =
        new Path(storage.getFileStatus(first).isFile() ? first.getParent() : first, Root.SCRATCH);
    storage.delete(scratch, true);
    try {
      return forEach(
          entries,
          wanted,
          (entry, outcome) -> {
            boolean unsealed =
                entry.state() == State.ENCRYPTED
                    && !FileNames.isWriteOnce(entry.path())
                    && endsEarly(authenticate(entry));
            rewrite(entry, new Path(scratch, UUID.randomUUID().toString()));
            if (unsealed) {
              outcome.warn(
                  entry, "had lost its writer, or was cut short; it is now sealed where it ended");
            }
          });
    } finally {
      storage.delete(scratch, true);
    }
  }

  private void rewrite(Entry entry, Path copy) throws IOException {
    Rewriter.encrypt(mount, entry.status(), entry.state() == State.PLAINTEXT, copy, entry.path());
    Rewriter.copyAttributes(storage, entry.status(), storage, copy);
    FileStatus now = storage.getFileStatus(entry.path());
    if (now.getLen() != entry.status().getLen()
        || now.getModificationTime() != entry.status().getModificationTime()) {
      throw new ShieldException(
          Reason.CONFLICT,
          Printable.of(entry.path()) + " changed meanwhile; stop HBase, and run this again");
    }
    if (storage instanceof ConfinedLocalFileSystem local) {
      local.replace(copy, entry.path());
    } else {
      FileUtil.rename(storage, copy, entry.path(), Options.Rename.OVERWRITE);
    }
  }

  private void decrypt(Entry entry, FileSystem to, Path copy) throws IOException {
    try (InputStream in =
            ContentStream.open(mount, entry.path(), mount.settings().readsPlaintext());
        FSDataOutputStream out = Rewriter.createLike(to, entry.status(), copy)) {
      Rewriter.transfer(in, out);
      out.hsync();
    }
    Rewriter.copyAttributes(storage, entry.status(), to, copy);
  }

  /** HBase needs some folders that are empty. */
  private void copyFolders(FileStatus folder, FileSystem to, Path copy) throws IOException {
    if (!folder.isDirectory() || folder.getPath().getName().equals(Root.SCRATCH)) {
      return;
    }
    to.mkdirs(copy);
    Rewriter.copyAttributes(storage, folder, to, copy);
    for (FileStatus child : storage.listStatus(folder.getPath())) {
      copyFolders(child, to, new Path(copy, child.getPath().getName()));
    }
  }

  /** A file whose header cannot be read is a problem for every command, since it may be wanted. */
  private Outcome forEach(List<Entry> entries, Predicate<Entry> wanted, Step step) {
    Outcome outcome = new Outcome();
    entries.forEach(entry -> entry.problem().ifPresent(outcome::add));
    List<Entry> chosen =
        entries.stream().filter(entry -> entry.problem().isEmpty()).filter(wanted).toList();
    long total = chosen.stream().mapToLong(entry -> entry.status().getLen()).sum();
    for (Entry entry : chosen) {
      observer.update(entry.path().getName(), outcome.bytes(), total);
      try {
        step.run(entry, outcome);
        outcome.count(entry);
      } catch (IOException | ShieldException e) {
        outcome.add(entry, e);
      }
    }
    return outcome;
  }

  private static Path moved(Path folder, Path file, Path newFolder) {
    return newFolder.suffix(
        file.toString().substring(folder.toString().replaceFirst("/$", "").length()));
  }

  private static boolean isBelow(Path folder, Path file) {
    return (file + "/").startsWith(folder.toString().replaceFirst("/?$", "/"));
  }
}
