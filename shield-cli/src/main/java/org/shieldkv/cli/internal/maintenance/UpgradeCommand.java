package org.shieldkv.cli.internal.maintenance;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.hadoop.internal.maintenance.RootCommands;
import org.shieldkv.hadoop.internal.maintenance.RootFiles;
import org.shieldkv.internal.maintenance.FileLoop;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "upgrade",
    description = {
      "Switches an HBase root to format 2, in which a missing, cut or foreign file is an error.",
      "It pins the files as they are. HBase may run, once every server has this release's jar."
    },
    footer = "  shield upgrade shield://namenode:8020/hbase")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class UpgradeCommand extends Subcommand {
  @Parameters(paramLabel = "ROOT", description = "HBase's root, or an export, as a shield:// URI.")
  private String root;

  @Option(
      names = "--wal-dir",
      paramLabel = "URI",
      description = "Its hbase.wal.dir, if it has one.")
  private @Nullable String walFolder;

  @Override
  protected void run() throws IOException {
    if (!RootFiles.isShieldUri(root)) {
      throw Failure.usage(
          "Name HBase's root as a shield:// URI; a RocksDB is upgraded when it is opened for writing");
    }
    try (RootFiles opened = FolderOptions.openRoot(List.of(root), walFolder, settings())) {
      new RootCommands(opened, FileLoop.Observer.NONE)
          .upgrade()
          .notes()
          .forEach(note -> println(note + "."));
    }
  }
}
