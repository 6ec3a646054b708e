package org.shieldkv.cli.internal.proofs;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.shieldkv.cli.internal.command.Encoding;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.proofs.SignedDigest;
import org.shieldkv.proofs.Answer;
import org.shieldkv.proofs.Digest;
import org.shieldkv.proofs.ProofKeys;
import org.shieldkv.proofs.ProvedRecord;
import org.shieldkv.proofs.Query;
import org.shieldkv.proofs.Verifier;
import org.shieldkv.rocksdb.internal.proofs.VerifiableWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "check-proof",
    description = {
      "Checks a proof, and prints its answer as get or scan would.",
      "It needs no database and no secret. A key that is proved absent gives exit code 3."
    },
    footer = {
      "  openssl pkey -in signer.key -pubout -out signer.pub",
      "  shield check-proof greeting --name certs --public-key signer.pub --digest digest --proof proof"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class CheckProofCommand extends Subcommand {
  @Parameters(arity = "0..1", paramLabel = "KEY", description = QueryOptions.KEY)
  private @Nullable String key;

  @Option(
      names = "--name",
      required = true,
      paramLabel = "NAME",
      description = "The verifiable store's name, as STORE/NAME or, within shield.store, as NAME.")
  private String name;

  @Option(names = "--public-key", required = true, paramLabel = "FILE", description = "As PEM.")
  private Path publicKey;

  @Option(names = "--digest", required = true, paramLabel = "FILE", description = "The digest.")
  private Path digestFile;

  @Option(names = "--proof", required = true, paramLabel = "FILE", description = "The proof.")
  private Path proofFile;

  @Option(
      names = "--seen",
      paramLabel = "FILE",
      description = "Keeps the newest digest, so that an older one or a fork is refused.")
  private @Nullable Path seen;

  @Option(names = "--nonce", paramLabel = "HEX", description = ProofFiles.NONCE)
  private @Nullable String nonce;

  @Mixin private QueryOptions options;

  @Override
  protected void run() throws IOException {
    Query query = options.query(key);
    byte[] signed = ProofFiles.readDigest(digestFile);
    Digest digest = seen == null ? accept(signed, null) : acceptAndKeep(signed, seen);
    Answer answer = digest.check(query, ProofFiles.readProof(proofFile));
    Encoding encoding = options.encoding;
    if (key == null) {
      for (ProvedRecord record : answer.records()) {
        println(encoding.show(record.key()) + "\t" + encoding.show(record.value()));
      }
      return;
    }
    String absence =
        answer.deleted(query.from()).map(time -> "deleted at " + time).orElse("absent");
    byte[] value =
        answer.value().orElseThrow(() -> Failure.notFound("The key is proved " + absence));
    encoding.printValue(value, console());
  }

  /** Under a lock, so that two checks at once cannot leave the older of their digests. */
  private Digest acceptAndKeep(byte[] signed, Path file) throws IOException {
    try (FileChannel lock =
        FileChannel.open(
            Path.of(file + ".lock"),
            Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
            PrivateFiles.OWNER_ONLY)) {
      lock.lock();
      Digest digest = accept(signed, Files.exists(file) ? ProofFiles.readDigest(file) : null);
      ProofFiles.write(file, signed);
      return digest;
    }
  }

  private Digest accept(byte[] signed, byte @Nullable [] before) {
    Verifier verifier =
        new Verifier(
            ProofKeys.readPublic(publicKey),
            name.contains("/") ? name.strip() : VerifiableWriter.nameOf(settingsOrNone(), name));
    if (before != null) {
      verifier.accept(before);
    }
    Digest digest = verifier.accept(signed);
    if (nonce != null
        && !Arrays.equals(ProofFiles.nonceOf(nonce), SignedDigest.parse(signed).nonce())) {
      throw new Failure(
          Exit.ROLLBACK, "The digest was not signed for this nonce; it may be a replay");
    }

    return digest;
  }
}
