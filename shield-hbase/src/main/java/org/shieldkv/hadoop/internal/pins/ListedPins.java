package org.shieldkv.hadoop.internal.pins;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathIsNotEmptyDirectoryException;
import org.apache.hadoop.fs.permission.FsPermission;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.hadoop.internal.pins.FileList.Item;
import org.shieldkv.hadoop.internal.pins.FileList.State;
import org.shieldkv.internal.format.Token;

/** The pins of {@link Zone#LISTED}: what each step of a change does to a folder's list. */
final class ListedPins implements ZonePins {
  /** An item of this name says that the folder is about to be deleted for being empty. */
  private static final String ITSELF = ".";

  private final PinnedRoot tree;
  private final PinStorage storage;
  final ListWriter writer;

  ListedPins(PinnedRoot tree) {
    this.tree = tree;
    this.storage = tree.storage;
    this.writer = new ListWriter(tree);
  }

  @Override
  public <T> T checked(Path path, Check<T> check) throws IOException {
    return tree.lists.checked(
        path, pin -> true, expected -> check.run(tree.raised(path, expected)));
  }

  @Override
  public void creating(Path path, Pin pin, boolean replaces) throws IOException {
    arriving(path, pin, replaces);
  }

  @Override
  public void arriving(Path path, Pin pin, boolean replaces) throws IOException {
    writer.update(path.getParent(), draft -> announce(draft, path, pin, replaces));
  }

  @Override
  public void arrived(Path path, Pin pin) throws IOException {
    written(path, pin, Map.of());
  }

  @Override
  public void written(Path path, Pin pin, Map<Path, Pin> siblings) throws IOException {
    writer.update(
        path.getParent(),
        draft -> {
          confirm(draft, path, pin);
          siblings.forEach(
              (sibling, now) -> change(draft, sibling, List.of(now), item -> item.grownTo(now)));
        });
  }

  @Override
  public void leaving(Path path, List<Pin> pins) throws IOException {
    leaving(path, pins, "");
  }

  @Override
  public void left(Path path, List<Pin> pins) throws IOException {
    writer.update(
        path.getParent(),
        draft -> {
          // It may have come back meanwhile.
          boolean isGone = !draft.itemsOf(path.getName()).isEmpty() && storage.stat(path).isEmpty();
          Set<State> dropped =
              isGone ? Set.of(State.LEAVING, State.PRESENT) : Set.of(State.LEAVING);
          change(draft, path, pins, item -> dropped.contains(item.state()) ? null : item);
        });
  }

  /** Before a rename between two listed places. */
  void moving(Path source, Path target, Pin pin, boolean replaces) throws IOException {
    arriving(target, pin, replaces);
    leaving(source, List.of(pin), tree.relative(target));
  }

  /** Returns false if it is still arriving, and is not stored. */
  boolean confirmIfStored(Path path, Pin pin) throws IOException {
    AtomicBoolean isMissing = new AtomicBoolean();
    writer.update(
        path.getParent(),
        draft -> {
          boolean isArriving =
              draft.itemsOf(path.getName()).stream()
                  .anyMatch(item -> item.state() == State.ARRIVING && item.pin().isOf(pin));
          isMissing.set(isArriving && storage.stat(path).isEmpty());
          if (isArriving && !isMissing.get()) {
            confirm(draft, path, pin);
          }
        });
    return !isMissing.get();
  }

  /** Whoever finds it half made finishes it. Its parent must exist. */
  void makeFolder(Path folder, FsPermission permission) throws IOException {
    Pin pin = new Pin(Pin.Kind.NEW_FOLDER, Token.random(), 0);
    ListWriter.Change announcement =
        draft -> {
          if (draft.itemsOf(folder.getName()).stream()
              .noneMatch(
                  item -> item.state() == State.PRESENT || item.pin().kind() == pin.kind())) {
            announce(draft, folder, pin, false);
          }
        };
    long start = System.currentTimeMillis();
    writer.update(folder.getParent(), announcement);
    storage.makeFolder(folder, permission);
    if (PinStorage.isAbandoned(start - PinStorage.ABANDONED.toMillis() / 2)) {
      // After such a pause, another process may have dropped it.
      writer.update(folder.getParent(), announcement);
    }
    requireList(folder);
  }

  /** Gives a folder its first list if it has none, and has that anchored. */
  void requireList(Path folder) throws IOException {
    writer.update(folder, draft -> {});
  }

  /** Stores the list again, under a new key. */
  void renew(Path folder) throws IOException {
    writer.update(folder, FileList::touch);
  }

  /** Throws unless the folder is empty, and keeps it so. */
  void closeEmpty(Path folder) throws IOException {
    writer.update(
        folder,
        draft -> {
          if (!Set.of(ITSELF).containsAll(draft.names())) {
            throw new PathIsNotEmptyDirectoryException(folder.toString());
          }
          draft.set(ITSELF, List.of(new Item(Pin.ofNothing(), State.LEAVING)));
        });
  }

  /** Makes the list agree with whatever is stored under these names. */
  void adopt(Path folder, Collection<String> names) throws IOException {
    Map<String, Pin> inspected = new HashMap<>();
    writer.update(
        folder,
        draft -> {
          for (String name : names) {
            try {
              adopt(draft, PinStorage.child(folder, name), inspected);
            } catch (FileNotFoundException gone) {
              if (draft.expected(name, false).isRequired()
                  || draft.itemsOf(name).stream().anyMatch(Item::isMovingOut)) {
                tree.adopted.add(PinStorage.child(folder, name));
                draft.set(name, List.of());
              }
            }
          }
        });
  }

