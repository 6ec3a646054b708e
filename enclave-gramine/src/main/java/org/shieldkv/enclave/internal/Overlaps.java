package org.shieldkv.enclave.internal;

import java.io.IOException;
import java.nio.file.Path;

/** Compares paths both as they are written, which Gramine goes by, and as links lead. */
final class Overlaps {
  private Overlaps() {}

  static boolean between(Path first, Path second) {
    return isWithin(first, second) || isWithin(second, first);
  }

  /** Also true for the same path. Neither need exist. */
  static boolean isWithin(Path inner, Path outer) {
    Path written = inner.toAbsolutePath().normalize();
    Path realOuter = realPathOf(outer.toAbsolutePath().normalize());
    // A link that lies in outer counts too, wherever it leads.
    for (Path part = written; part != null; part = part.getParent()) {
      if (realPathOf(part).startsWith(realOuter)) {
        return true;
      }
    }
    return false;
  }

  private static Path realPathOf(Path path) {
    try {
      return path.toRealPath();
    } catch (IOException missing) {
      Path parent = path.getParent();
      return parent == null ? path : realPathOf(parent).resolve(path.getFileName());
    }
  }
}
