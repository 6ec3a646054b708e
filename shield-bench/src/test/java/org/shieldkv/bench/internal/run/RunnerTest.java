package org.shieldkv.bench.internal.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.bench.internal.trial.Contender.SHIELD;
import static org.shieldkv.bench.internal.trial.Contender.SHIELD_SERVICE;
import static org.shieldkv.bench.internal.trial.Contender.STOCK;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.bench.internal.trial.Contender;
import org.shieldkv.bench.internal.trial.Measurement;
import org.shieldkv.bench.internal.trial.Sizes;
import org.shieldkv.bench.internal.trial.StorageKind;
import org.shieldkv.bench.internal.trial.Workload;

@Tag("slow")
class RunnerTest {
  @TempDir Path temp;

  /** The compaction checks every record, and would find what the mix wrote had that leaked. */
  @Test
  void aDataSetIsLoadedOnceAndEachTrialGetsItUnchanged() throws Exception {
    Path bystander = Files.createFile(temp.resolve("bystander"));
    Sizes sizes = new Sizes(1.0 / 512, 0.05);
    List<Case> cases = Plan.cases(List.of(Workload.READ10_WRITE90, Workload.COMPACTION), List.of());
    List<String> progress = new ArrayList<>();
    Comparison compaction;
    try (Runner runner =
        new Runner(
            new Plan(cases, Set.of(SHIELD), 1, sizes, 20), temp, null, null, progress::add)) {
      assertThat(runner.compare(0).rounds().get(SHIELD).get(0).bytesEncrypted()).isPositive();
      compaction = runner.compare(1);
    }

    assertThat(progress).filteredOn(line -> line.contains("loading")).hasSize(2);
    Measurement shield = compaction.rounds().get(SHIELD).get(0);
    Measurement stock = compaction.rounds().get(STOCK).get(0);
    assertThat(shield.operations()).isEqualTo(stock.operations());
    assertThat(shield.bytesDecrypted()).isGreaterThan(sizes.dataBytes() * 9 / 10);
    // At this size the info log, whose length varies, outweighs the tags.
    assertThat(List.of(shield.diskBytes(), stock.diskBytes()))
        .allSatisfy(bytes -> assertThat(bytes).isBetween(sizes.dataBytes(), 2 * sizes.dataBytes()));
    assertThat(stock.bytesDecrypted()).isZero();
    assertThat(stock.peakBytes()).isGreaterThan(192 << 20);
    assertThat(temp.toFile().list()).containsExactly(bystander.getFileName().toString());
  }

  @Test
  void aFillGetsItsKeysFromADistantServiceAndIsSetAgainstLocalKeys() throws Exception {
    List<Case> cases = Plan.cases(List.of(Workload.FILLRANDOM), List.of());
    Plan plan = new Plan(cases, Set.of(SHIELD, SHIELD_SERVICE), 1, new Sizes(1.0 / 512, 0.05), 20);
    try (Runner runner = new Runner(plan, temp, null, null, line -> {})) {
      Comparison fill = runner.compare(0);

      assertThat(fill.ratio(SHIELD_SERVICE, SHIELD, Metric.OPERATIONS_PER_SECOND)).isPresent();
      try (Stream<Path> files = Files.walk(temp)) {
        assertThat(files.filter(file -> file.endsWith("audit.log")).findFirst().orElseThrow())
            .content()
            .contains("\"action\":\"issue\"");
      }
    }
  }

  @Test
  void eachKindOfRollbackProtectionIsSetAgainstNone() throws Exception {
    Set<Contender> contenders = EnumSet.range(Contender.SHIELD_STRICT, Contender.SHIELD_COUNTER);
    contenders.add(SHIELD);
    List<Case> cases = List.of(Case.standard(Workload.FILLSYNC_8));
    Plan plan = new Plan(cases, contenders, 1, new Sizes(1.0 / 1024, 0.05), 0);
    try (Runner runner = new Runner(plan, temp, null, null, line -> {})) {
      Comparison fill = runner.compare(0);

      assertThat(contenders)
          .allSatisfy(
              each ->
                  assertThat(fill.ratio(each, SHIELD, Metric.OPERATIONS_PER_SECOND)).isPresent());
    }
  }

  @Test
  @EnabledIfSystemProperty(named = "shield.test.mode", matches = "long")
  void onHdfsEachContenderRunsWithAndWithoutAWorker() throws Exception {
    List<Case> cases = List.of(Case.standard(Workload.COMPACTION).on(StorageKind.HDFS));
    Plan plan = new Plan(cases, Contender.onHdfs(), 1, new Sizes(1.0 / 1024, 0.05), 20);
    try (Runner runner = new Runner(plan, temp, null, null, line -> {})) {
      Comparison comparison = runner.compare(0);

      assertThat(Contender.onHdfs())
          .allSatisfy(
              each ->
                  assertThat(comparison.ratio(each, SHIELD, Metric.CPU_NANOS_PER_OPERATION))
                      .isPresent());
      assertThat(comparison.rounds().get(Contender.SHIELD_OFFLOAD).get(0).bytesEncrypted())
          .isLessThan(comparison.rounds().get(SHIELD).get(0).bytesEncrypted() / 4);
    }
    assertThat(temp).isEmptyDirectory();
  }
}
