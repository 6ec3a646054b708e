package org.shieldkv.cli.internal.command;

import org.shieldkv.cli.Shield;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.shieldkv.ShieldSettings;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** What every command has. It fails by throwing, and {@link ErrorMessages} picks the exit code. */
@Command(sortOptions = false, footerHeading = "%nExamples:%n")
abstract class Subcommand implements Callable<Integer> {
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  @Spec
  private CommandSpec spec;

  abstract Exit run() throws Exception;

  @Override
  public final Integer call() throws Exception {
    return run().code();
  }

  final Console console() {
    return root().console();
  }

  /** The settings file, from {@code --config} or the environment. */
  final Optional<Path> config() {
    return root().config();
  }

  final ShieldSettings settings() {
    return ShieldSettings.load(
        config()
            .orElseThrow(
                () ->
                    new Failure(
                        Exit.SETTINGS,
                        "No settings file is named; give --config FILE, or set SHIELD_CONFIG")));
  }

  final ShieldSettings settingsOrNone() {
    return config().map(ShieldSettings::load).orElseGet(() -> ShieldSettings.builder().build());
  }

  final CommandLine commandLine() {
    return spec.root().commandLine();
  }

  private Shield root() {
    return (Shield) spec.root().userObject();
  }
}
