package org.shieldkv.hadoop.internal.pins;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.AccessControlException;
import org.shieldkv.hadoop.internal.pins.FileList.Item;

/**
 * Finishes the renames that a reader finds made but not confirmed. The storage can stop a mover at
 * that point, and could otherwise show the file in its new place for a while, or in neither.
 */
final class PendingRenames {
  private final PinnedRoot tree;

  PendingRenames(PinnedRoot tree) {
    this.tree = tree;
  }

  /** What may be found at {@code path}, whose folder has {@code list}. */
  ExpectedPins expected(Path path, FileList list) throws IOException {
    ExpectedPins listed = list.expected(path.getName(), tree.admitsRooted());
    if (!list.isMoving(path.getName())) {
      return listed;
    }
    boolean isStored = tree.storage.stat(path).isPresent();
    List<Pin> pins = new ArrayList<>();
    boolean isRequired = false;
    for (Item item : list.itemsOf(path.getName())) {
      if (item.isMovingIn()) {
        if (isStored && isThere(path, item.pin(), listed)) {
          confirm(path, item.pin());
          return new ExpectedPins(List.of(item.pin()), true, true, listed.admitsRooted());
        }
      } else if (item.isMovingOut() && !isStored) {
        confirm(PinStorage.child(tree.root, item.target()), item.pin());
        unlessReadOnly(() -> tree.listed.left(path, List.of(item.pin())));
      } else {
        pins.add(item.pin());
        isRequired |= item.isMovingOut();
      }
    }
    return new ExpectedPins(pins, true, isRequired, listed.admitsRooted());
  }

  private boolean isThere(Path path, Pin pin, ExpectedPins listed) throws IOException {
    return listed.pins().size() == 1
        || pin.isFolder()
        || tree.listed.identify(path, listed.with(List.of(pin))).isPresent();
  }

  /** It does nothing if the list has already gone further, or the folder has been deleted. */
  private void confirm(Path path, Pin pin) throws IOException {
    unlessReadOnly(
        () -> {
          try {
            if (!tree.listed.confirmIfStored(path, pin)) {
              throw ExpectedPins.mismatch(path, "is missing, though it has been moved there");
            }
          } catch (FileNotFoundException folderIsDeleted) {
            // Its parent's list has said so.
          }
        });
  }

  private interface Update {
    void run() throws IOException;
  }

  /** A tool may lack the right to write. A server has it, unless the storage lies. */
  private void unlessReadOnly(Update update) throws IOException {
    try {
      update.run();
    } catch (AccessControlException e) {
      if (tree.storage.isInServer()) {
        throw e;
      }
    }
  }
}
