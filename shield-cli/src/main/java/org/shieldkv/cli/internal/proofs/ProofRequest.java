package org.shieldkv.cli.internal.proofs;

import java.io.IOException;
import java.nio.file.Path;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.shieldkv.proofs.Query;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What the two commands that make a proof have in common. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class ProofRequest {
  @Option(
      names = "--digest",
      required = true,
      paramLabel = "FILE",
      description = "To prove against.")
  private Path digest;

  @Option(
      names = "--out",
      required = true,
      paramLabel = "FILE",
      description = "For the proof, which holds the answer in plaintext.")
  private Path out;

  @Mixin private QueryOptions options;

  public void answer(@Nullable String key, BiFunction<Long, Query, byte[]> prover)
      throws IOException {
    Query query = options.query(key);
    ProofFiles.write(
        out, prover.apply(ProofFiles.sequenceOf(ProofFiles.readDigest(digest)), query));
  }
}
