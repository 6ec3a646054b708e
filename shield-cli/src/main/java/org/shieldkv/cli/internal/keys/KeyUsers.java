package org.shieldkv.cli.internal.keys;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.hadoop.internal.Mount;
import org.shieldkv.hadoop.internal.maintenance.RootFile;
import org.shieldkv.hadoop.internal.maintenance.RootFiles;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.format.Classification.Kind;
import org.shieldkv.internal.format.InMemoryFile;
import org.shieldkv.internal.keys.KeyUse;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.Location;
import org.shieldkv.server.internal.keys.storage.StateConfig;
import org.shieldkv.server.internal.keys.storage.StateStorage;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * The folders and files that a command checks, before it takes a master version or a data key out
 * of use.
 */
public abstract class KeyUsers {
  /** {@code VERSION DB...} */
  public static final class OfVersion extends KeyUsers {
    @Parameters(index = "0", paramLabel = "VERSION", description = "The master version.")
    public int version;
  }

  /** {@code FINGERPRINT DB...} */
  public static final class OfKey extends KeyUsers {
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    @Parameters(
        index = "0",
        paramLabel = "FINGERPRINT",
        description = "As 'shield status' shows it.")
    private String fingerprint;

    public String fingerprint() {
      return KeysCommand.requireFingerprint(fingerprint);
    }
  }

  @Parameters(
      index = "1..*",
      paramLabel = "DB",
      description =
          "Databases, backup folders, single SHIELD files, or HBase's folders as shield:// URIs.")
  private List<String> databases = new ArrayList<>();

  @Option(
      names = "--unchecked",
      description = "Goes ahead with no DB to check. A key service's own state is still checked.")
  private boolean unchecked;

  @Mixin private FolderOptions folderOptions = new FolderOptions();

  public List<Location> databases() {
    if (databases.isEmpty() != unchecked) {
      throw new Failure(
          Exit.USAGE, "Either name the databases that use these keys, or give --unchecked");
    }
    List<String> local =
        databases.stream().filter(name -> !Mount.isShield(name) && !isFile(name)).toList();
    return local.isEmpty() ? List.of() : folderOptions.locate(local);
  }

  /** Fails if anything but the {@link #databases} may need the key. */
  public void requireOthersWithout(Supplier<KeyUse> sought, ShieldSettings settings)
      throws IOException {

    Optional<String> state = StateConfig.placeIn(settings);
    List<String> files = databases.stream().filter(KeyUsers::isFile).toList();
    List<String> uris = databases.stream().filter(Mount::isShield).toList();
    if (state.isEmpty() && files.isEmpty() && uris.isEmpty()) {
      return;
    }
    KeyUse use = sought.get();
    if (state.isPresent()) {
      requireStateWithout(use, StateConfig.of(settings), state.get());
    }
    for (String file : files) {
      if (needs(Classification.of(Path.of(file)), file, use)) {
        throw new Failure(
            Exit.CONFLICT,
            "%s still needs %s; replace it first, as with 'shield service backup' or 'shield pki protect'"
                .formatted(Printable.of(file), use.name()));
      }
    }
    if (!uris.isEmpty()) {
      requireRootsWithout(use, uris, settings);
    }
  }

  private static boolean isFile(String name) {
    return !Mount.isShield(name) && Files.isRegularFile(FolderOptions.local(name));
  }

  private static void requireStateWithout(KeyUse use, StateConfig config, String place)
      throws IOException {
    byte[] sealed =
        StateStorage.peek(config)
            .orElseThrow(
                () ->
                    new Failure(
                        Exit.NOT_FOUND,
                        place
                            + " holds no key service's state to check; run this where the state is, or remove that place from the settings"));
    String what = "The key service's state in " + place;
    if (needs(Classification.of(InMemoryFile.inputOf(sealed), place + "/state"), what, use)) {
      throw new Failure(
          Exit.CONFLICT,
          "%s still needs %s; first seal it under a new key with 'shield service reseal', and back it up"
              .formatted(what, use.name()));
    }
  }

  /** It fails for a file that does not show its key. */
  private static boolean needs(Classification file, String what, KeyUse use) {
    if (file.kind() == Kind.DAMAGED || file.kind() == Kind.UNSUPPORTED) {
      throw file.refusal().orElseThrow();
    }
    if (file.header().isEmpty()) {
      throw new Failure(
          Exit.CONFLICT, Printable.of(what) + " is not a SHIELD file, so it names no key to check");
    }
    return use.test().test(file.header().get().keyId());
  }

  private void requireRootsWithout(KeyUse use, List<String> uris, ShieldSettings settings)
      throws IOException {
    try (RootFiles root = folderOptions.openRoot(uris, settings)) {
      // A file that HBase moves during one survey may be missed by it.
      List<RootFile> entries =
          Stream.concat(root.surveyWhole().stream(), root.surveyWhole().stream()).toList();
      for (RootFile entry : entries) {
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
      root.requireRootsOrEncrypted(entries);
    }
  }
}
