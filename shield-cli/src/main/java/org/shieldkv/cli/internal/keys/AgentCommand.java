package org.shieldkv.cli.internal.keys;

import java.io.IOException;
import java.nio.file.Path;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.internal.agent.KeyAgent;
import org.shieldkv.internal.anchor.AnchorConfig;
import org.shieldkv.internal.keysource.ConfiguredKeySource;
import org.shieldkv.internal.text.Printable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "agent",
    description = {
      "Gives keys from any key source to C++ programs of this user, until it is stopped.",
      "They name its socket in shield.agent, and must have the same shield.store."
    },
    footer = "  shield agent /run/shield/agent --config shield.properties")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class AgentCommand extends Subcommand {
  @Parameters(paramLabel = "SOCKET", description = "The path of the Unix socket to make.")
  private Path socket;

  @Override
  protected void run() throws IOException {
    ShieldSettings settings = settings();
    if (AnchorConfig.of(settings).isOn()) {
      throw new Failure(
          Exit.SETTINGS,
          "C++ programs have no rollback protection; remove shield.anchor and shield.trusted.dir");
    }
    try (ConfiguredKeySource keys = ConfiguredKeySource.open(settings);
        KeyAgent agent = KeyAgent.listen(FolderOptions.requireNamed(socket))) {
      console().printNow("Serving the keys of store " + Printable.of(settings.store()));
      agent.serve(keys, settings.store());
    }
  }
}
