package org.shieldkv.cli.internal.command;

import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The console and the settings file of one run. The root command holds it as a mixin. */
public final class Invocation {
  public static final String MIXIN = "invocation";

  @Option(
      names = "--config",
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      description = "The settings file. Default: $SHIELD_CONFIG.")
  private @Nullable Path config;

  private final Console console;

  public Invocation(Console console) {
    this.console = console;
  }

  Console console() {
    return console;
  }

  Optional<Path> config() {
    return Optional.ofNullable(config).or(console::defaultConfig);
  }
}
