package org.shieldkv.cli.internal.proofs;

import java.io.IOException;
import java.nio.file.Path;
import java.security.PrivateKey;
import org.jspecify.annotations.Nullable;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.cli.internal.records.VerifiableStores;
import org.shieldkv.proofs.ProofKeys;
import org.shieldkv.rocksdb.VerifiableReplica;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "digest",
    description = {
      "Writes a signed digest of a verifiable store.",
      "With --key it signs a new one, as the writer. Without, it hands out the newest."
    },
    footer = {
      "  openssl genpkey -algorithm ed25519 -out signer.key",
      "  shield digest db --name certs --key signer.key --out digest"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class DigestCommand extends Subcommand {
  @Parameters(paramLabel = "DB", description = "The verifiable store's folder.")
  private Path database;

  @Option(
      names = "--name",
      required = true,
      paramLabel = "NAME",
      description = VerifiableStores.NAME)
  private String name;

  @Option(names = "--out", required = true, paramLabel = "FILE", description = "For the digest.")
  private Path out;

  @Option(names = "--key", paramLabel = "FILE", description = "The private Ed25519 key, as PEM.")
  private @Nullable Path keyFile;

  @Option(names = "--nonce", paramLabel = "HEX", description = ProofFiles.NONCE)
  private @Nullable String nonce;

  @Override
  protected void run() throws IOException {
    VerifiableStores target = new VerifiableStores(settings(), database, name);
    ProofFiles.writeDigest(
        out, keyFile == null ? newest(target) : sign(target, keyFile), console());
  }

  private byte[] sign(VerifiableStores target, Path file) throws IOException {
    PrivateKey key = ProofKeys.readPrivate(file);
    byte[] nonceBytes = ProofFiles.nonceOf(nonce);
    return target.write(
        false,
        store -> {
          byte[] digest = store.digest(key, nonceBytes);
          store.awaitMerges();
          return digest;
        });
  }

  private byte[] newest(VerifiableStores target) {
    if (nonce != null) {
      throw Failure.usage("Only the writer can answer a nonce; give --key");
    }
    return target
        .read(VerifiableReplica::digest)
        .orElseThrow(() -> Failure.notFound("No digest is signed yet; give --key"));
  }
}
