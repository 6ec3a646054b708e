package org.shieldkv.cli;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.shieldkv.rocksdb.Location;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What the commands that read and write records have in common. */
final class RecordOptions {
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  @Parameters(index = "0", paramLabel = "DB", description = "The database's folder.")
  Path database;

  @Option(
      names = {"-c", "--column-family"},
      paramLabel = "NAME",
      description = "An existing column family. Default: default.")
  String family = "default";

  @Mixin Encoding encoding = new Encoding();

  @Option(names = "--wal-dir", paramLabel = "DIR", description = FolderOptions.WAL_DIR)
  @Nullable Path walFolder;

  @Option(names = "--anchor-name", paramLabel = "NAME", description = AnchorCommand.NAME)
  @Nullable String anchorName;

  Location location() {
    Location location = Location.of(FolderOptions.requireNamed(database));
    return walFolder == null ? location : location.withWalFolder(walFolder);
  }
}
