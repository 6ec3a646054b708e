package org.shieldkv.proofs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.Refusals.assertRefused;
import static org.shieldkv.proofs.ReferenceStore.bytes;

import java.nio.ByteBuffer;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.proofs.ReferenceStore.Lie;

class DishonestProverTest {
  private static final int KEYS = 40;

  private record Write(String key, long time, String value) {}

  private final Random random = new Random(11);
  private final ReferenceStore store = new ReferenceStore();
  private final List<Write> history = new ArrayList<>();
  private Digest digest;

  @BeforeEach
  void writeAndSign() throws Exception {
    for (int writes : new int[] {90, 1, 30, 7}) {
      store.startRun();
      for (int i = 0; i < writes; i++) {
        long time = history.size() + 1L;
        Write write = new Write(key(), time, random.nextInt(4) == 0 ? null : "v" + time);
        store.add(write.key(), time, write.value());
        history.add(write);
      }
    }
    KeyPair keys = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
    digest =
        new Verifier(keys.getPublic(), ReferenceStore.NAME)
            .accept(store.sign(keys.getPrivate(), 1, history.size(), new byte[32], new byte[0]));
  }

  @Test
  void anHonestProofGivesWhatAPlainMapHeldAtThatTime() {
    for (int i = 0; i < 1000; i++) {
      Question question = question();
      assertThat(question.answer(question.proof(Lie.NONE, 0))).isEqualTo(question.truth());
    }
  }

  @ParameterizedTest
  @EnumSource(value = Lie.class, names = "NONE", mode = EnumSource.Mode.EXCLUDE)
  void aLieAboutAnyRunIsCaught(Lie lie) {
    int told = 0;
    for (int i = 0; i < 300; i++) {
      Question question = question();
      byte[] proof = question.proof(lie, random.nextInt(store.runs.size()));
      if (!Arrays.equals(proof, question.proof(Lie.NONE, 0))) {
        told++;
        assertRefused(Reason.DAMAGED, () -> question.answer(proof));
      }
    }
    assertThat(told).isGreaterThan(20);
  }

  @Test
  void aProofWithAnyByteAlteredAddedOrCutOffIsCaught() {
    for (int i = 0; i < 6; i++) {
      Question question = question();
      byte[] proof = question.proof(Lie.NONE, 0);
      for (int at = 0; at < proof.length; at++) {
        for (int mask : new int[] {1, 2, 0x80}) {
          byte[] altered = proof.clone();
          altered[at] ^= (byte) mask;
          assertThat(question.isRefused(altered)).as("byte %s", at).isTrue();
        }
        assertThat(question.isRefused(Arrays.copyOf(proof, at))).isTrue();
      }
      assertThat(question.isRefused(Arrays.copyOf(proof, proof.length + 1))).isTrue();
    }
  }

  @Test
  void theProofOfAnotherQueryIsRefusedOrGivesTheTruth() {
    int refused = 0;
    for (int i = 0; i < 1000; i++) {
      Question asked = question();
      byte[] proof =
          random.nextBoolean()
              ? question().proof(Lie.NONE, 0)
              : new Question(asked.from, asked.to, question().time).proof(Lie.NONE, 0);
      if (asked.isRefused(proof)) {
        refused++;
      } else {
        assertThat(asked.answer(proof)).isEqualTo(asked.truth());
      }
    }
    assertThat(refused).isBetween(500, 999);
  }

  @Test
  void aProofThatIsCutAtALimitMustHaveThatManyRecords() {
    Question all = new Question("k", "l", history.size());
    List<String> keys = List.copyOf(all.truth().keySet());
    byte[] whole = new Question("k", keys.get(2) + "\0", all.time).proof(Lie.NONE, 0);
    byte[] cut =
        ByteBuffer.allocate(whole.length + 3)
            .put(whole, 0, 6)
            .put((byte) 3)
            .put(bytes(keys.get(2)))
            .put(whole, 7, whole.length - 7)
            .array();

    Answer answer = digest.check(all.query().limit(3), cut);

    assertThat(answer.records()).hasSize(3);
    assertThat(answer.next().orElseThrow().from()).isEqualTo(bytes(keys.get(2) + "\0"));
    for (Query other : List.of(all.query(), all.query().limit(2), all.query().limit(4))) {
      assertRefused(Reason.DAMAGED, () -> digest.check(other, cut)).hasMessageContaining("limit");
    }
    assertRefused(Reason.DAMAGED, () -> digest.check(all.query().limit(3), all.proof(Lie.NONE, 0)));
  }

  private String key() {
    return "k" + (10 + random.nextInt(KEYS));
  }

  private Question question() {
    String from = key();
    String to = key();
    return new Question(
        from,
        from.compareTo(to) < 0 ? to : from + "\0",
        random.nextBoolean() ? history.size() : random.nextInt(history.size()));
  }

  private final class Question {
    final String from;
    final String to;
    final long time;

    Question(String from, String to, long time) {
      this.from = from;
      this.to = to;
      this.time = time;
    }

    Query query() {
      return Query.range(bytes(from), bytes(to)).at(Instant.ofEpochSecond(0, time));
    }

    byte[] proof(Lie lie, int run) {
      return store.prove(1, from, to, time, lie, run);
    }

    Map<String, String> answer(byte[] proof) {
      Map<String, String> records = new TreeMap<>();
      for (ProvedRecord record : digest.check(query(), proof).records()) {
        records.put(new String(record.key(), UTF_8), new String(record.value(), UTF_8));
      }
      return records;
    }

    boolean isRefused(byte[] proof) {
      try {
        answer(proof);
        return false;
      } catch (ShieldException e) {
        return true;
      }
    }

    Map<String, String> truth() {
      NavigableMap<String, String> map = new TreeMap<>();
      history
          .subList(0, (int) time)
          .forEach(write -> map.compute(write.key, (k, v) -> write.value));
      return map.subMap(from, to);
    }
  }
}
