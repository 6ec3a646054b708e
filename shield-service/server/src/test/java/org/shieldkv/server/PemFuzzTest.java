package org.shieldkv.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.pki.Pem;
import org.shieldkv.internal.settings.Secret;
import org.shieldkv.testing.Fuzzer;

/** Takes any bytes as a PEM file, and as the content of each kind of block. */
@Tag("extended")
class PemFuzzTest {

  private static final Path FILE = Fuzzer.scratch("input");

  @Test
  void fuzz(@TempDir Path scratch) throws Exception {
    CertificateAuthority authority = CertificateAuthority.create(scratch.resolve("authority"));
    CertificateAuthority.Issued issued =
        authority.issue("a", List.of("localhost"), Duration.ofDays(1));
    PrivateKeyInfo rsa =
        PrivateKeyInfo.getInstance(
            KeyPairGenerator.getInstance("RSA").generateKeyPair().getPrivate().getEncoded());
    byte[] ec = Pem.block(issued.key(), "PRIVATE KEY");

    new Fuzzer(PemFuzzTest.class, scratch)
        .seed(Files.readAllBytes(issued.key()))
        .seed(Pem.block(issued.certificate(), "CERTIFICATE"))
        .seed(Pem.block(authority.revocationList(), "X509 CRL"))
        .seed(ec)
        .seed(PrivateKeyInfo.getInstance(ec).getPrivateKey().getOctets())
        .seed(rsa.getPrivateKey().getOctets())
        .seed(KeyPairGenerator.getInstance("Ed25519").generateKeyPair().getPublic().getEncoded())
        .run(100_000);
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    for (String label :
        List.of(
            "",
            "CERTIFICATE",
            "X509 CRL",
            "PUBLIC KEY",
            "PRIVATE KEY",
            "EC PRIVATE KEY",
            "RSA PRIVATE KEY")) {
      Files.write(FILE, label.isEmpty() ? input : Pem.encode(label, input));
      readOrRefused(Pem::certificates);
      readOrRefused(Pem::revocationLists);
      readOrRefused(Pem::ed25519PublicKey);
      readOrRefused(file -> Pem.privateKey(Secret.inFile("the file", file)));
    }
  }

  private static void readOrRefused(Function<Path, ?> reading) {
    try {
      assertThat(reading.apply(FILE)).isNotNull();
    } catch (ShieldException refusal) {
      assertThat(refusal.reason()).isEqualTo(Reason.SETTINGS);
      assertThat(refusal.getMessage().chars()).noneMatch(Character::isISOControl);
    }
  }
}
