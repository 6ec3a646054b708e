package org.shieldkv.bench.internal.trial;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;

/** The library of the benchmark's {@code EncryptedEnv} contender, which no jar carries. */
public final class BaselineLibrary {
  private static final String SCRIPT = "shield-jni/native";

  private BaselineLibrary() {}

  /** Builds it in the checkout that {@code command} runs from, or tells {@code whyNot}. */
  public static Optional<Path> build(Class<?> command, Consumer<String> whyNot)
      throws IOException, InterruptedException, URISyntaxException {
    // Either shield-cli/target/shield-cli.jar or shield-cli/target/classes.
    Path code = Path.of(command.getProtectionDomain().getCodeSource().getLocation().toURI());
    Path script = code.resolve("../../..").resolve(SCRIPT).normalize();
    if (!code.resolve("..").normalize().endsWith("shield-cli/target")
        || !Files.isExecutable(script)) {
      whyNot.accept("its library is built only in a checkout of SHIELD");
      return Optional.empty();
    }
    ProcessBuilder builder =
        new ProcessBuilder(script.toString(), "baseline").redirectError(Redirect.INHERIT);
    // As Maven sets it; another value would rebuild all the C++.
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    Process build = builder.start();
    String library = new String(build.getInputStream().readAllBytes(), UTF_8).strip();
    if (build.waitFor() != 0) {
      whyNot.accept("'" + SCRIPT + " baseline' failed");
      return Optional.empty();
    }
    return Optional.of(Path.of(library));
  }
}
