package org.shieldkv.cli.internal.bench;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.cli.internal.command.Table;
import org.shieldkv.ycsb.internal.client.WorkloadFiles;
import org.shieldkv.ycsb.internal.client.YcsbException;
import org.shieldkv.ycsb.internal.client.YcsbRun;
import org.shieldkv.ycsb.internal.store.BindingSettings;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import site.ycsb.Client;

@Command(
    name = "ycsb",
    description = {
      "Loads or runs a workload with the stock YCSB client.",
      "It succeeds only if every operation was done and returned OK."
    },
    footer = {
      "  shield ycsb load a --db db -p recordcount=1000000",
      "  shield ycsb run a --db db -p recordcount=1000000 --threads 16",
      "  shield ycsb load my-workload --db plain --plaintext"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class YcsbCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "PHASE", description = "load or run.")
  private YcsbRun.Phase phase;

  @Parameters(index = "1", paramLabel = "WORKLOAD", description = "A letter, a to f, or a file.")
  private String workload;

  @Option(names = "--db", required = true, paramLabel = "DIR", description = "The database.")
  private Path database;

  @Option(names = "--plaintext", description = "Runs the same code without encryption.")
  private boolean plaintext;

  @Option(names = "--threads", paramLabel = "N", description = "Client threads. Default: 1.")
  private @Nullable Integer threads;

  @Option(
      names = "-p",
      paramLabel = "NAME=VALUE",
      description =
          "Sets a property of YCSB or of the binding; see docs/reference/ycsb.md. Repeatable.")
  private Map<String, String> overrides = new LinkedHashMap<>();

  @Override
  protected void run() throws YcsbException {
    YcsbRun.Result result = YcsbRun.run(phase, properties(), console()::printNow);
    String summary =
        String.format(
            Locale.ROOT,
            "%s, all OK, %,.0f a second, %s",
            Table.count(result.operations(), "operation"),
            result.operationsPerSecond(),
            plaintext ? "unencrypted" : "encrypted");
    console().warn(summary);
  }

  private Properties properties() {
    Properties properties = WorkloadFiles.load(workload);
    properties.putAll(overrides);
    // A line in a workload file must not be what turns encryption off.
    String encrypt = String.valueOf(!plaintext);
    if (!properties.getProperty(BindingSettings.ENCRYPT, encrypt).equalsIgnoreCase(encrypt)) {
      throw Failure.usage("Remove " + BindingSettings.ENCRYPT + "; here --plaintext is the switch");
    }
    properties.setProperty(BindingSettings.ENCRYPT, encrypt);
    properties.setProperty(BindingSettings.DIR, FolderOptions.requireNamed(database).toString());
    if (threads != null) {
      properties.setProperty(Client.THREAD_COUNT_PROPERTY, threads.toString());
    }
    if (!plaintext) {
      config().ifPresent(file -> properties.setProperty(BindingSettings.CONFIG, file.toString()));
      if (!BindingSettings.namesSettings(properties)) {
        throw new Failure(
            Exit.SETTINGS, "No key is set; give --config FILE, or --plaintext to run without one");
      }
    }
    return properties;
  }
}
