package org.shieldkv.cli.internal.maintenance;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.cli.internal.command.Table;
import org.shieldkv.hadoop.internal.maintenance.RootCommands;
import org.shieldkv.hadoop.internal.maintenance.RootFiles;
import org.shieldkv.internal.anchor.AnchorConfig;
import org.shieldkv.internal.maintenance.FileLoop;
import org.shieldkv.internal.maintenance.Findings;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.AnchorStatus;
import org.shieldkv.rocksdb.DatabaseAnchor;
import org.shieldkv.rocksdb.ShieldEnv;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "anchor",
    description = "Checks a database's files against each other and its anchor, or accepts them.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      AnchorCommand.Status.class,
      AnchorCommand.Accept.class,
      AnchorCommand.Release.class
    })
public final class AnchorCommand {
  public static final String NAME =
      "The name of its anchor record. Default: shield.anchor.name, or else its path.";

  public static final String REASON = "Why, for the audit trail.";

  private abstract static class OnDatabase extends Subcommand {
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    @Parameters(
        paramLabel = "DB",
        description = "The database's path or URI, as its application spells it; or HBase's root.")
    String database;

    @Option(names = "--anchor-name", paramLabel = "NAME", description = NAME)
    private @Nullable String name;

    @Option(names = "--wal-dir", paramLabel = "DIR", description = "Its wal_dir, if it has one.")
    private @Nullable String walFolder;

    @Option(
        names = "--folder",
        paramLabel = "DIR",
        description = "One of its db_paths or cf_paths. Repeatable.")
    private List<String> tableFolders = new ArrayList<>();

    private boolean knowsNewest;

    abstract void run(DatabaseAnchor anchor);

    abstract void run(RootCommands root) throws IOException;

    @Override
    protected final void run() throws IOException {
      ShieldSettings settings = settings();
      knowsNewest = AnchorConfig.of(settings).isOn();
      if (RootFiles.isShieldUri(database)) {
        ShieldSettings named = FolderOptions.withAnchorName(settings, name);
        try (RootFiles root = FolderOptions.openRoot(List.of(database), walFolder, named)) {
          run(new RootCommands(root, FileLoop.Observer.NONE));
        }
        return;
      }
      try (ShieldEnv shield = ShieldEnv.open(settings)) {
        DatabaseAnchor anchor = shield.anchorOf(database);
        anchor = name == null ? anchor : anchor.named(name);
        anchor = walFolder == null ? anchor : anchor.withWalFolder(walFolder);
        for (String folder : tableFolders) {
          anchor = anchor.withFolder(folder);
        }
        run(anchor);
      }
    }

    final String verdict() {
      return knowsNewest ? "The files are the newest." : "The files agree with each other.";
    }

    final void print(AnchorStatus status) {
      if (status.epoch() > 0) {
        println("Record:    " + Printable.of(status.name()));
        println(
            "Epoch:     %s, %s", status.epoch(), status.isClosed() ? "closed" : "open or crashed");
        println(
            "Logs:      %s, with %s anchored",
            status.logs(), Table.count(status.logBytes(), "byte"));
      }
      println("Manifest:  " + status.manifest());
      println(
          "Pinned:    "
              + Table.count(status.pinnedFiles(), "file")
              + ", which the manifest vouches for");
    }
  }

  @Command(
      name = "status",
      description =
          "Checks that the files agree, and are the newest if there is an anchor. It changes nothing, and DB may be open.",
      footer = "  shield anchor status db")
  static final class Status extends OnDatabase {
    @Override
    void run(RootCommands root) throws IOException {
      Findings findings = root.check();
      MaintenanceCommand.print(findings, "Checked", console());
      if (findings.problems().isEmpty()) {
        println(
            root.isPinned() ? verdict() : "It has no pins; run 'shield upgrade' on HBase's root.");
      }
      exitWith(MaintenanceCommand.exitOf(findings));
    }

    @Override
    void run(DatabaseAnchor anchor) {
      String absent =
          "There is no database in " + database + ", and no record of one; check the path";
      print(anchor.status().orElseThrow(() -> Failure.notFound(absent)));
      println(verdict());
    }
  }

  @Command(
      name = "accept",
      description = {
        "Makes the files of a closed database, as they are now, the ones that count.",
        "It adopts a folder that is refused, with or without an anchor, and gives up whatever is missing."
      },
      footer = "  shield anchor accept db --reason 'Restored the backup of 3 May'")
  static final class Accept extends OnDatabase {
    @Option(names = "--reason", paramLabel = "TEXT", description = REASON)
    private String reason = "";

    @Option(
        names = "--salvage",
        description = "For HBase: cuts each damaged log where its damage begins, and keeps a copy.")
    private boolean salvages;

    @Override
    void run(DatabaseAnchor anchor) {
      if (salvages) {
        throw Failure.usage(
            "--salvage is for HBase's root; open a RocksDB with shield.salvage=true");
      }
      print(anchor.accept(reason));
      println("Accepted.");
    }

    @Override
    void run(RootCommands root) throws IOException {
      Findings findings = root.accept(reason, salvages);
      findings.warnings().forEach(warning -> println("warning: " + warning.message()));
      findings.notes().forEach(note -> println(note + "."));
      println("Accepted.");
    }
  }

  @Command(
      name = "release",
      description =
          "Removes the record of a database that was deleted on purpose, which frees its name.",
      footer = "  shield anchor release db --reason 'Moved to another cluster'")
  static final class Release extends OnDatabase {
    @Option(names = "--reason", paramLabel = "TEXT", description = REASON)
    private String reason = "";

    @Override
    void run(DatabaseAnchor anchor) {
      print(anchor.release(reason));
    }

    @Override
    void run(RootCommands root) {
      print(root.release(reason));
    }

    private void print(boolean released) {
      if (!released) {
        throw Failure.notFound("The anchor has no such record; check the path and the name");
      }
      println("Released.");
    }
  }
}
