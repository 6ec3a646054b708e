package org.shieldkv.hadoop.internal.root;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.hadoop.internal.ConfinedLocalFileSystem;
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

  interface Step {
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
    return new Decryption(root, this).copyTo(destination);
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

  /** A file whose header cannot be read is a problem for every command, since it may be wanted. */
  Outcome forEach(List<Entry> entries, Predicate<Entry> wanted, Step step) {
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
}
