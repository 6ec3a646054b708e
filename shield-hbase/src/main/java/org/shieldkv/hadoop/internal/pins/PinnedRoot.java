package org.shieldkv.hadoop.internal.pins;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.internal.format.Token;
import org.shieldkv.internal.text.Printable;

/** A root with the mark that it had when it was last looked at, or all that is in no root. */
final class PinnedRoot {
  private static final int MAX_LISTINGS = 50;

  /** What becomes of a file that does not agree with the pins. */
  enum Mode {
    /** There are no pins, and no file may be one that was written for them. */
    UNPINNED,
    /** The same, though an unfinished upgrade has left lists. */
    LAPSED,
    /** A file in format 1 is pinned as it is. */
    UPGRADING,
    /** It is refused. */
    STRICT,
    /** Any file is pinned as it is. */
    ACCEPTING
  }

  final Path root;
  final Mode mode;
  final PinStorage storage;
  final RootAnchor rootAnchor;
  final ListReader lists;
  final ListedPins listed;
  final PendingRenames moves;

  /** The names whose pins this object has added, changed or dropped. */
  final Set<Path> adopted = ConcurrentHashMap.newKeySet();

  private final @Nullable Token token;
  private final VoucherPins vouchers;

  @SuppressWarnings("NullAway") // Its parts only keep a reference to it.
  PinnedRoot(
      Path root, Mode mode, @Nullable Token token, PinStorage storage, RootAnchor rootAnchor) {

    this.root = root;
    this.mode = mode;
    this.token = token;
    this.storage = storage;

    this.rootAnchor = rootAnchor;
    this.lists = new ListReader(this);
    this.listed = new ListedPins(this);
    this.moves = new PendingRenames(this);
    this.vouchers = new VoucherPins(this);
  }

  PinnedRoot in(Mode other) {
    return new PinnedRoot(root, other, token, storage, rootAnchor);
  }

  boolean isPinned() {
    return token != null;
  }

  Token token() {
    return Objects.requireNonNull(token);
  }

  boolean adopts() {
    return mode == Mode.UPGRADING || accepts();
  }

  boolean accepts() {
    return mode == Mode.ACCEPTING;
  }

  boolean admitsRooted() {
    return mode == Mode.STRICT || accepts();
  }

  String relative(Path path) {
    return path.toUri().getPath().substring(root.toUri().getPath().length()).replaceFirst("^/", "");
  }

  Zone zoneOf(Path path) {
    return Zone.of(relative(path));
  }

  boolean isListed(Path path) {
    return isPinned() && zoneOf(path) == Zone.LISTED;
  }

  ZonePins pinsOf(Path path) {
    return switch (zoneOf(path)) {
      // An upgrade may come between the writing of a file and its commit.
      case SCRATCH -> new ScratchPins(admitsRooted());
      case VOUCHED -> isPinned() ? vouchers : ZonePins.NONE;
      case LISTED -> isPinned() ? listed : ZonePins.NONE;
    };
  }

  CheckedFile find(Path path) throws IOException {
    return find(path, pin -> false);
  }

  /** See {@link ListReader#checked} for {@code mayBeOld}. */
  CheckedFile find(Path path, Predicate<Pin> mayBeOld) throws IOException {
    if (isPinned() && PinStorage.isHidden(path)) {
      throw new FileNotFoundException("File does not exist: " + path);
    }
    if (isListed(path)) {
      return lists.checked(path, mayBeOld, expected -> expected.check(path, storage.stat(path)));
    }
    try {
      return unlisted(storage.fs().getFileStatus(path));
    } catch (FileNotFoundException e) {
      if (isPinned() && ScratchPins.forgetEdits(path) && isPresent(path.getParent())) {
        throw ExpectedPins.mismatch(path, "is missing, though this process has written it");
      }
      throw e;
    }
  }

  private boolean isPresent(Path path) throws IOException {
    try {
      find(path);
      return true;
    } catch (FileNotFoundException e) {
      return false;
    }
  }

