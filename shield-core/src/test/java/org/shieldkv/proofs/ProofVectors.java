package org.shieldkv.proofs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.shieldkv.internal.pki.Pem;

/** Reads {@code src/test/proof-vectors.txt}. */
public final class ProofVectors {
  /** {@code answer} is {@code key=value} with commas between. */
  @SuppressWarnings("ArrayRecordComponent")
  record Vector(String from, String to, long time, int limit, String answer, byte[] proof) {
    Query query() {
      return Query.range(ReferenceStore.bytes(from), ReferenceStore.bytes(to))
          .at(Instant.ofEpochSecond(0, time))
          .limit(limit);
    }

    String answerIn(Digest digest, byte[] offered) {
      return digest.check(query(), offered).records().stream()
          .map(each -> new String(each.key(), UTF_8) + "=" + new String(each.value(), UTF_8))
          .collect(Collectors.joining(","));
    }
  }

  final List<Vector> vectors = new ArrayList<>();
  final Digest digest;

  public ProofVectors() {
    Map<String, byte[]> named = new HashMap<>();
    try {
      for (String line : Files.readAllLines(Path.of("src/test/proof-vectors.txt"))) {
        String[] words = line.split(" ", -1);
        if (words[0].equals("proof")) {
          vectors.add(
              new Vector(
                  words[1],
                  words[2].replace("\\0", "\0"),
                  Long.parseLong(words[3]),
                  Integer.parseInt(words[4]),
                  words[5].replace("-", ""),
                  HexFormat.of().parseHex(words[6])));
        } else if (words[0].equals("digest") || words[0].equals("public-key")) {
          named.put(words[0], HexFormat.of().parseHex(words[1]));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    digest =
        new Verifier(Pem.ed25519PublicKey(named.get("public-key")), ReferenceStore.NAME)
            .accept(named.get("digest"));
  }

  /** As seeds for the fuzzer. */
  public void writeTo(Path folder) throws IOException {
    Files.write(folder.resolve("digest"), digest.toBytes());
    for (int i = 0; i < vectors.size(); i++) {
      Files.write(folder.resolve("proof" + i), vectors.get(i).proof());
    }
  }
}
