package org.shieldkv.hadoop.internal.maintenance;

import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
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
import org.shieldkv.hadoop.internal.ContentStream;
import org.shieldkv.hadoop.internal.Mount;
import org.shieldkv.hadoop.internal.Rewriter;
import org.shieldkv.hadoop.internal.pins.ExpectedPins;
import org.shieldkv.hadoop.internal.pins.Pin;
import org.shieldkv.hadoop.internal.pins.PinStorage;
import org.shieldkv.internal.maintenance.FileInfo.State;
import org.shieldkv.internal.maintenance.FileLoop;
import org.shieldkv.internal.maintenance.Findings;
import org.shieldkv.internal.text.Printable;

/**
 * The work of {@code shield encrypt} and {@code shield rekey} on a root. A copy keeps its file's
 * token, so that no pin changes, and on HDFS it replaces that file wherever HBase has moved it.
 */
final class RootRewriter implements Closeable {
  private static final int MAX_PASSES = 10;

  private final RootFiles root;
  private final RootCommands commands;
  private final Mount mount;
  private final FileSystem storage;

  RootRewriter(RootFiles root, RootCommands commands) {
    this.root = root;
    this.commands = commands;
    this.mount = root.mount();
    this.storage = mount.storage();
  }

  boolean isSupported() {
    return storage instanceof DistributedFileSystem || storage instanceof ConfinedLocalFileSystem;
  }

  /** Removes the folder in which copies wait. */
  @Override
  public void close() throws IOException {
    storage.delete(scratch(), true);
  }

  Findings run(Predicate<RootFile> wanted) throws IOException {
    if (!isSupported()) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          "Only HDFS and local disks can replace a file in one step; here, copy with 'hadoop fs -cp'");
    }
    mount.keys();
    if (!followsFiles()) {
      root.surveyAtRest();
    }
    List<RootFile> entries = root.surveyWhole();
    Findings findings = new Findings();
    for (RootFile entry : entries) {
      root.problemOf(entry).ifPresent(problem -> findings.addProblem(entry.path(), problem));
    }
    List<RootFile> chosen = entries.stream().filter(wanted).toList();

    for (int pass = 0; pass < MAX_PASSES && !chosen.isEmpty(); pass++) {
      Set<Optional<?>> moved = ConcurrentHashMap.newKeySet();
      FileLoop.Step<RootFile> step =
          (entry, own, position) -> {
            try {
              rewrite(entry, own);
            } catch (FileNotFoundException e) {
              moved.add(entry.info().key());
            } catch (IOException | ShieldException e) {
              own.addProblem(entry.path(), e);
            }
          };
      findings.addAll(commands.loopOver(chosen).inParallel(step));
      chosen =
          moved.isEmpty()
              ? List.of()
              : root.surveyWithPins().stream()
                  .filter(wanted.and(entry -> moved.contains(entry.info().key())))
                  .toList();
    }
    chosen.forEach(entry -> findings.leave(entry.info().path()));
    if (!findings.remaining().isEmpty()) {
      findings.note(
          "HBase is writing the files that are left. It rolls each log within an hour, or on 'wal_roll'; then run this again");
    }
    return findings;
  }

  void rewrite(RootFile entry, Findings findings) throws IOException {
    Path path = entry.path();
    if (mount.isBeingWritten(path)) {
      findings.leave(entry.info().path());
      return;
    }
    if (path.getName().startsWith(PinStorage.LIST)) {
      mount.names().maintenance().renewList(path.getParent());
    } else {
      FileStatus before = storage.getFileStatus(path);
      try (ContentStream content = open(entry)) {
        if (!PinStorage.lastingPath(storage.getFileStatus(path))
            .equals(PinStorage.lastingPath(before))) {
          throw new FileNotFoundException();
        }
        boolean isUnsealed = content.pin().kind() == Pin.Kind.OPEN_FILE;
        replace(before, content, Rewriter.Form.successor(mount, path, content));
        if (isUnsealed) {
          findings.warn(
              entry.path(),
              "had lost its writer, or was cut short; it is now sealed where it ended");
        }
      }
    }
    findings.count(entry.path(), entry.info().bytes());
  }

  /** Puts {@code content} in the place of the file that had the status {@code before}. */
  void replace(FileStatus before, InputStream content, Rewriter.Form form) throws IOException {
    Path copy = new Path(scratch(), UUID.randomUUID().toString());
    Path target = followsFiles() ? PinStorage.lastingPath(before) : before.getPath();
    try {
      Rewriter.encrypt(mount, content, before, copy, form);
      FileStatus now = storage.getFileStatus(target);
      if (now.getLen() != before.getLen() || mount.isBeingWritten(target)) {
        throw new ShieldException(
            Reason.CONFLICT, Printable.of(before.getPath()) + " changed meanwhile; run this again");
      }
      Rewriter.copyAttributes(storage, now, storage, copy);
      if (storage instanceof ConfinedLocalFileSystem local) {
        local.replace(copy, target);
      } else {
        FileUtil.rename(storage, copy, target, Options.Rename.OVERWRITE);
      }
    } catch (IOException | RuntimeException e) {
      storage.delete(copy, false);
      if (!storage.exists(target)) {
        throw new FileNotFoundException();
      }
      throw e;
    }
  }

  private Path scratch() throws IOException {
    Path first = root.folders().get(0);
    return new Path(root.isFile(first) ? first.getParent() : first, RootFiles.SCRATCH);
  }

  /** Whoever reads a voucher, a mark or a scratch file checks its token, which the copy keeps. */
  private ContentStream open(RootFile entry) throws IOException {
    Path path = entry.path();
    return PinStorage.isHidden(path) || root.isScratch(path)
        ? ContentStream.open(mount, path, ExpectedPins.ANYTHING)
        : ContentStream.open(mount, path, entry.state() == State.PLAINTEXT);
  }

  /** Only then can a file be replaced while HBase may move it. A router knows no ids. */
  private boolean followsFiles() throws IOException {
    FileStatus first = storage.getFileStatus(root.folders().get(0));
    Path lasting = PinStorage.lastingPath(first);
    return !lasting.equals(first.getPath()) && storage.exists(lasting);
  }
}
