package org.shieldkv.cli.internal.records;

import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Encoding;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.cli.internal.maintenance.AnchorCommand;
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

  @Option(
      names = "--verifiable",
      paramLabel = "NAME",
      description = "It is the verifiable store of this name, whose answers can be proved.")
  private @Nullable String verifiableName;

  boolean isVerifiable() {
    return verifiableName != null;
  }

  VerifiableStores verifiable(ShieldSettings settings) {
    if (!family.equals("default") || walFolder != null || anchorName != null) {
      throw Failure.usage("--verifiable goes without --column-family, --wal-dir and --anchor-name");
    }
    return new VerifiableStores(settings, database, Objects.requireNonNull(verifiableName));
  }

  Location location() {
    Location location = Location.of(FolderOptions.requireNamed(database));
    return walFolder == null ? location : location.withWalFolder(walFolder);
  }
}
