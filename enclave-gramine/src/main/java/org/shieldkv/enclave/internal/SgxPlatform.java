package org.shieldkv.enclave.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.spec.ECGenParameterSpec;
import java.util.List;
import java.util.Optional;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.internal.attest.Evidence;
import org.shieldkv.client.internal.tls.Credentials;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.internal.text.SmallFiles;
import org.shieldkv.server.internal.pki.Signer;

/** SGX, as Gramine shows it. There is none in a plain process or under {@code gramine-direct}. */
public interface SgxPlatform {
  /** A quote of this enclave that reports these 64 bytes. */
  byte[] quote(byte[] reportData) throws IOException;

  static Optional<SgxPlatform> detect() {
    Path device = Path.of("/dev/attestation");
    if (Files.notExists(device.resolve("user_report_data"))) {
      return Optional.empty();
    }
    return Optional.of(
        reportData -> {
          Files.write(device.resolve("user_report_data"), reportData, StandardOpenOption.WRITE);
          return SmallFiles.read(device.resolve("quote"), 1 << 20);
        });
  }

  /** A new TLS key, which never leaves this process, in a certificate with its quote. */
  default Credentials.Identity newIdentity() {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      // The curve of Gramine's own RA-TLS keys.
      generator.initialize(new ECGenParameterSpec("secp384r1"));
      KeyPair keys = generator.generateKeyPair();
      byte[] evidence =
          Evidence.encode(quote(Evidence.reportDataFor(keys.getPublic())), keys.getPublic());
      return new Credentials.Identity(
          List.of(Signer.selfSigned(keys, Evidence.OID, evidence)), keys.getPrivate());
    } catch (IOException | GeneralSecurityException e) {
      throw new ShieldException(
          Reason.UNAVAILABLE,
          "SGX gives no quote ("
              + Printable.of(e)
              + "); check that DCAP and the AESM service are set up",
          e);
    }
  }
}
