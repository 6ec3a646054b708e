package org.shieldkv.hadoop.internal.pins;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import org.shieldkv.RollbackException;
import org.shieldkv.ShieldException;
import org.shieldkv.internal.text.Printable;

/**
 * Reads the lists of a root, each checked against its parent's. Other processes change them
 * meanwhile, so a mismatch counts only if it lasts while the list stays the same. Thread-safe.
 */
final class ListReader {
  private static final int REMEMBERED_FOLDERS = 20_000;
  private static final int SAME_LOOKS = 2;
  private static final int MAX_LOOKS = 50;

  /**
   * A folder's newest list.
   *
   * @param anchored what the anchor had before the list was read
   * @param hidden the hidden names in the folder
   */
  record Listing(Pin pin, FileList list, RootAnchor.Newest anchored, List<String> hidden) {}

  /** {@code isFresh} says that the list was read for this call, and not remembered. */
  private interface Look<T> {
    T run(ExpectedPins expected, boolean isFresh) throws IOException;
  }

  private final PinnedRoot tree;
  private final PinStorage storage;
  private final LruCache<Path, Listing> known = new LruCache<>(REMEMBERED_FOLDERS);
  private volatile boolean rootHasList;

  ListReader(PinnedRoot tree) {
    this.tree = tree;
    this.storage = tree.storage;
  }

  /** The token is in it, so that a late writer cannot spoil a new folder of the same name. */
  static String prefixOf(Pin folder) {
    return PinStorage.LIST + folder.token().fingerprint().substring(0, 16) + "-";
  }

  /** Zero unless {@code name} is that of a list with {@code prefix}. */
  static long generationOf(String name, String prefix) {
    return name.startsWith(prefix) && name.substring(prefix.length()).matches("[1-9]\\d{0,17}")
        ? Long.parseLong(name.substring(prefix.length()))
        : 0;
  }

  static long newestAmong(List<String> names, String prefix) {
    return names.stream().mapToLong(name -> generationOf(name, prefix)).max().orElse(0);
  }

  /**
   * Runs {@code check} with what the list of its folder says about {@code path}.
   *
   * @param mayBeOld the pins that may come from memory, since the check would notice a newer one
   */
  <T> T checked(Path path, Predicate<Pin> mayBeOld, ZonePins.Check<T> check) throws IOException {
    return look(path, false, mayBeOld, (expected, isFresh) -> check.run(expected));
  }

  Listing read(Path folder) throws IOException {
    return readAfter(folder, null);
  }

  /** The caller has just stored {@code written}, so that need not be read back. */
  Listing readAfter(Path folder, @Nullable Listing written) throws IOException {
    return read(folder, false, written);
  }

  void forget(Path folder) {
    known.removeIf(path -> PinStorage.contains(folder, path));
  }

  private Listing read(Path folder, boolean fromRoot, @Nullable Listing written)
      throws IOException {
    return look(
        folder,
        fromRoot,
        pin -> !fromRoot,
        (expected, isFresh) -> load(folder, expected, isFresh, written));
  }

  private <T> T look(Path path, boolean fromRoot, Predicate<Pin> mayBeOld, Look<T> look)
      throws IOException {
    if (path.equals(tree.root)) {
      return lookAtRoot(look);
    }
    Path folder = path.getParent();
    String name = path.getName();
    Listing remembered = known.get(folder);
    boolean isFresh =
        remembered == null || !isSettled(remembered.list().expected(name, false), mayBeOld);
    FileList list =
        remembered == null || isFresh ? read(folder, fromRoot, null).list() : remembered.list();
    for (int looks = 1, same = 0; ; looks++) {
      try {
        return look.run(tree.moves.expected(path, list), isFresh);
      } catch (ShieldException e) {
        if (!ExpectedPins.isMismatch(e) || same == SAME_LOOKS || looks == MAX_LOOKS) {
          throw e;
        }
      }
      if (tree.adopts()) {
        tree.listed.adopt(folder, List.of(name));
      }
      FileList next = read(folder, true, null).list();
      same = next.id() == list.id() ? same + 1 : 0;
      list = next;
      isFresh = true;
    }
  }

