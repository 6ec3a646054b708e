package org.shieldkv.ycsb;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.apache.htrace.core.Tracer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.testing.ChildJvm;
import site.ycsb.Client;

/** The folder that {@code mvn package} builds, on the class path that YCSB's launcher gives it. */
class DropInFolderIT {
  private static final Path FOLDER = Path.of("target/shield-binding");

  @TempDir Path temp;

  @Test
  void holdsTheSixWorkloadsAndNoneOfYcsbsJars() {
    assertThat(FOLDER.resolve("workloads").toFile().list())
        .containsExactlyInAnyOrder(
            "workloada", "workloadb", "workloadc", "workloadd", "workloade", "workloadf");
    assertThat(FOLDER.resolve("lib").toFile().list())
        .isNotEmpty()
        .noneMatch(jar -> jar.matches("(core|htrace|HdrHistogram|jackson).*"));
  }

  @Test
  void theStockClientLoadsAndRunsWithIt() throws Exception {
    assertThat(client("-load")).contains("[INSERT], Return=OK, 500");
    assertThat(client("-t"))
        .contains("[READ], Return=OK, 500", "[VERIFY], Return=OK, 500")
        .doesNotContain("Exception", "FAILED", "SLF4J");
    assertThat(Fixtures.contents(temp.resolve("db")).values()).noneMatch(s -> s.contains("field0"));
  }

  private String client(String phase) throws Exception {
    List<String> classPath = new ArrayList<>(List.of(FOLDER.resolve("lib/*").toString()));
    for (Class<?> ofYcsb : List.of(Client.class, Tracer.class, Histogram.class)) {
      classPath.add(
          Path.of(ofYcsb.getProtectionDomain().getCodeSource().getLocation().toURI()).toString());
    }
    String binding = Files.readAllLines(FOLDER.resolve("bindings.properties")).get(0);
    assertThat(binding).startsWith("shield:");
    List<String> command = new ArrayList<>();
    command.addAll(List.of(phase, "-threads", "16"));
    command.addAll(List.of("-db", binding.substring("shield:".length())));
    command.addAll(List.of("-P", FOLDER.resolve("workloads/workloadf").toString()));
    for (String property :
        List.of(
            "rocksdb.dir=" + temp.resolve("db"),
            "shield.key.file=" + Fixtures.keyFile(temp, 1),
            "recordcount=500",
            "operationcount=500",
            "dataintegrity=true")) {
      command.addAll(List.of("-p", property));
    }
    return new ChildJvm().classPath(classPath).run(0, Client.class.getName(), command.toArray());
  }
}
