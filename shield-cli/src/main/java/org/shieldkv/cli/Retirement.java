package org.shieldkv.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.shieldkv.rocksdb.Location;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments of a command that retires a master version. */
final class Retirement {
  @Parameters(index = "0", paramLabel = "VERSION", description = "The master version.")
  private int version;

  @Parameters(index = "1..*", paramLabel = "DB", description = "Databases or backup folders.")
  private List<Path> databases = new ArrayList<>();

  @Option(names = "--unchecked", description = "Goes ahead with no DB to check.")
  private boolean unchecked;

  @Mixin private FolderOptions folderOptions = new FolderOptions();

  /** {@code copy} is what still holds the version, as in "copy of the keyring". */
  static void warnOfBackups(Console console, String copy) {
    console.warn(
        "Backups and checkpoints that are still under it now need an older %s; keep one for as long as you keep them"
            .formatted(copy));
  }

  int version() {
    return version;
  }

  List<Location> databases() {
    if (databases.isEmpty() != unchecked) {
      throw new Failure(
          Exit.USAGE, "Either name the databases that use these keys, or give --unchecked");
    }
    return folderOptions.locate(databases);
  }
}
