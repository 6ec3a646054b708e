package org.shieldkv.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.shieldkv.ShieldSettings;
import org.shieldkv.hadoop.internal.Mount;
import org.shieldkv.hadoop.internal.root.Entry;
import org.shieldkv.hadoop.internal.root.Root;
import org.shieldkv.internal.keys.KeyUse;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.Location;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The folders that a command checks, before it takes a master version or a data key out of use. */
abstract class KeyUsers {
  /** {@code VERSION DB...} */
  static final class OfVersion extends KeyUsers {
    @Parameters(index = "0", paramLabel = "VERSION", description = "The master version.")
    int version;
  }

  /** {@code FINGERPRINT DB...} */
  static final class OfKey extends KeyUsers {
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    @Parameters(
        index = "0",
        paramLabel = "FINGERPRINT",
        description = "As 'shield status' shows it.")
    private String fingerprint;

    String fingerprint() {
      return KeysCommand.requireFingerprint(fingerprint);
    }
  }

  @Parameters(
      index = "1..*",
      paramLabel = "DB",
      description = "Databases, backup folders, or HBase's folders as shield:// URIs.")
  private List<String> databases = new ArrayList<>();

  @Option(names = "--unchecked", description = "Goes ahead with no DB to check.")
  private boolean unchecked;

  @Mixin private FolderOptions folderOptions = new FolderOptions();

  List<Location> databases() {
    if (databases.isEmpty() != unchecked) {
      throw new Failure(
          Exit.USAGE, "Either name the databases that use these keys, or give --unchecked");
    }
    List<String> local = databases.stream().filter(name -> !Mount.isShield(name)).toList();
    return local.isEmpty() ? List.of() : folderOptions.locate(local);
  }

  /** Fails if a file below one of the {@code shield://} folders may need the key. */
  void requireRootsWithout(Supplier<KeyUse> sought, ShieldSettings settings) throws IOException {
    List<String> uris = databases.stream().filter(Mount::isShield).toList();
    if (uris.isEmpty()) {
      return;
    }
    KeyUse use = sought.get();
    try (Root root = folderOptions.openRoot(uris, settings)) {
      // A file that HBase moves during one survey may be missed by it.
      for (Entry entry :
          Stream.concat(root.surveyWhole().stream(), root.surveyWhole().stream()).toList()) {
        // A header that cannot be read may name this version, and may yet be mended.
        if (entry.problem().isPresent() && entry.status().getLen() > 0) {
          throw entry.problem().get();
        }
        if (entry.key().filter(use.test()).isPresent()) {
          throw new Failure(
              Exit.CONFLICT,
              "%s still needs %s; rekey its folder first"
                  .formatted(Printable.of(entry.path()), use.name()));
        }
      }
    }
  }
}
