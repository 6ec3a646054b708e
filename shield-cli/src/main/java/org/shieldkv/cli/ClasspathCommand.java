package org.shieldkv.cli;

import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.shieldkv.cli.internal.command.Subcommand;
import picocli.CommandLine.Command;

@Command(
    name = "classpath",
    description = "Prints the class path of SHIELD and its dependencies.",
    footer = "  java -cp \"$(shield classpath)\" Example.java")
final class ClasspathCommand extends Subcommand {
  @Override
  protected void run() {
    println(
        Stream.of(System.getProperty("java.class.path", "").split(":", -1))
            .map(entry -> Path.of(entry).toAbsolutePath().toString())
            .collect(Collectors.joining(":")));
  }
}
