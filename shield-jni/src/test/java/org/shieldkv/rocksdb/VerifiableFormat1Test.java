package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.shieldkv.proofs.Digest;
import org.shieldkv.proofs.Query;
import org.shieldkv.rocksdb.internal.proofs.ProofsConfig;

/** The fixture and the vectors are never written again. */
class VerifiableFormat1Test extends VerifiableTestCase {
  @Test
  void theProverWritesTheTestVectors() throws Exception {
    VerifiableStore store =
        store(
            new ProofsConfig(
                Duration.ofDays(1), 4, 1 << 20, 0, () -> Instant.ofEpochSecond(0, 1000)));
    Stream.of("a", "b", "c", "d", "f").forEach(key -> store.put(bytes(key), bytes("1")));
    publish(store);
    store.put(bytes("b"), bytes("2"));
    store.put(bytes("b"), bytes("3"));
    store.delete(bytes("d"));
    List<String> lines = Files.readAllLines(Path.of("../shield-core/src/test/proof-vectors.txt"));
    byte[] signed = store.publish(KEY);

    assertThat(lines).contains("digest " + HexFormat.of().formatHex(signed));
    assertThat(lines)
        .filteredOn(line -> line.startsWith("proof "))
        .isNotEmpty()
        .allSatisfy(
            line ->
                assertThat(line)
                    .endsWith(
                        " "
                            + HexFormat.of()
                                .formatHex(store.prove(2, queryOf(line.split(" ", -1))))));
  }

  /** The image of a running writer: two digests over runs of two levels, and ten writes since. */
  @Test
  void aStoredWriterOpensWholeAndGoesOnWithItsHistory() throws Exception {
    Path copy = folder.resolve("copy");
    StoredFiles.copy(Path.of("src/test/fixtures/verifiable-1"), copy);
    VerifiableStore store =
        own(VerifiableStore.open(own(anchoredIn(copy)), plainOptions(), path("copy/db"), NAME));
    Digest stored = verifier.accept(store.digest().orElseThrow());

    assertThat(proved(store, stored, all())).hasSize(599).containsEntry("1", "second");

    Digest next = publish(store);
    store.compact();

    assertThat(next.sequence()).isEqualTo(3);
    assertThat(proved(store, next, all())).hasSize(609).containsEntry("609", "recent");
  }

  private static Query queryOf(String[] words) {
    return Query.range(bytes(words[1]), bytes(words[2].replace("\\0", "\0")))
        .at(Instant.ofEpochSecond(0, Long.parseLong(words[3])))
        .limit(Integer.parseInt(words[4]));
  }
}
