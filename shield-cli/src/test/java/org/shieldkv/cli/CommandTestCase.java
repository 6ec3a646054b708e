package org.shieldkv.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldSettings;
import org.shieldkv.cli.internal.command.Console;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.internal.keyring.Argon2Cost;
import org.shieldkv.internal.keyring.KeyringFile;

/** Runs commands in this process, in a folder that ~ stands for. */
abstract class CommandTestCase {
  @TempDir Path temp;

  final Map<String, String> environment = new HashMap<>();
  byte[] input = {};
  boolean terminal;

  byte[] output;
  String errors;
  private final List<Process> processes = new ArrayList<>();

  @AfterEach
  final void killAll() {
    processes.forEach(CommandTestCase::kill);
  }

  /** Runs a command whose words have no spaces, and returns its standard output. */
  final String shield(Exit expected, String arguments) {
    return shield(expected, List.of(arguments.split(" ")));
  }

  final String shield(Exit expected, List<String> arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int code =
        Shield.run(
            new Console(new ByteArrayInputStream(input), out, err, terminal, environment),
            arguments.stream()
                .map(word -> word.replace("~", temp.toString()))
                .toArray(String[]::new));
    output = out.toByteArray();
    errors = err.toString(UTF_8);
    assertThat(code).as("%s%s", out.toString(UTF_8), errors).isEqualTo(expected.code());
    assertThat(errors).doesNotContain("\tat ");
    return out.toString(UTF_8);
  }

  final String ok(String arguments) {
    return shield(Exit.OK, arguments);
  }

  /** The command fails with one line that has these words, and changes no file. */
  final void refused(Exit expected, String arguments, String... words) throws IOException {
    Map<Path, String> before = snapshot();
    assertThat(shield(expected, arguments)).isEmpty();
    assertThat(errors).hasLineCount(1).contains(words);
    assertThat(snapshot()).isEqualTo(before);
  }

  /** Makes a keyring that opens quickly, and settings for it that later commands use. */
  final ShieldSettings useKeyring(String name) throws IOException {
    write("passphrase", "correct horse\n");
    Path config =
        write(name, "shield.keyring=" + name + ".ring\nshield.passphrase.file=passphrase\n");
    environment.put("SHIELD_CONFIG", config.toString());
    ShieldSettings settings = ShieldSettings.load(config);
    KeyringFile.create(settings, Argon2Cost.FOR_TESTS).close();
    return settings;
  }

  final Process java(Path output, String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                System.getProperty("java.home") + "/bin/java",
                "-Xmx128m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1"));
    command.addAll(
        List.of("-Djava.io.tmpdir=" + temp, "-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(arguments));
    Process process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    processes.add(process);
    return process;
  }

  static void kill(Process process) {
    process.destroyForcibly().onExit().join();
  }

  final Path write(String name, String text) throws IOException {
    return Files.writeString(temp.resolve(name), text);
  }

  final Path first(String suffix) throws IOException {
    return files().stream().filter(file -> file.toString().endsWith(suffix)).findFirst().get();
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> paths = Files.walk(temp)) {
      // Opening LOCK would drop the lock of a database that this process has open.
      return paths.filter(Files::isRegularFile).filter(p -> !p.endsWith("LOCK")).sorted().toList();
    }
  }

  final Map<Path, String> snapshot() throws IOException {
    Map<Path, String> contents = new TreeMap<>();
    for (Path file : files()) {
      contents.put(file, HexFormat.of().formatHex(Files.readAllBytes(file)));
    }
    return contents;
  }
}
