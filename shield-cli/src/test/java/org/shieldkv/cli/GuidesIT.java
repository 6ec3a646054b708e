package org.shieldkv.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.shieldkv.testing.Waiting.await;
import static org.shieldkv.testing.Waiting.eventually;

import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Types the {@code sh} blocks of the README and of each guide into a shell, in an empty folder, as
 * a reader would. Each block must succeed. If the next block is {@code text}, its lines must be
 * printed in that order, though numbers and ids may differ, and {@code ...} stands for anything.
 *
 * <p>A comment that starts with "Not run" leaves out the next block, and "Not run from here" all
 * that follow. One that starts with "Saved as" names a file for the next block.
 */
@Tag("extended")
class GuidesIT {
  private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
  private static final Pattern BLOCK =
      Pattern.compile("(?ms)(?:<!-- ([^\\n]*) -->\\s*)?^( *)```(\\w*)\\n(.*?)^ *```$");

  private static final String SAVED = "Saved as ";

  @TempDir Path temp;

  private record Step(String script, List<String> prints) {}

  static Stream<Path> pages() throws IOException {
    try (Stream<Path> guides = Files.list(ROOT.resolve("docs/guides"))) {
      return Stream.concat(Stream.of(ROOT.resolve("README.md")), guides.sorted())
          .map(ROOT::relativize)
          .toList()
          .stream()
          .filter(page -> page.toString().matches(".*" + System.getProperty("guide", "") + ".*"));
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("pages")
  void itsCommandsWorkAndPrintWhatItSays(Path page) throws Exception {
    String text =
        Files.readString(ROOT.resolve(page)).replaceFirst("(?s)<!-- Not run from here.*", "");
    List<Step> steps = stepsOf(text.replace("9747", String.valueOf(freePort())));
    assumeFalse(steps.isEmpty(), "It needs a cluster");
    Path output = temp.resolve("output");
    Process shell = startShell(output);
    try (PrintWriter keyboard = new PrintWriter(shell.getOutputStream(), true, UTF_8)) {
      for (Step step : steps) {
        int start = Files.readString(output).length();
        Path script = Files.writeString(temp.resolve("step"), step.script());
        keyboard.println("source '" + script + "' </dev/null; echo; echo step-done");
        await(() -> Files.readString(output).indexOf("step-done", start) >= 0 || !shell.isAlive());
        assertThat(shell.isAlive())
            .as("%s%s", step.script(), Files.readString(output).substring(start))
            .isTrue();
        // A server in the background prints its line when it is ready.
        if (step.script().contains(" &\n")) {
          eventually(() -> assertPrinted(step, Files.readString(output).substring(start)));
        }
        assertPrinted(step, Files.readString(output).substring(start));
      }
      shell.descendants().forEach(ProcessHandle::destroyForcibly);
    } finally {
      shell.descendants().forEach(ProcessHandle::destroyForcibly);
      shell.destroyForcibly().waitFor();
    }
  }

  private Process startShell(Path output) throws IOException {
    Path folder = Files.createDirectory(temp.resolve("work"));
    Path bin = Files.createDirectory(temp.resolve("bin"));
    for (Path place : List.of(bin, folder)) {
      Path command =
          Files.writeString(
              place.resolve("shield"), "#!/bin/sh\nexec '%s/shield' \"$@\"\n".formatted(ROOT));
      assertThat(command.toFile().setExecutable(true)).isTrue();
    }
    ProcessBuilder builder =
        new ProcessBuilder("bash", "-e", "-s")
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());

    builder.environment().merge("PATH", bin.toString(), (path, ours) -> ours + ":" + path);
    builder.environment().remove("SHIELD_CONFIG");
    Process shell = builder.start();
    shell.getOutputStream().write("trap 'kill $(jobs -p) 2>/dev/null' EXIT\n".getBytes(UTF_8));
    return shell;
  }

  private static List<Step> stepsOf(String page) {
    List<Step> steps = new ArrayList<>();
    boolean followsStep = false;
    for (Matcher block = BLOCK.matcher(page); block.find(); ) {
      String body = block.group(4).replaceAll("(?m)^" + block.group(2), "");
      String comment = Objects.requireNonNullElse(block.group(1), "");
      boolean isStep = block.group(3).equals("sh") && !comment.startsWith("Not run");
      if (comment.startsWith(SAVED)) {
        String file = comment.substring(SAVED.length());
        steps.add(new Step("cat > %s <<'END'\n%sEND\n".formatted(file, body), List.of()));
      } else if (isStep) {
        steps.add(new Step(body, new ArrayList<>()));
      } else if (followsStep && block.group(3).equals("text")) {
        steps.get(steps.size() - 1).prints().addAll(body.lines().toList());
      }
      followsStep = isStep;
    }
    return steps;
  }

  private static void assertPrinted(Step step, String output) {
    Iterator<String> printed = output.lines().map(GuidesIT::withoutNumbers).iterator();
    for (String line : step.prints()) {
      String pattern =
          Stream.of(withoutNumbers(line).split("\\.\\.\\.", -1))
              .map(Pattern::quote)
              .collect(Collectors.joining(".*"));
      boolean found = line.isBlank() || line.equals("...");
      while (!found && printed.hasNext()) {
        found = printed.next().matches(pattern);
      }
      assertThat(found)
          .as("%sshould print%n%s%nbut printed%n%s", step.script(), line, output)
          .isTrue();
    }
  }

  /** Exit codes and counts of errors stay, since they say what happened. */
  private static String withoutNumbers(String line) {
    return line.strip()
        .replaceAll("\\s+", " ")
        .replaceAll("\\b(?<!exit code )(\\p{XDigit}{8,}|\\d[\\d:TZ-]*+(,\\d+)*+(?! error))", "#");
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
