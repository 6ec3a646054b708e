package org.shieldkv.client.internal.attest;

import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Optional;
import java.util.Set;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;

/**
 * Accepts a server for what it runs. No authority vouches for it, and its address is not checked.
 */
public final class Attestation {
  private static final String DEFAULT_VERIFIER = "libra_tls_verify_dcap.so";

  /** Its message completes a sentence about the server. */
  public static final class Refusal extends CertificateException {
    private static final long serialVersionUID = 1L;

    Refusal(String message) {
      super(message);
    }
  }

  private final Set<String> measurements;
  private final RaTls verifier;

  private Attestation(Set<String> measurements, RaTls verifier) {
    this.measurements = measurements;
    this.verifier = verifier;
  }

  public static Attestation of(Set<String> measurements, Optional<Path> verifier) {
    try {
      return new Attestation(
          measurements, new RaTls(verifier.map(Path::toString).orElse(DEFAULT_VERIFIER)));
    } catch (NoClassDefFoundError e) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          "shield.enclave.measurement needs net.java.dev.jna:jna on the class path; add that dependency",
          e);
    }
  }

  /** TLS itself proves that the server has the certificate's key. */
  public void check(X509Certificate certificate) throws CertificateException {
    Evidence evidence = Evidence.in(certificate);
    if (!measurements.contains(evidence.measurement())) {
      throw new Refusal(
          "it claims the measurement "
              + evidence.measurement()
              + ", which shield.enclave.measurement lacks");
    }
    if (evidence.isDebug()) {
      throw new Refusal("it is a debug enclave, whose memory its host can read");
    }
    // The library searches the certificate in its own way, and could be shown another quote.
    if (!verifier.measurementProvenBy(certificate.getEncoded()).equals(evidence.measurement())) {
      throw new Refusal("the quote that was verified is of another enclave");
    }
  }
}
