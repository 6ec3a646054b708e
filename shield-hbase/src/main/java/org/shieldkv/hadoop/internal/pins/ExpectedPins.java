package org.shieldkv.hadoop.internal.pins;

import java.io.FileNotFoundException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.Printable;

/**
 * What may be found under a name.
 *
 * @param pins it must match one of them, unless it is not pinned at all
 * @param isRequired whether it must be there
 * @param admitsRooted whether it may be a file that was written for a root in format 2
 */
public record ExpectedPins(
    List<Pin> pins, boolean isPinned, boolean isRequired, boolean admitsRooted) {
  /** Outside a root, and in a root in format 1. */
  public static final ExpectedPins UNPINNED = new ExpectedPins(List.of(), false, false, false);

  /** For whoever pins a file as it is, or copies it with its token. */
  public static final ExpectedPins ANYTHING = new ExpectedPins(List.of(), false, false, true);

  private static final String REMEDY =
      ". Restore it, or run 'shield anchor accept' on the root to go on with what is there";

  public static ExpectedPins only(Pin pin) {
    return new ExpectedPins(List.of(pin), true, true, true);
  }

  public static ShieldException mismatch(Path path, String finding) {
    return new ShieldException(Reason.DAMAGED, Printable.of(path) + " " + finding + REMEDY);
  }

  /** Whether a file differs from its pin, which a concurrent change can also cause. */
  static boolean isMismatch(ShieldException e) {
    return e.reason() == Reason.DAMAGED
        || e.reason() == Reason.ROLLBACK
        || e.reason() == Reason.PLAINTEXT;
  }

  static void rethrowUnlessMismatch(ShieldException e) {
    if (!isMismatch(e)) {
      throw e;
    }
  }

  /** Makes the checks that do not open the file. */
  CheckedFile check(Path path, Optional<FileStatus> status) throws FileNotFoundException {
    if (status.isEmpty()) {
      throw absence(path);
    }
    if (!admits(status.get())) {
      throw mismatch(path, "is not in the list of its folder, so HBase has not put it there");
    }
    return new CheckedFile(status.get(), pins, isPinned);
  }

  boolean admits(FileStatus status) {
    return pins.stream().anyMatch(pin -> pin.isFolder() == status.isDirectory());
  }

  /** Throws if it must be there, since HBase passes over what it cannot find. */
  FileNotFoundException absence(Path path) {
    if (isRequired) {
      throw mismatch(path, "is missing, though the list of its folder names it");
    }
    return new FileNotFoundException("File does not exist: " + path);
  }

  ExpectedPins with(List<Pin> others) {
    return new ExpectedPins(others, isPinned, isRequired, admitsRooted);
  }
}
