package org.shieldkv.hadoop.internal.pins;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;

/**
 * Keeps the pins of one {@link Zone}. A change is announced before it is made and confirmed after,
 * so that a crash in between leaves nothing that is refused. The defaults do nothing.
 */
interface ZonePins {
  ZonePins NONE = new ZonePins() {};

  /** Throws a mismatch if it does not find what is expected. It may be run again. */
  interface Check<T> {
    T run(ExpectedPins expected) throws IOException;
  }

  default <T> T checked(Path path, Check<T> check) throws IOException {
    return check.run(ExpectedPins.UNPINNED);
  }

  /** Before a file is created. */
  default void creating(Path path, Pin pin, boolean replaces) throws IOException {}

  /** After it has grown or was closed. {@code siblings} are other logs, with their lengths now. */
  default void written(Path path, Pin pin, Map<Path, Pin> siblings) throws IOException {}

  /** Before something is moved here. */
  default void arriving(Path path, Pin pin, boolean replaces) throws IOException {}

  default void arrived(Path path, Pin pin) throws IOException {}

  /** Before what has one of these pins is moved away or deleted. */
  default void leaving(Path path, List<Pin> pins) throws IOException {}

  default void left(Path path, List<Pin> pins) throws IOException {}
}
