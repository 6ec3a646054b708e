package org.shieldkv.proofs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** The real prover's side of these vectors is in shield-jni. */
class ProofVectorsTest {
  private final ProofVectors file = new ProofVectors();

  @Test
  void eachVectorGivesItsAnswer() {
    assertThat(file.vectors)
        .hasSizeGreaterThan(5)
        .allSatisfy(
            each -> assertThat(each.answerIn(file.digest, each.proof())).isEqualTo(each.answer()));
  }

  @Test
  void aProverThatFollowsTheDocumentWritesTheSameBytes() {
    ReferenceStore store = new ReferenceStore();
    store.startRun();
    long time = 1000;
    for (String key : List.of("a", "b", "c", "d", "f")) {
      store.add(key, time++, "1");
    }
    store.startRun();
    store.add("b", 1006, "2");
    store.add("b", 1007, "3");
    store.add("d", 1008, null);

    assertThat(file.vectors)
        .filteredOn(each -> each.limit() > 2)
        .allSatisfy(
            each ->
                assertThat(
                        store.prove(
                            2, each.from(), each.to(), each.time(), ReferenceStore.Lie.NONE, 0))
                    .isEqualTo(each.proof()));
  }
}