  private <T> T lookAtRoot(Look<T> look) throws IOException {
    Pin pin = new Pin(rootHasList ? Pin.Kind.FOLDER : Pin.Kind.NEW_FOLDER, tree.token(), 0);
    return look.run(new ExpectedPins(List.of(pin), true, rootHasList, false), true);
  }

  /** Only then does an older list promise as much as the newest. */
  private static boolean isSettled(ExpectedPins expected, Predicate<Pin> mayBeOld) {
    return expected.isRequired() && expected.pins().stream().allMatch(mayBeOld.and(Pin::isFinal));
  }

  private Listing load(
      Path folder, ExpectedPins expected, boolean isFresh, @Nullable Listing written)
      throws IOException {
    Listing before = known.get(folder);
    Listing found = null;
    for (Pin pin : expected.pins()) {
      if (pin.isFolder() && (found == null || found.list().generation() == 0)) {
        List<FileList> inMemory = List.of(listOf(pin, written), listOf(pin, before), FileList.NONE);
        Listing next = newest(folder, expected, pin, inMemory);
        found = found != null && next.list().generation() == 0 && pin.isFinal() ? found : next;
      }
    }
    if (found == null) {
      expected.check(folder, storage.stat(folder));
      throw new FileNotFoundException(folder + " is a file, and not a folder");
    }
    FileList list = found.list();
    if (list.generation() == 0 && found.pin().isFinal()) {
      throw ExpectedPins.mismatch(folder, "has no list, or that of another folder");
    }
    String prefix = prefixOf(found.pin());
    if (!isFresh
        && found.hidden().stream()
            .anyMatch(name -> name.startsWith(PinStorage.LIST) && !name.startsWith(prefix))) {
      throw ExpectedPins.mismatch(folder, "may have been made anew");
    }
    if (!tree.accepts()) {
      requireNewest(folder, found, before, isFresh);
    }
    rootHasList |= folder.equals(tree.root) && list.generation() > 0;
    known.put(folder, found);
    return found;
  }

  private void requireNewest(
      Path folder, Listing found, @Nullable Listing before, boolean isFresh) {
    long generation = found.list().generation();
    if (!found.anchored().admits(found.list())) {
      throw RootAnchor.rollback(
          folder,
          "generation " + found.anchored().generation() + " of its list",
          generation < found.anchored().generation() ? "generation " + generation : "another");
    }
    if (tree.rootAnchor.isOn()) {
      if (found.anchored().generation() == 0 && !isFresh) {
        throw RootAnchor.rollback(folder, "a folder that the anchor knows", "one that was deleted");
      }
    } else if (before != null
        && before.pin().isOf(found.pin())
        && generation < before.list().generation()) {
      throw new RollbackException(
          Printable.of(folder),
          "generation " + before.list().generation() + " of its list, which this process has read",
          "generation " + generation,
          "if the folder was restored on purpose, restart this process");
    }
  }

  private static FileList listOf(Pin folder, @Nullable Listing listing) {
    return listing != null && listing.pin().isOf(folder) ? listing.list() : FileList.NONE;
  }

  private Listing newest(Path folder, ExpectedPins expected, Pin pin, List<FileList> inMemory)
      throws IOException {
    RootAnchor.Newest anchored = tree.rootAnchor.newest(pin);
    String prefix = prefixOf(pin);
    for (long vanished = 0; ; ) {
      List<String> hidden;
      try {
        hidden = storage.hiddenIn(folder);
      } catch (FileNotFoundException e) {
        throw expected.absence(folder);
      }
      long generation = newestAmong(hidden, prefix);
      for (FileList list : inMemory) {
        if (list.generation() == generation) {
          return new Listing(pin, list, anchored, hidden);
        }
      }
      Path file = new Path(folder, prefix + generation);
      try {
        PinStorage.SmallFile<FileList> stored =
            storage.read(file, PinStorage.Kind.LIST, FileList::read);
        if (!stored.token().matches(pin.token()) || stored.content().generation() != generation) {
          throw ExpectedPins.mismatch(file, "is another list than its name says");
        }
        return new Listing(pin, stored.content(), anchored, hidden);
      } catch (FileNotFoundException replaced) {
        if (generation <= vanished) {
          throw ExpectedPins.mismatch(file, "is listed, but cannot be opened");
        }
        vanished = generation;
      }
    }
  }
}