  /** Ends the changes that were announced, and have since been made or abandoned. */
  void settle(Path folder, FileList draft) throws IOException {
    for (String name : List.copyOf(draft.names())) {
      List<Item> items = draft.itemsOf(name);
      boolean isAbandoned =
          items.stream().allMatch(item -> PinStorage.isAbandoned(item.sinceMillis()));
      if (items.size() == 1 && items.get(0).state() == State.PRESENT) {
        continue;
      }
      if (name.equals(ITSELF)) {
        draft.set(name, isAbandoned ? List.of() : items);
        continue;
      }
      ExpectedPins expected = draft.expected(name, true);
      Path path = PinStorage.child(folder, name);
      State sole = items.size() == 1 ? items.get(0).state() : null;
      if (expected.isRequired()) {
        if (isAbandoned) {
          draft.setPresent(name, expected.pins().get(0));
        }
      } else if (storage.stat(path).isEmpty()) {
        if ((isAbandoned || sole == State.LEAVING) && !isEndOfMove(draft, path)) {
          draft.set(name, List.of());
        }
      } else if (sole == State.ARRIVING || (sole != null && isAbandoned)) {
        draft.setPresent(name, items.get(0).pin());
      } else if (isAbandoned) {
        identify(path, expected).ifPresent(pin -> draft.setPresent(name, pin));
      }
    }
  }

  /**
   * Only a reader may drop such an item, once it has found the other end; see {@link
   * PendingRenames}.
   */
  private boolean isEndOfMove(FileList draft, Path path) {
    String place = tree.relative(path);
    return draft.itemsOf(path.getName()).stream().anyMatch(Item::isMovingOut)
        || draft.names().stream()
            .flatMap(name -> draft.itemsOf(name).stream())
            .anyMatch(item -> item.target().equals(place));
  }

  /** See {@link Item} for {@code target}. */
  private void leaving(Path path, List<Pin> pins, String target) throws IOException {
    Function<Item, @Nullable Item> leave =
        item -> new Item(item.pin(), State.LEAVING, System.currentTimeMillis(), target);
    writer.update(path.getParent(), draft -> change(draft, path, pins, leave));
  }

  private void announce(FileList draft, Path path, Pin pin, boolean replaces) throws IOException {
    if (!draft.itemsOf(ITSELF).isEmpty()) {
      throw new FileNotFoundException(path.getParent() + " is being deleted");
    }
    List<Item> items = new ArrayList<>(List.of(new Item(pin, State.ARRIVING)));
    for (Item other : draft.itemsOf(path.getName())) {
      if (!other.pin().isOf(pin)) {
        items.add(
            replaces && other.state() == State.PRESENT
                ? new Item(other.pin(), State.LEAVING)
                : other);
      }
    }
    draft.set(path.getName(), items);
  }

  /** Its announcement may be gone after a long pause, and there was none under format 1. */
  private void confirm(FileList draft, Path path, Pin pin) throws IOException {
    List<Item> items = draft.itemsOf(path.getName());
    Item own = items.stream().filter(item -> item.pin().isOf(pin)).findAny().orElse(null);
    if (own == null) {
      boolean isContested =
          items.stream().anyMatch(item -> item.pin().length() > 0 || item.pin().isFolder());
      if (isContested
          ? identify(path, ExpectedPins.only(pin)).isEmpty()
          : storage.stat(path).isEmpty()) {
        throw new FileNotFoundException(path + " has been moved, replaced or deleted meanwhile");
      }
      draft.setPresent(path.getName(), pin);
    } else if (own.state() == State.LEAVING) {
      change(draft, path, List.of(pin), item -> item.grownTo(pin));
    } else if (own.state() != State.PRESENT
        || items.size() > 1
        || !own.pin().and(pin).equals(own.pin())) {
      draft.setPresent(path.getName(), own.pin().and(pin));
    }
  }

  private void adopt(FileList draft, Path path, Map<String, Pin> inspected) throws IOException {
    FileStatus status = storage.fs().getFileStatus(path);
    ExpectedPins expected = draft.expected(path.getName(), tree.admitsRooted());
    if (expected.admits(status) && (status.isDirectory() || identify(path, expected).isPresent())) {
      return;
    }
    // A busy folder may take many drafts, and a large one has many files to open.
    String version = path.getName() + "/" + status.getModificationTime() + "/" + status.getLen();
    Pin pin =
        status.isDirectory()
            ? new Pin(Pin.Kind.NEW_FOLDER, Token.random(), 0)
            : inspected.get(version);
    if (pin == null) {
      pin = tree.asFound(path);
      inspected.put(version, pin);
    }
    expected.pins().stream().filter(old -> !old.isFinal()).forEach(tree.rootAnchor::forget);
    tree.adopted.add(path);
    draft.setPresent(path.getName(), pin);
  }

  /** The one of the expected pins that the file matches. */
  Optional<Pin> identify(Path file, ExpectedPins expected) throws IOException {
    for (Pin pin : expected.pins()) {
      try {
        if (!pin.isFolder()) {
          tree.inspect(file, tree.raised(file, expected.with(List.of(pin))));
          return Optional.of(pin);
        }
      } catch (FileNotFoundException gone) {
        break;
      } catch (ShieldException e) {
        ExpectedPins.rethrowUnlessMismatch(e);
      }
    }
    return Optional.empty();
  }

  /** Replaces the items that have one of {@code pins}, and drops those that become null. */
  private static void change(
      FileList draft, Path path, List<Pin> pins, Function<Item, @Nullable Item> change) {
    List<Item> items = new ArrayList<>();
    for (Item item : draft.itemsOf(path.getName())) {
      Item next = pins.stream().anyMatch(item.pin()::isOf) ? change.apply(item) : item;
      if (next != null) {
        items.add(next);
      }
    }
    draft.set(path.getName(), items);
  }
}
