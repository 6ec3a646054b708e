package org.shieldkv.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.shieldkv.cli.internal.command.Exit;

/** The commands that stand on the YCSB module: ycsb, demo and bench. */
@Tag("extended")
class YcsbCommandsTest extends CommandTestCase {
  private static final String SMALL = " -p recordcount=300 -p operationcount=400";

  @Test
  void ycsbLoadsAndRunsAndFailsOnRecordsThatAreMissing() throws IOException {
    writeConfig();

    assertThat(shield(Exit.OK, "ycsb load a --db ~/db --config ~/config --threads 4" + SMALL))
        .contains("[INSERT], Return=OK, 300");
    assertThat(shield(Exit.OK, "ycsb run c --db ~/db --config ~/config" + SMALL))
        .contains("[READ], Return=OK, 400");
    assertThat(errors).contains("400 operations, all OK").endsWith(" encrypted\n");

    shield(Exit.FAILED, "ycsb run c --db ~/db --config ~/config -p operationcount=400");
    assertThat(errors).contains("READ returned NOT_FOUND").hasLineCount(1);
  }

  @Test
  void onlyTheFlagMakesYcsbRunUnencrypted() throws IOException {
    writeConfig();

    shield(Exit.SETTINGS, "ycsb load a --db ~/db");
    assertThat(errors).contains("--plaintext");
    shield(Exit.USAGE, "ycsb load a --db ~/db --config ~/config -p rocksdb.encrypt=false");
    assertThat(temp.resolve("db")).doesNotExist();

    shield(Exit.OK, "ycsb load a --db ~/db --plaintext" + SMALL);
    assertThat(temp.resolve("db/CURRENT")).content().startsWith("MANIFEST-");
    shield(Exit.PLAINTEXT, "ycsb run a --db ~/db --config ~/config" + SMALL);
  }

  @Test
  void theDemoPassesItsChecksAndLeavesNothingBehind() {
    assertThat(shield(Exit.OK, "demo --records 200 --dir ~"))
        .containsPattern("run +400 +[\\d,]+ +[\\d,]+\n")
        .containsPattern("\\.sst +encrypted +\\p{XDigit}{32}")
        .containsPattern("field0 +0 +[1-9]")
        .contains("all 200 records", "SHIELD[damaged]", "shield bench", "All checks passed");
    assertThat(temp).isEmptyDirectory();
  }

  @Test
  void benchComparesAllFourContendersAndWritesItsFiles() {
    String report =
        shield(
            Exit.OK,
            "bench fillsync --quick --scale 0.02 --seconds 0.05 --rounds 1 --dir ~ --out ~/out");

    assertThat(report)
        .contains("| stock ", "| shield ", "| shield-write ", "\n| encrypted-env ", "QUICK RUN")
        .startsWith("QUICK RUN");
    assertThat(temp.resolve("out/bench.json")).content().contains("\"complete\": true");
    assertThat(temp.resolve("out/bench.svg")).content().contains("fillsync", "QUICK RUN");
    assertThat(temp.toFile().list()).containsExactly("out");
  }

  @Test
  void benchRefusesWhatItCannotRunBeforeItWritesAnything() {
    shield(Exit.USAGE, "bench fillseq --out ~/out");
    assertThat(errors).contains("fillrandom-1k");
    shield(Exit.USAGE, "bench readrandom --sweep threads --out ~/out");
    shield(Exit.USAGE, "bench --rounds 0 --out ~/out");
    shield(Exit.NOT_FOUND, "bench --dir ~/absent --out ~/out");

    assertThat(temp).isEmptyDirectory();
  }

  private void writeConfig() throws IOException {
    Files.writeString(temp.resolve("key"), "0123456789abcdef".repeat(4));
    Files.writeString(temp.resolve("config"), "shield.key.file=key\n");
  }
}
