package org.shieldkv.hadoop.internal.pins;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.util.functional.InvocationRaisingIOE;
import org.shieldkv.hadoop.internal.pins.FileList.Item;

/**
 * Finishes the renames that a reader finds made but not confirmed. The storage can stop a mover at
 * that point, and could otherwise show the file in its new place for a while, or in neither.
 */
record PendingRenames(PinnedRoot tree) {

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

  /** A tool may lack the right to write. A server has it, unless the storage lies. */
  private void unlessReadOnly(InvocationRaisingIOE update) throws IOException {
    try {
      update.apply();
    } catch (AccessControlException e) {
      if (tree.storage.isInServer().getAsBoolean()) {
        throw e;
      }
    }
  }
}
