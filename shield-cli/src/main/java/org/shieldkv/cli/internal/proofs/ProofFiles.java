package org.shieldkv.cli.internal.proofs;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.shieldkv.cli.internal.command.Console;
import org.shieldkv.cli.internal.command.Encoding;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.proofs.ProofFormat;
import org.shieldkv.internal.proofs.SignedDigest;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.SmallFiles;

/** The files that digests and proofs are handed on in. */
public final class ProofFiles {
  public static final String NONCE = "The verifier's nonce, in hexadecimal.";

  private ProofFiles() {}

  static byte[] readDigest(Path file) {
    return read(file, SignedDigest.MAX_BYTES);
  }

  static byte[] readProof(Path file) {
    return read(file, ProofFormat.MAX_PROOF_BYTES);
  }

  static long sequenceOf(byte[] digest) {
    return SignedDigest.parse(digest).statement().sequence();
  }

  /** Replaces a file of the same kind, and no other: a slip must not cost the signing key. */
  static void write(Path file, byte[] content) throws IOException {
    if (Files.exists(file)) {
      byte[] start = {0};
      if (Files.isRegularFile(file)) {
        try (InputStream in = Files.newInputStream(file)) {
          start = in.readNBytes(Integer.BYTES);
        }
      }
      if (!Arrays.equals(start, Arrays.copyOf(content, start.length))) {
        throw Failure.conflict(file + " exists, and is something else; name another file");
      }
    }
    PrivateFiles.replace(file, content, true);
  }

  /** Writes it, and says what it is. */
  public static void writeDigest(Path file, byte[] digest, Console console) throws IOException {
    write(file, digest);
    console.println(SignedDigest.parse(digest).statement().toString());
  }

  public static byte[] nonceOf(@Nullable String argument) {
    byte[] nonce = argument == null ? new byte[0] : Encoding.parseHex("--nonce", argument);
    if (argument != null && nonce.length == 0) {
      throw Failure.usage("--nonce is empty; make one with: openssl rand -hex 32");
    }
    return nonce;
  }

  private static byte[] read(Path file, int maxBytes) {
    try {
      return SmallFiles.read(file, maxBytes);
    } catch (IOException e) {
      // Not the code of a key that is proved absent.
      throw new Failure(Exit.IO, file + " cannot be read: " + IoErrors.cause(e));
    }
  }
}
