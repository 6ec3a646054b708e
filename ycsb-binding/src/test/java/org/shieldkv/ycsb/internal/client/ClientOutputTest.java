package org.shieldkv.ycsb.internal.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class ClientOutputTest {
  private static final String COMPLETE =
      """
      [OVERALL], RunTime(ms), 500
      [READ], Return=OK, 100
      [VERIFY], Return=OK, 100
      [READ-MODIFY-WRITE], Operations, 40
      [UPDATE], Return=OK, 40
      """;

  @Test
  void aReadModifyWriteCountsOnceAndAVerificationNotAtAll() throws Exception {
    assertThat(of(COMPLETE).judge(0, 100, 0).operationsPerSecond()).isEqualTo(200);
  }

  @Test
  void missingOperationsFailUnlessTheTimeWasUp() {
    assertThatThrownBy(() -> of(COMPLETE).judge(0, 101, 0)).hasMessageContaining("100 of 101");
    assertThatThrownBy(() -> of(COMPLETE).judge(0, 101, 1)).hasMessageContaining("100 of 101");
  }

  @Test
  void aCrashAfterACompleteReportFails() {
    assertThatThrownBy(() -> of(COMPLETE).judge(134, 100, 0)).hasMessageContaining("code 134");
  }

  @Test
  void aThreadThatDiedFailsACompleteReport() {
    ClientOutput output =
        of("Exception in thread \"Thread-2\" java.lang.OutOfMemoryError: heap\n" + COMPLETE);

    assertThatThrownBy(() -> output.judge(0, 100, 0)).hasMessageContaining("OutOfMemoryError");
  }

  @Test
  void aCleanExitWithoutAReportFailsWithTheLastWords() {
    assertThatThrownBy(() -> of("Unknown DB nothing\n\n").judge(0, 100, 0))
        .hasMessageEndingWith("Unknown DB nothing");
  }

  private static ClientOutput of(String text) {
    ClientOutput output = new ClientOutput();
    text.lines().forEach(output::accept);
    return output;
  }
}
