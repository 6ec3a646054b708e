package org.shieldkv.cli.internal.keys;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.cli.internal.command.NamedFiles;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.format.InMemoryFile;
import org.shieldkv.internal.keys.KeyUse;
import org.shieldkv.server.internal.keys.storage.StateConfig;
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

  @Parameters(index = "1..*", paramLabel = "DB", description = FolderOptions.PATHS)
  private List<String> databases = new ArrayList<>();

  @Option(
      names = "--unchecked",
      description = "Goes ahead with no DB to check. A key service's own state is still checked.")
  private boolean unchecked;

  @Mixin private FolderOptions folderOptions = new FolderOptions();

  /** Fails if one of the files, or the state of a key service in the settings, may need the key. */
  public void requireUnused(KeyUse use, NamedFiles files, ShieldSettings settings)
      throws IOException {
    Optional<String> state = StateConfig.placeIn(settings);
    if (state.isPresent()) {
      requireStateWithout(use, StateConfig.of(settings), state.get());
    }
    files.open(databases, folderOptions).requireUnused(use);
  }

  public void requireNamed() {
    if (databases.isEmpty() != unchecked) {
      throw Failure.usage("Either name the databases that use these keys, or give --unchecked");
    }
  }

  private static void requireStateWithout(KeyUse use, StateConfig config, String place)
      throws IOException {
    String absent =
        place
            + " holds no key service's state to check; run this where the state is, or remove that place from the settings";
    byte[] sealed = config.peek().orElseThrow(() -> Failure.notFound(absent));
    String what = "The key service's state in " + place;
    Classification file = Classification.of(InMemoryFile.inputOf(sealed), place + "/state");
    if (use.test().test(file.header().orElseThrow(() -> file.refusal().orElseThrow()).keyId())) {
      throw Failure.conflict(
          "%s still needs %s; first seal it under a new key with 'shield service reseal', and back it up"
              .formatted(what, use.name()));
    }
  }
}
