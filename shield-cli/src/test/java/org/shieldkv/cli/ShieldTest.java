package org.shieldkv.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.shieldkv.cli.internal.command.Console;
import org.shieldkv.cli.internal.command.Exit;
import picocli.CommandLine.Command;

/** What all commands have in common. */
class ShieldTest extends CommandTestCase {
  private static Stream<String> commandsBelow(Class<?> parent, String prefix) {
    return Stream.of(parent.getAnnotation(Command.class).subcommands())
        .flatMap(
            child -> {
              Command command = child.getAnnotation(Command.class);
              return command.subcommands().length == 0
                  ? Stream.of(prefix + command.name())
                  : commandsBelow(child, prefix + command.name() + " ");
            });
  }

  @Test
  void everyCommandHasHelpWithAnExampleAndIsInTheManual() throws IOException {
    String manual = Files.readString(Path.of("../docs/cli.md"));

    assertThat(commandsBelow(Shield.class, ""))
        .contains("keys init", "put")
        .allSatisfy(
            command -> {
              assertThat(ok(command + " --help")).contains("Usage: shield " + command, "Examples:");
              assertThat(manual).contains("| `" + command);
            });
    Exit.meanings().forEach((code, meaning) -> assertThat(manual).contains(code + " | " + meaning));
  }

  @Test
  void withoutACommandItSaysWhereToLook() throws IOException {
    refused(Exit.USAGE, "keys", "shield keys --help");
  }

  @Test
  void theClassPathIsOneLineOfFilesThatExist() {
    String line = ok("classpath");

    assertThat(line).hasLineCount(1).contains("rocksdbjni");
    assertThat(line.strip().split(":")).allSatisfy(entry -> assertThat(Path.of(entry)).exists());
  }

  @Test
  void outputThatCannotBeWrittenIsAFailure() {
    OutputStream full =
        new OutputStream() {
          @Override
          public void write(int unit) throws IOException {
            throw new IOException("No space left on device");
          }
        };
    ByteArrayOutputStream err = new ByteArrayOutputStream();

    int code =
        Shield.run(
            new Console(InputStream.nullInputStream(), full, err, false, Map.of()), "classpath");

    assertThat(code).isEqualTo(Exit.IO.code());
    assertThat(err.toString(UTF_8)).contains("No space left").hasLineCount(1);
  }
}
