package org.shieldkv.cli.internal.maintenance;

import org.jspecify.annotations.Nullable;
import org.shieldkv.rocksdb.Location;
import picocli.CommandLine.Option;

/** For the commands that ask the anchor whether a database is the newest. */
public final class AnchorName {
  @Option(names = "--anchor-name", paramLabel = "NAME", description = AnchorCommand.NAME)
  private @Nullable String name;

  Location addTo(Location location) {
    return name == null ? location : location.withAnchorName(name);
  }
}
