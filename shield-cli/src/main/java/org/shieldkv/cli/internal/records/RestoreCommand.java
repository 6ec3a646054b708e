package org.shieldkv.cli.internal.records;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BackupEngine;
import org.rocksdb.BackupEngineOptions;
import org.rocksdb.BackupInfo;
import org.rocksdb.RestoreOptions;
import org.rocksdb.RocksDBException;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.internal.anchor.AnchorConfig;
import org.shieldkv.internal.settings.StorageLocations;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.ShieldEnv;
import org.shieldkv.rocksdb.internal.folder.Folders;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "restore",
    description = {
      "Restores a backup into a new folder, or lists the backups.",
      "It never overwrites a database. Without DB, it lists them."
    },
    footer = {
      "  shield restore backups",
      "  shield restore backups db",
      "  shield restore backups db --id 3"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class RestoreCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "BACKUPS", description = "The folder of the backups.")
  private Path folder;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "DB",
      description = "A folder that is empty, or does not exist yet.")
  private @Nullable Path database;

  @Option(names = "--id", paramLabel = "N", description = "Which backup. Default: the latest.")
  private @Nullable Integer id;

  @Override
  protected void run() throws IOException, RocksDBException {
    ShieldSettings settings = settings();
    StorageLocations.requireUnset(settings, "This command");
    Path backups = FolderOptions.requireNamed(folder).toAbsolutePath();
    FolderChecks.requireSpellable(backups);
    if (!Folders.holdsBackups(backups)) {
      throw Failure.notFound("There are no backups in " + folder + "; check the path");
    }
    if (database != null && !FolderChecks.isEmpty(FolderOptions.requireNamed(database))) {
      throw Failure.conflict(database + " is not empty; move it away, or name a new folder");
    }
    try (ShieldEnv shield = ShieldEnv.open(settings);
        BackupEngineOptions options = new BackupEngineOptions(backups.toString());
        BackupEngine engine = shield.openBackupEngine(options)) {
      if (database == null) {
        BackupCommand.print(engine.getBackupInfo(), console());
        return;
      }
      println("Restored backup %s into %s.", restore(engine, database), Printable.of(database));
    }
    if (AnchorConfig.of(settings).isOn()) {
      println("The anchor refuses it until you run 'shield anchor accept' on it.");
    }
  }

  private int restore(BackupEngine engine, Path target) throws IOException, RocksDBException {
    int chosen =
        engine.getBackupInfo().stream()
            .mapToInt(BackupInfo::backupId)
            .filter(each -> id == null || each == id)
            .max()
            .orElseThrow(
                () -> Failure.notFound("There is no such backup; without DB, this lists them"));
    FolderChecks.requireSpellable(target.toAbsolutePath());
    String path = Files.createDirectories(target.toAbsolutePath()).toString();
    try (RestoreOptions options = new RestoreOptions(false)) {
      if (id == null) {
        // This fails where a later backup cannot be loaded.
        engine.restoreDbFromLatestBackup(path, path, options);
      } else {
        engine.restoreDbFromBackup(chosen, path, path, options);
      }
    }
    return chosen;
  }
}
