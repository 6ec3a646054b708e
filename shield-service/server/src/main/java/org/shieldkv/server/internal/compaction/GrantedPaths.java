package org.shieldkv.server.internal.compaction;

import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.shieldkv.internal.settings.StorageLocations;

/**
 * The locations of {@code shield.server.paths}, each with its authority.
 *
 * <p>Hosts are compared as they are spelled, so that a job cannot make this server dial another.
 */
record GrantedPaths(List<String> roots) {
  /** Takes an absolute path or a URI, as in a job. */
  boolean cover(String location) {
    return location.chars().noneMatch(Character::isISOControl)
        && roots.stream().anyMatch(root -> isUnder(root, location));
  }

  private static boolean isUnder(String root, String location) {
    if (!root.startsWith(StorageLocations.LOCAL)) {
      return location.startsWith(root + "/")
          && Stream.of(location.substring(root.length()).split("/", -1))
              .noneMatch(name -> name.matches("\\.\\.?"));
    }
    try {
      Path folder = Path.of(root.substring(StorageLocations.LOCAL.length()) + "/");
      // A link could lead anywhere.
      return location.startsWith("/")
          && Path.of(location).toRealPath().startsWith(folder.toRealPath());
    } catch (IOException | InvalidPathException e) {
      return false;
    }
  }
}
