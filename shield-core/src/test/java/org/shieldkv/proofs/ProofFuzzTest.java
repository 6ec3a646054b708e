package org.shieldkv.proofs;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.proofs.SignedDigest;
import org.shieldkv.testing.Fuzzer;

/** Takes any bytes as a digest and as a proof. One that passes must tell the truth. */
@Tag("extended")
class ProofFuzzTest {
  private static final ProofVectors FILE = new ProofVectors();

  @Test
  void fuzz(@TempDir Path scratch) throws Exception {
    Path seeds = Files.createDirectory(scratch.resolve("seeds"));
    FILE.writeTo(seeds);
    new Fuzzer(ProofFuzzTest.class, scratch).seedsIn(seeds).run(500_000);
  }

  public static void fuzzerTestOneInput(byte[] input) {
    acceptedOrRefused(() -> assertThat(SignedDigest.parse(input).toBytes()).isEqualTo(input));
    for (ProofVectors.Vector vector : FILE.vectors) {
      acceptedOrRefused(
          () -> assertThat(vector.answerIn(FILE.digest, input)).isEqualTo(vector.answer()));
    }
  }

  private static void acceptedOrRefused(Runnable parsing) {
    try {
      parsing.run();
    } catch (ShieldException refusal) {
      if (refusal.reason() != Reason.DAMAGED && refusal.reason() != Reason.UNSUPPORTED) {
        throw refusal;
      }
    }
  }
}
