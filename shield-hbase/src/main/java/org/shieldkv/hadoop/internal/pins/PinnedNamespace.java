package org.shieldkv.hadoop.internal.pins;

import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.ParentNotDirectoryException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathIsNotEmptyDirectoryException;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.functional.FunctionRaisingIOE;
import org.shieldkv.ShieldException;
import org.shieldkv.internal.anchor.AuditEvent;
import org.shieldkv.internal.text.Printable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The storage's files and folders, each held to its pin if it is in a root. Thread-safe. */
public final class PinnedNamespace implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(PinnedNamespace.class);

  /** Renames in the storage, and returns whether it has. */
  public interface Move {
    boolean run() throws IOException;
  }

  private final Roots roots;
  private final PinStorage storage;

  public PinnedNamespace(PinStorage storage) {
    this.roots = new Roots(storage);
    this.storage = storage;
  }

  /** Says that {@code root} is one of HBase's, whatever the storage shows. */
  public void declare(Path root) {
    roots.declare(root);
  }

  public ListMaintenance maintenance() {
    return new ListMaintenance(roots);
  }

  /** Whether it is below a root that has pins. */
  public boolean isPinned(Path path) throws IOException {
    PinnedRoot tree = roots.of(path);
    return tree.isPinned() && !path.equals(tree.root);
  }

  /** The same for what is about to be moved there, which may start a root. */
  public boolean willBePinned(Path path) throws IOException {
    roots.toCreate(path);
    return isPinned(path);
  }

  /** Whether a file that is written for this place gets a token that binds it to its pin. */
  public boolean admitsRooted(Path path) throws IOException {
    return roots.of(path).admitsRooted();
  }

  /** The pins of a folder may be old, and so may those of a file that {@code isWriteOnce}. */
  public CheckedFile find(Path path, boolean isWriteOnce) throws IOException {
    return attempt(path, tree -> tree.find(path, pin -> isWriteOnce || pin.isFolder()));
  }

  public Optional<CheckedFile> findIfPresent(Path path) throws IOException {
    try {
      return Optional.of(attempt(path, tree -> tree.find(path)));
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
  }

  public List<CheckedFile> list(Path folder) throws IOException {
    return attempt(folder, tree -> tree.list(folder));
  }

  /** {@code opener} throws unless the file is as expected. It may be run again. */
  public <T> T open(Path file, FunctionRaisingIOE<ExpectedPins, T> opener) throws IOException {
    ZonePins.Check<T> opening =
        expected -> {
          try {
            return opener.apply(expected);
          } catch (FileNotFoundException e) {
            throw expected.isPinned() && expected.pins().stream().noneMatch(Pin::isFolder)
                ? expected.absence(file)
                : e;
          }
        };
    return attempt(file, tree -> tree.pinsOf(file).checked(file, opening));
  }

  public boolean makeFolders(Path folder, FsPermission permission) throws IOException {
    PinnedRoot tree = roots.toCreate(folder);
    if (!tree.isPinned() || folder.equals(tree.root) || Zone.isInPool(tree.relative(folder))) {
      boolean made = storage.fs().mkdirs(folder, permission);
      afterUnpinned(tree, folder);
      return made;
    }
    requireShown(folder);
    CheckedFile found = findIfPresent(folder).orElse(null);
    if (found != null && found.status().isFile()) {
      throw new FileAlreadyExistsException("Path is not a directory: " + folder);
    }
    if (found == null) {
      makeParents(folder);
    }
    if (!tree.isListed(folder)) {
      storage.makeFolder(folder, permission);
    } else if (found == null) {
      tree.listed.makeFolder(folder, permission);
    } else if (!found.pins().stream().allMatch(Pin::isFinal)) {
      tree.listed.requireList(folder);
    }
    return true;
  }

  /** Makes the checks and the folders for a new file. */
  public WriterPin create(Path file, boolean replaces, boolean makesFolders) throws IOException {
    WriterPin writing = new WriterPin(roots, roots.toCreate(file), file, replaces);
    if (isPinned(file)) {
      requireShown(file);
      if (findIfPresent(file)
          .filter(found -> !replaces || found.status().isDirectory())
          .isPresent()) {
        throw new FileAlreadyExistsException(file + " already exists");
      }
      if (makesFolders && !writing.mayMakeFolders()) {
        makeParents(file);
      }
    }
    return writing;
  }

  public boolean delete(Path path, boolean recursive) throws IOException {
    if (!isPinned(path)) {
      return moveUnpinned(path, path, () -> storage.fs().delete(path, recursive));
    }
    PinnedRoot tree = roots.of(path);
    CheckedFile found = findIfPresent(path).orElse(null);
    if (found == null) {
      return false;
    }
    if (found.status().isDirectory() && !tree.isListed(path)) {
      if (!recursive && tree.list(path).isEmpty()) {
        for (String orphan : storage.hiddenIn(path)) {
          storage.deleteIfAbandoned(PinStorage.child(path, orphan));
        }
      }
      return storage.fs().delete(path, recursive);
    }
    if (found.status().isDirectory() && !recursive) {
      if (!tree.list(path).isEmpty()) {
        throw new PathIsNotEmptyDirectoryException(path.toString());
      }
      tree.listed.closeEmpty(path);
    }
    List<Pin> anchored = ListMaintenance.anchoredAt(tree, path, found.pins());
    tree.pinsOf(path).leaving(path, found.pins());
    if (!deleteAtOnce(found.status())) {
      return false;
    }
    left(tree, found, path, anchored);
    return true;
  }

  /** For a rename that neither starts nor ends below a root with pins. */
  public boolean moveUnpinned(Path source, Path target, Move move) throws IOException {
    PinnedRoot from = roots.of(source);
    PinnedRoot to = roots.of(target);
    if (!move.run()) {
      return false;
    }
    if (source.equals(from.root)) {
      if (source.equals(target)) {
        from.rootAnchor.release(
            AuditEvent.here(AuditEvent.Action.RELEASE, "The root was deleted", ""));
      }
      roots.forget(source);
    } else if (roots.isOutside(from)) {
      roots.forget(source);
    } else {
      afterUnpinned(from, source);
    }
    if (!target.equals(source)) {
      afterUnpinned(to, target);
    }
    return true;
  }

  /** Whether a folder can be renamed in one step, since the lists inside it stay good. */
  public boolean movesWhole(Path source, Path target) throws IOException {
    return isPinned(source)
        && roots.of(source).isListed(source)
        && roots.of(target).isListed(target)
        && roots.of(source).mode == roots.of(target).mode;
  }

  /**
   * Renames a file, or a folder that {@link #movesWhole}, to a name that is free or is replaced.
   */
  public boolean move(CheckedFile found, Path source, Path target, boolean replaces, Move move)
      throws IOException {
    PinnedRoot from = roots.of(source);
    Pin pin = pinToMove(from, found, source, target);
    PinnedRoot to = roots.of(target);
    if (isPinned(target)) {
      requireShown(target);
    }
    if (from.equals(to) && from.isListed(source) && to.isListed(target)) {
      from.listed.moving(source, target, pin, replaces);
    } else {
      if (isPinned(target)) {
        to.pinsOf(target).arriving(target, pin, replaces);
      }
      from.pinsOf(source).leaving(source, List.of(pin));
    }
    if (!move.run()) {
      return false;
    }
    if (isPinned(target)) {
      roots.of(target).pinsOf(target).arrived(target, pin);
    }
    List<Pin> anchored =
        found.pins().stream().filter(old -> !old.isFolder() && !old.isFinal()).toList();
    left(from, new CheckedFile(found.status(), List.of(pin), true), source, anchored);
    return true;
  }

  /** Moves a hidden file that this process has written to {@code target}. */
  public boolean moveIn(Pin pin, Path target, boolean replaces, Move move) throws IOException {
    ZonePins pins = roots.of(target).pinsOf(target);
    pins.arriving(target, pin, replaces);
    if (!move.run()) {
      return false;
    }
    roots.refresh(roots.of(target)).pinsOf(target).arrived(target, pin);
    return true;
  }

  @Override
  public void close() {
    roots.close();
  }

  /** A mismatch may only mean that the root was upgraded, or that the path is in one. */
  private <T> T attempt(Path path, FunctionRaisingIOE<PinnedRoot, T> step) throws IOException {
    PinnedRoot tree = roots.of(path);
    try {
      return step.apply(tree);
    } catch (ShieldException e) {
      PinnedRoot now = ExpectedPins.isMismatch(e) ? roots.search(path) : tree;
      if (now.equals(tree)) {
        throw e;
      }
      return step.apply(now);
    }
  }

  private void makeParents(Path path) throws IOException {
    try {
      makeFolders(path.getParent(), FsPermission.getDirDefault());
    } catch (FileAlreadyExistsException e) {
      throw new ParentNotDirectoryException(e.getMessage());
    }
  }

  /** The pin travels with the file, so that whatever was put in its place is refused there too. */
  private Pin pinToMove(PinnedRoot from, CheckedFile found, Path source, Path target)
      throws IOException {
    if (found.status().isDirectory()) {
      if (from.adopts()) {
        ListMaintenance.adoptBelow(from, source);
      }
      from.listed.requireList(source);
      return from.lists.read(source).pin();
    }
    try {
      return open(
          source,
          expected -> {
            if (expected.pins().size() == 1) {
              return expected.pins().get(0);
            }
            Pin now = from.inspect(source, expected);
            return expected.pins().stream().filter(now::isOf).findAny().orElse(now);
          });
    } catch (ShieldException e) {
      // HBase's cleaners must be able to archive what a crash has left unfinished.
      if (ExpectedPins.isMismatch(e)
          && isPinned(source)
          && !from.isListed(source)
          && !roots.of(target).isListed(target)) {
        return Pin.ofNothing();
      }
      throw e;
    }
  }

  /** If this fails, the next change of the list finds that it has gone. */
  private void left(PinnedRoot tree, CheckedFile found, Path path, List<Pin> anchored) {
    if (found.status().isDirectory()) {
      tree.lists.forget(path);
    }
    roots.openLogs.keySet().removeIf(log -> PinStorage.contains(path, log));
    try {
      tree.pinsOf(path).left(path, found.pins());
      anchored.forEach(tree.rootAnchor::forget);
    } catch (IOException | ShieldException e) {
      LOG.warn("{} has gone, but its pin is still there", Printable.of(path), e);
    }
  }

  /** A crash must not leave a folder with a part of what its list names. */
  private boolean deleteAtOnce(FileStatus status) throws IOException {
    Path path = status.getPath();
    if (status.isDirectory() && storage.fs() instanceof RawLocalFileSystem) {
      Path aside = PinStorage.temporaryBeside(path);
      if (!storage.fs().rename(path, aside)) {
        return false;
      }
      storage.fs().delete(aside, true);
      return true;
    }
    return storage.fs().delete(path, status.isDirectory());
  }

  /** An upgrade that has begun meanwhile may have passed this place before the change. */
  private void afterUnpinned(PinnedRoot before, Path path) throws IOException {
    PinnedRoot now = before.isPinned() ? before : roots.refresh(before);
    if (!before.isPinned() && now.isPinned()) {
      ListMaintenance.adoptAt(now.in(PinnedRoot.Mode.UPGRADING), path);
    }
  }

  private static void requireShown(Path path) throws IOException {
    if (PinStorage.isHidden(path)) {
      throw new IOException(Printable.of(path) + " has a name that SHIELD keeps for its lists");
    }
  }
}
