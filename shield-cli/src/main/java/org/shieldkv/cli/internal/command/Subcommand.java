package org.shieldkv.cli.internal.command;

import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.shieldkv.ShieldSettings;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** What every command has. It fails by throwing, and {@link ErrorMessages} picks the exit code. */
@Command(sortOptions = false, footerHeading = "%nExamples:%n")
public abstract class Subcommand implements Callable<Integer> {
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  @Spec
  private CommandSpec spec;

  protected abstract Exit run() throws Exception;

  @Override
  public final Integer call() throws Exception {
    return run().code();
  }

  protected final Console console() {
    return invocation().console();
  }

  /** The settings file, from {@code --config} or the environment. */
  protected final Optional<Path> config() {
    return invocation().config();
  }

  public final ShieldSettings settings() {
    return ShieldSettings.load(
        config()
            .orElseThrow(
                () ->
                    new Failure(
                        Exit.SETTINGS,
                        "No settings file is named; give --config FILE, or set SHIELD_CONFIG")));
  }

  protected final ShieldSettings settingsOrNone() {
    return config().map(ShieldSettings::load).orElseGet(() -> ShieldSettings.builder().build());
  }

  protected final CommandLine commandLine() {
    return spec.root().commandLine();
  }

  private Invocation invocation() {
    return (Invocation)
        Objects.requireNonNull(spec.root().mixins().get(Invocation.MIXIN)).userObject();
  }
}
