package org.shieldkv.client.internal.attest;

import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Optional;
import java.util.Set;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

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

  /** Empty only if the settings ask by name for an unattested server. */
  public static Optional<Attestation> of(SettingValues values) {
    Optional<Set<String>> measurements = values.get(Setting.MEASUREMENTS);
    if (measurements.isPresent() == values.get(Setting.ALLOWS_UNATTESTED).orElse(false)) {
      throw new ShieldException(
          Reason.SETTINGS,
          measurements.isPresent()
              ? "Both shield.enclave.measurement and shield.enclave.unattested=allow are set; remove one"
              : "An unattested server is refused; set shield.enclave.measurement to what 'shield enclave build'"
                  + " printed, or shield.enclave.unattested=allow to trust the server's host");
    }
    try {
      return measurements.map(
          expected ->
              new Attestation(
                  expected,
                  new RaTls(
                      values.get(Setting.VERIFIER).map(Path::toString).orElse(DEFAULT_VERIFIER))));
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
