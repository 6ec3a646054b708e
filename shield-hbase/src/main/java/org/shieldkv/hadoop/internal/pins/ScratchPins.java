package org.shieldkv.hadoop.internal.pins;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;

/**
 * The pins of {@link Zone#SCRATCH}, which last as long as this process.
 *
 * @param isStrict whether a file that this process has not written is refused
 */
record ScratchPins(boolean isStrict) implements ZonePins {
  /** For the whole process, since one thread may write a file and another move it. */
  private static final LruCache<Path, Pin> PINS = new LruCache<>(100_000);

  /**
   * Returns whether {@code path} held edits that this process has recovered from a log. HBase takes
   * such a file for committed if it does not find it.
   */
  static boolean forgetEdits(Path path) {
    boolean wasWritten = path.getName().endsWith(".temp") && PINS.get(path) != null;
    if (wasWritten) {
      PINS.remove(path);
    }
    return wasWritten;
  }

  @Override
  public <T> T checked(Path path, Check<T> check) throws IOException {
    Pin pin = PINS.get(path);
    List<Pin> pins = pin == null ? List.of() : List.of(pin);
    return check.run(isStrict ? new ExpectedPins(pins, true, false, true) : ExpectedPins.UNPINNED);
  }

  @Override
  public void creating(Path path, Pin pin, boolean replaces) {
    if (replaces || PINS.get(path) == null) {
      PINS.put(path, pin);
    }
  }

  @Override
  public void written(Path path, Pin pin, Map<Path, Pin> siblings) {
    PINS.put(path, pin);
  }

  @Override
  public void arrived(Path path, Pin pin) {
    PINS.put(path, pin);
  }

  @Override
  public void left(Path path, List<Pin> pins) {
    PINS.remove(path);
  }
}
