package org.shieldkv.ycsb.internal.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.shieldkv.ycsb.Fixtures.with;
import static org.shieldkv.ycsb.internal.client.YcsbRun.Phase.LOAD;
import static org.shieldkv.ycsb.internal.client.YcsbRun.Phase.RUN;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ycsb.Fixtures;

/** Each phase is a process. Every test gets a copy of one database that the stock client loaded. */
class YcsbRunTest {
  @TempDir static Path loaded;
  @TempDir Path folder;
  private final List<String> output = new ArrayList<>();

  @BeforeAll
  static void load() throws Exception {
    // A small memtable, so that most records are in tables.
    Properties properties =
        with(properties("a", loaded.resolve("db")), "rocksdb.cf.write_buffer_size=262144");
    assertThat(YcsbRun.run(LOAD, properties, line -> {}).operations()).isEqualTo(1000);
  }

  @BeforeEach
  void copy() throws IOException {
    for (Path file : files(loaded.resolve("db"))) {
      Files.copy(file, folder.resolve(file.getFileName()));
    }
  }

  @ParameterizedTest
  @CsvSource({"a,UPDATE", "b,UPDATE", "c,READ", "d,INSERT", "e,SCAN", "f,READ-MODIFY-WRITE"})
  void everyWorkloadRunsOnSixteenThreadsWithItsDataVerified(String workload, String operation)
      throws Exception {
    YcsbRun.Result result = YcsbRun.run(RUN, properties(workload, folder), output::add);

    assertThat(result.operations()).isEqualTo(2000);
    assertThat(output).anyMatch(line -> line.startsWith("[" + operation + "], Operations"));
    // YCSB verifies reads, and E has none.
    assertThat(output.stream().anyMatch(line -> line.startsWith("[VERIFY], Return=OK")))
        .isEqualTo(!workload.equals("e"));
  }

  @Test
  void aRunMayStopWhenItsTimeIsUp() throws Exception {
    assertThat(run("maxexecutiontime=1", "target=200", "operationcount=1000000").operations())
        .isBetween(1L, 999_999L);
  }

  @Test
  void recordsThatWereNeverLoadedFailTheRun() {
    assertThatThrownBy(() -> run("recordcount=5000"))
        .isInstanceOf(YcsbException.class)
        .hasMessageContaining("READ returned NOT_FOUND");
  }

  @Test
  void valuesThatDifferFailTheRun() {
    assertThatThrownBy(() -> run("fieldlength=50"))
        .hasMessageContaining("VERIFY returned UNEXPECTED_STATE");
  }

  @Test
  void aWorkloadThatCannotStartFailsWithoutAStackTrace() {
    assertThatThrownBy(() -> run("requestdistribution=zipf"))
        .hasMessageContaining("Unknown request distribution");
    assertThat(output).noneMatch(line -> line.contains("site.ycsb"));
  }

  @Test
  void theWrongKeyIsNamedAsTheCause() {
    assertRefused(Reason.KEY, "key", () -> run("shield.key.file=" + Fixtures.keyFile(loaded, 2)));
  }

  @Test
  void aScanThatMeetsAFlippedByteFailsTheRun() throws Exception {
    for (Path file : files(folder)) {
      if (file.toString().endsWith(".sst")) {
        byte[] bytes = Files.readAllBytes(file);
        bytes[bytes.length / 3] ^= 1;
        Files.write(file, bytes);
      }
    }
    Properties scans = with(properties("e", folder), "rocksdb.cf.disable_auto_compactions=true");

    assertRefused(Reason.DAMAGED, ".sst", () -> YcsbRun.run(RUN, scans, output::add));
  }

  @ParameterizedTest
  @CsvSource({
    "operationcount=0, operationcount must be",
    "operationcount=1e6, operationcount must be",
    "threadcount=0, threadcount must be",
    "dataintegrity=yes, true or false",
    "exportfile=report, redirect",
    "shield.key.file=/dev/stdin, descriptor",
    "shield.passphrase=secret, does not belong in settings"
  })
  void propertiesThatYcsbWouldMisreadAreRefusedBeforeItStarts(String assignment, String message) {
    assertRefused(Reason.SETTINGS, message, () -> run(assignment));
    assertThat(output).isEmpty();
  }

  private YcsbRun.Result run(String... assignments) throws Exception {
    return YcsbRun.run(RUN, with(properties("a", folder), assignments), output::add);
  }

  private static Properties properties(String workload, Path database) throws IOException {
    return with(
        WorkloadFiles.load(workload),
        "rocksdb.dir=" + database,
        "shield.key.file=" + Fixtures.keyFile(loaded, 1),
        "recordcount=1000",
        "operationcount=2000",
        "threadcount=16",
        "dataintegrity=true");
  }

  private static List<Path> files(Path database) throws IOException {
    try (Stream<Path> files = Files.list(database)) {
      return files.toList();
    }
  }

  private static void assertRefused(Reason reason, String message, ThrowingCallable call) {
    assertThatThrownBy(call)
        .hasMessageContaining(message)
        .isInstanceOfSatisfying(
            ShieldException.class, e -> assertThat(e.reason()).isEqualTo(reason));
  }
}
