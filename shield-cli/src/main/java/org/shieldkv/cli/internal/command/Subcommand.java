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

  private Exit exit = Exit.OK;

  protected abstract void run() throws Exception;

  @Override
  public final Integer call() throws Exception {
    run();
    return exit.code();
  }

  /** Sets the exit code of a command whose output already says what is wrong. */
  protected final void exitWith(Exit code) {
    exit = code;
  }

  protected final void println(String line) {
    console().println(line);
  }

  @SuppressWarnings("AnnotateFormatMethod") // This module does not depend on those annotations.
  protected final void println(String format, Object... arguments) {
    println(format.formatted(arguments));
  }

  protected final Console console() {
    return invocation().console();
  }

  /** The settings file, from {@code --config} or the environment. */
  protected final Optional<Path> config() {
    return invocation().config();
  }

  public final ShieldSettings settings() {
    String unnamed = "No settings file is named; give --config FILE, or set SHIELD_CONFIG";
    return ShieldSettings.load(config().orElseThrow(() -> new Failure(Exit.SETTINGS, unnamed)));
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
