package org.shieldkv.cli.internal.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.proofs.ProofFiles;
import org.shieldkv.cli.internal.proofs.ProofRequest;
import org.shieldkv.cli.internal.proofs.QueryOptions;
import org.shieldkv.client.GuardedStore;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.pki.Pem;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The guarded store's digests and proofs, which 'shield check-proof' checks. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class StoreProofCommands {
  @Command(
      name = "digest",
      description = "Writes a signed digest of all writes so far. It needs read on every label.",
      footer = "  shield store digest --out digest --public-key-out store.pub")
  static final class WriteDigest extends StoreSubcommand {
    @Option(names = "--out", required = true, paramLabel = "FILE", description = "For the digest.")
    private Path out;

    @Option(
        names = "--public-key-out",
        paramLabel = "FILE",
        description = "For the public key of the digests.")
    private @Nullable Path keyFile;

    @Option(names = "--nonce", paramLabel = "HEX", description = ProofFiles.NONCE)
    private @Nullable String nonce;

    @Override
    void use(GuardedStore store) throws IOException {
      if (keyFile != null) {
        byte[] pem = Pem.encode("PUBLIC KEY", store.digestKey().getEncoded());
        if (!PrivateFiles.create(keyFile, pem)
            && !Arrays.equals(Files.readAllBytes(keyFile), pem)) {
          throw Failure.conflict(keyFile + " exists, and is not this server's key");
        }
      }
      ProofFiles.writeDigest(out, store.digest(ProofFiles.nonceOf(nonce)), console());
    }
  }

  @Command(
      name = "prove",
      description = "Writes the answer to a query, with its proof. It needs read on every label.",
      footer = "  shield store prove salary/alice --digest digest --out proof")
  static final class Prove extends StoreSubcommand {
    @Parameters(arity = "0..1", paramLabel = "KEY", description = QueryOptions.KEY)
    private @Nullable String key;

    @Mixin private ProofRequest request;

    @Override
    void use(GuardedStore store) throws IOException {
      request.answer(key, store::prove);
    }
  }

  private StoreProofCommands() {}
}
