package org.shieldkv.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.shieldkv.ShieldSettings;
import org.shieldkv.hadoop.internal.Mount;
import org.shieldkv.hadoop.internal.root.Entry;
import org.shieldkv.hadoop.internal.root.Root;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.Location;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments of a command that retires a master version. */
final class Retirement {
  @Parameters(index = "0", paramLabel = "VERSION", description = "The master version.")
  private int version;

  @Parameters(
      index = "1..*",
      paramLabel = "DB",
      description = "Databases, backup folders, or HBase's folders as shield:// URIs.")
  private List<String> databases = new ArrayList<>();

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
    List<String> local = databases.stream().filter(name -> !Mount.isShield(name)).toList();
    return local.isEmpty() ? List.of() : folderOptions.locate(local);
  }

  /** Fails if a file below one of the {@code shield://} folders may need {@code origin}. */
  void requireRootsWithout(Supplier<KeyOrigin> origin, ShieldSettings settings) throws IOException {
    List<String> uris = databases.stream().filter(Mount::isShield).toList();
    if (uris.isEmpty()) {
      return;
    }
    Optional<KeyOrigin> retired = Optional.of(origin.get());
    try (Root root = folderOptions.openRoot(uris, settings)) {
      // A file that HBase moves during one survey may be missed by it.
      for (Entry entry :
          Stream.concat(root.surveyWhole().stream(), root.surveyWhole().stream()).toList()) {
        // A header that cannot be read may name this version, and may yet be mended.
        if (entry.problem().isPresent() && entry.status().getLen() > 0) {
          throw entry.problem().get();
        }
        if (entry.key().map(KeyOrigin::of).equals(retired)) {
          throw new Failure(
              Exit.CONFLICT,
              "%s still needs master version %s; rekey its folder first"
                  .formatted(Printable.of(entry.path()), version));
        }
      }
    }
  }
}
