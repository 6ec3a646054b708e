package org.shieldkv.client.internal.tls;

import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509CRL;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.function.BiConsumer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;
import org.shieldkv.client.internal.attest.Attestation;
import org.shieldkv.internal.pki.Certificates;

/**
 * Accepts what the JDK accepts under the given authorities, less what their lists revoke. With an
 * attestation, that alone judges servers.
 */
public final class Trust extends X509ExtendedTrustManager {
  private final X509ExtendedTrustManager standard;
  private final List<X509CRL> revocations;
  private final @Nullable Attestation attestation;
  private final BiConsumer<X509Certificate, CertificateException> onRefusedClient;

  Trust(
      List<X509Certificate> authorities,
      List<X509CRL> revocations,
      @Nullable Attestation attestation,
      BiConsumer<X509Certificate, CertificateException> onRefusedClient)
      throws GeneralSecurityException, IOException {
    this.standard =
        Certificates.trusting(
            authorities.stream()
                .filter(
                    authority -> revocations.stream().noneMatch(list -> list.isRevoked(authority)))
                .toList());
    this.attestation = attestation;
    this.revocations = revocations;
    this.onRefusedClient = onRefusedClient;
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    try {
      checkClientTrusted(chain, authType);
      standard.checkClientTrusted(chain, authType, engine);
    } catch (CertificateException e) {
      onRefusedClient.accept(chain[0], e);
      throw e;
    }
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    Certificates.requireCurrent(chain[0], Instant.now());
    try {
      standard.checkClientTrusted(chain, authType);
    } catch (CertificateException e) {
      throw new CertificateException("it is not a client certificate from a trusted CA", e);
    }
    refuseRevoked(chain);
    Certificates.hostOf(chain[0]);
  }

  /** This also checks that the certificate is for the address that was dialled. */
  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    if (attestation != null) {
      attestation.check(chain[0]);
      return;
    }
    Certificates.requireCurrent(chain[0], Instant.now());
    standard.checkServerTrusted(chain, authType, engine);
    refuseRevoked(chain);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws CertificateException {
    throw needsEngine();
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws CertificateException {
    throw needsEngine();
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    throw needsEngine();
  }

  /** None are named, so that a client with a foreign certificate shows it, and can be audited. */
  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return new X509Certificate[0];
  }

  private void refuseRevoked(X509Certificate[] chain) throws CertificateException {
    for (X509Certificate certificate : chain) {
      if (revocations.stream().anyMatch(list -> list.isRevoked(certificate))) {
        throw new CertificateException("it is revoked in a certificate revocation list");
      }
    }
  }

  private static CertificateException needsEngine() {
    return new CertificateException("only connections through an SSLEngine are checked");
  }
}
