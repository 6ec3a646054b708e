package org.shieldkv.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.shieldkv.cli.internal.command.Console;
import org.shieldkv.cli.internal.command.Exit;

/** What all commands have in common. */
class ShieldTest extends CommandTestCase {
  @Test
  void everyCommandHasHelpWithAnExample() {
    assertThat(CommandReference.leaves().map(CommandReference::nameOf))
        .contains("keys init", "put")
        .allSatisfy(
            command ->
                assertThat(ok(command + " --help"))
                    .contains("Usage: shield " + command, "Examples:"));
  }

  @Test
  void theHelpStartsWithWhatANewUserNeeds() {
    assertThat(ok("--help"))
        .containsSubsequence(
            "Getting started:", "  keys ", "  verify ", "The key service:", "  serve ")
        .doesNotContain("Commands:");
    assertThat(ok("keys --help"))
        .contains("Commands:", "  rotate ")
        .doesNotContain("Getting started");
  }

  @Test
  void aMistypedCommandGetsASuggestionAndCompletionKnowsThemAll() throws IOException {
    refused(Exit.USAGE, "verfy db", "Did you mean verify?");
    assertThat(ok("completion")).contains("check-proof", "revoke-host");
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
