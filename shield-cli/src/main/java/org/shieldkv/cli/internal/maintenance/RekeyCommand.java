package org.shieldkv.cli.internal.maintenance;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.shieldkv.cli.internal.command.Ages;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.cli.internal.keys.KeysCommand;
import org.shieldkv.internal.maintenance.KeyChoice;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "rekey",
    description = {
      "Rewrites files under fresh keys.",
      "By default it takes every file that is not under the active master version or key source."
          + " It may be interrupted, and local databases may be open."
    },
    footer = {
      "  shield keys rotate && shield rekey db backups",
      "  shield rekey db --older-than 90d",
      "  shield rekey db checkpoint --key-id 84e0b69e0b3bde0e84764f18031b5a0d"
    })
public final class RekeyCommand extends MaintenanceCommand {
  @Parameters(arity = "1..*", paramLabel = "PATH", description = FolderOptions.PATHS)
  private List<String> databases = new ArrayList<>();

  @Option(
      names = "--master-version",
      paramLabel = "N",
      description = "Only files under this master version.")
  private @Nullable Integer masterVersion;

  @Option(
      names = "--older-than",
      paramLabel = "AGE",
      description = "Files last written longer ago than this: 90d, 12h, 30m or 45s.")
  private @Nullable String age;

  @Option(
      names = "--key-id",
      paramLabel = "FINGERPRINT",
      description = "Files under this leaked key. It is revoked once no PATH uses it.")
  private @Nullable String fingerprint;

  @Override
  protected void run() throws IOException {
    maintain("Rekeyed", databases, Optional.empty(), driver -> driver.rekey(choice()));
  }

  private KeyChoice choice() {
    if (Stream.of(masterVersion, age, fingerprint).filter(Objects::nonNull).count() > 1) {
      throw Failure.usage("Give only one of --master-version, --older-than and --key-id");
    }
    if (masterVersion != null) {
      return KeyChoice.masterVersion(masterVersion);
    }
    if (age != null) {
      return new KeyChoice.OlderThan(Ages.parse("--older-than", age));
    }
    return fingerprint == null
        ? KeyChoice.OUTDATED
        : new KeyChoice.Leaked(
            KeysCommand.requireFingerprint(fingerprint).toLowerCase(Locale.ROOT));
  }
}
