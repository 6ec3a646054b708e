package org.shieldkv.client.internal.attest;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.PublicKey;
import java.util.HexFormat;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.internal.pki.Pem;
import org.shieldkv.testing.Fuzzer;

/** Any bytes are refused as evidence, or hold a quote that reports the certificate's key. */
@Tag("extended")
class EvidenceFuzzTest {

  private static final PublicKey KEY =
      Pem.ed25519PublicKey(
          HexFormat.of().parseHex("302a300506032b6570032100" + "58" + "66".repeat(31)));
  private static final byte[] REPORT = Evidence.reportDataFor(KEY);

  @Test
  void fuzz(@TempDir Path scratch) throws Exception {
    byte[] quote = ByteBuffer.allocate(500).put(Evidence.REPORT_DATA_AT, REPORT).array();

    new Fuzzer(EvidenceFuzzTest.class, scratch).seed(Evidence.encode(quote, KEY)).run(500_000);
  }

  public static void fuzzerTestOneInput(byte[] input) {
    try {
      assertThat(Evidence.decode(input, KEY).measurement()).hasSize(64);
      assertThat(input).containsSequence(REPORT);
    } catch (Attestation.Refusal refusal) {
      assertThat(refusal).hasMessageContaining("quote");
    }
  }
}
