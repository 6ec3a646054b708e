package org.shieldkv.cli.internal.records;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BackupInfo;
import org.rocksdb.RocksDBException;
import org.shieldkv.cli.internal.command.Console;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.cli.internal.command.Table;
import org.shieldkv.cli.internal.maintenance.AnchorCommand;
import org.shieldkv.rocksdb.Location;
import org.shieldkv.rocksdb.internal.folder.Folders;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "backup",
    description = {
      "Adds an encrypted backup of a closed database to a folder.",
      "It opens the database as 'shield put' does. The backups in one folder share their tables, and it prints all of them."
    },
    footer = "  shield backup db backups")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class BackupCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "DB", description = "The database, or a checkpoint.")
  private Path database;

  @Parameters(
      index = "1",
      paramLabel = "BACKUPS",
      description = "Their folder, which is made if need be.")
  private Path folder;

  @Option(names = "--wal-dir", paramLabel = "DIR", description = FolderOptions.WAL_DIR)
  private @Nullable Path walFolder;

  @Option(names = "--anchor-name", paramLabel = "NAME", description = AnchorCommand.NAME)
  private @Nullable String anchorName;

  @Override
  protected void run() throws IOException, RocksDBException {
    Location location = Location.of(FolderOptions.requireNamed(database));
    Path backups = FolderOptions.requireNamed(folder).toAbsolutePath();
    FolderChecks.requireSpellable(backups);
    if (!Folders.holdsBackups(backups) && !FolderChecks.isEmpty(backups)) {
      throw Failure.conflict(folder + " holds something other than backups; name another folder");
    }
    if (walFolder != null) {
      location = location.withWalFolder(walFolder);
    }
    print(Database.backUp(settings(), location, anchorName, backups), console());
  }

  static void print(List<BackupInfo> backups, Console console) {
    Table table = new Table(List.of("ID", "MADE", "FILES", "BYTES"), Set.of("FILES", "BYTES"));
    for (BackupInfo backup : backups) {
      table.add(
          backup.backupId(),
          Instant.ofEpochSecond(backup.timestamp()),
          backup.numberFiles(),
          backup.size());
    }
    table.print(console);
  }
}
