package org.shieldkv.cli.internal.keys;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.cli.internal.command.NamedFiles;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.cli.internal.command.Table;
import org.shieldkv.internal.cache.KeyCache;
import org.shieldkv.internal.keyring.Argon2Cost;
import org.shieldkv.internal.maintenance.FileSet;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "cache",
    description = "Works on this host's key cache.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = CacheCommand.Prune.class)
public final class CacheCommand {
  @Command(
      name = "prune",
      description = {
        "Removes the cached keys that no file of a DB uses.",
        "It is for files that another host deleted. Name every database, checkpoint and backup folder"
            + " of the store name: a one-time key that is removed takes a re-grant."
      },
      footer = "  shield cache prune db checkpoint")
  static final class Prune extends Subcommand {
    /** A key is cached just before its file appears. */
    private static final Duration TOO_NEW = Duration.ofMinutes(1);

    @Parameters(arity = "1..*", paramLabel = "DB", description = "Databases or backup folders.")
    private List<String> databases = new ArrayList<>();

    @Mixin private FolderOptions folderOptions = new FolderOptions();

    @Override
    protected void run() throws IOException {
      ShieldSettings settings = settings();
      if (!KeyCache.isSetIn(settings)) {
        throw new Failure(Exit.SETTINGS, "Pruning needs shield.cache.dir; set it");
      }
      Instant limit = Instant.now().minus(TOO_NEW);
      Set<String> needed = new HashSet<>();
      try (NamedFiles files = new NamedFiles(settings, false)) {
        for (FileSet set : files.open(databases, folderOptions).sets()) {
          set.listOrFail()
              .forEach(file -> file.key().ifPresent(id -> needed.add(id.fingerprint())));
        }
      }
      try (KeyCache cache = KeyCache.open(settings, Argon2Cost.STANDARD).orElseThrow()) {
        long removed = cache.of(settings.store()).prune(needed, limit);
        println("Removed " + Table.count(removed, "key") + ".");
      }
    }
  }
}