  /** Throws unless it is just what the folder's list names. */
  List<CheckedFile> list(Path folder) throws IOException {
    for (int listings = 0; listings < MAX_LISTINGS; listings++) {
      FileStatus[] stored;
      try {
        stored = storage.fs().listStatus(folder);
      } catch (FileNotFoundException e) {
        find(folder);
        continue;
      }
      if (stored.length == 1 && stored[0].getPath().depth() == folder.depth()) {
        return List.of(isListed(folder) ? find(folder) : unlisted(stored[0]));
      }
      List<FileStatus> shown = shown(folder, stored);
      Optional<List<CheckedFile>> found =
          isListed(folder)
              ? compare(folder, shown)
              : Optional.of(shown.stream().map(this::unlisted).toList());
      if (found.isPresent()) {
        return found.get();
      }
    }
    throw new IOException(Printable.of(folder) + " keeps changing while it is listed");
  }

  /** Adds what the anchor knows of open logs. Whoever opens a dead server's log takes it over. */
  ExpectedPins raised(Path file, ExpectedPins expected) {
    return expected.with(
        expected.pins().stream().map(pin -> rootAnchor.raise(pin, Zone.isGivenUp(file))).toList());
  }

  /** Under {@link Mode#ACCEPTING}, a file that cannot be read gets a pin that keeps it so. */
  Pin asFound(Path file) throws IOException {
    try {
      return inspect(file, accepts() ? ExpectedPins.ANYTHING : ExpectedPins.UNPINNED);
    } catch (ShieldException e) {
      rethrowUnlessAccepted(e);
      return Pin.ofNothing();
    }
  }

  Pin inspect(Path file, ExpectedPins expected) throws IOException {
    return storage.inspector().inspect(file, expected);
  }

  /** Only a mismatch is passed over, and only under {@link Mode#ACCEPTING}. */
  void rethrowUnlessAccepted(ShieldException e) {
    if (!accepts() || !ExpectedPins.isMismatch(e)) {
      throw e;
    }
  }

  private List<FileStatus> shown(Path folder, FileStatus[] stored) {
    List<FileStatus> shown = new ArrayList<>();
    for (FileStatus status : stored) {
      if (!PinStorage.isHidden(status.getPath())) {
        shown.add(status);
      } else if (mode == Mode.UNPINNED
          && !status.getPath().getName().startsWith(PinStorage.TEMPORARY)) {
        throw ExpectedPins.mismatch(
            folder, "is of a root in format 2, whose " + PinStorage.MARK + " is missing");
      }
    }
    return shown;
  }

  /** Empty if a file has gone meanwhile, since what has taken its place may then be hidden. */
  private Optional<List<CheckedFile>> compare(Path folder, List<FileStatus> stored)
      throws IOException {
    FileList list = lists.read(folder).list();
    SortedMap<String, CheckedFile> found = new TreeMap<>();
    Set<String> doubtful = new TreeSet<>();
    for (FileStatus status : stored) {
      String name = status.getPath().getName();
      ExpectedPins expected = list.expected(name, false);
      if (!isListed(PinStorage.child(folder, name))) {
        found.put(name, unlisted(status));
      } else if (expected.admits(status) && !list.isMoving(name)) {
        found.put(name, new CheckedFile(status, expected.pins(), true));
      } else {
        doubtful.add(name);
      }
    }
    for (String name : list.names()) {
      if (!found.containsKey(name)
          && (list.expected(name, false).isRequired() || list.isMoving(name))) {
        doubtful.add(name);
      }
    }
    if (adopts() && !doubtful.isEmpty()) {
      listed.adopt(folder, doubtful);
    }
    for (String name : doubtful) {
      try {
        found.put(name, find(PinStorage.child(folder, name)));
      } catch (FileNotFoundException gone) {
        if (list.expected(name, false).isRequired()
            || (list.itemsOf(name).stream().anyMatch(FileList.Item::isMovingOut)
                && lists.read(folder).list().id() != list.id())) {
          return Optional.empty();
        }
      }
    }
    return Optional.of(List.copyOf(found.values()));
  }

  private CheckedFile unlisted(FileStatus status) {
    return new CheckedFile(
        status, List.of(), isPinned() && zoneOf(status.getPath()) != Zone.SCRATCH);
  }
}
