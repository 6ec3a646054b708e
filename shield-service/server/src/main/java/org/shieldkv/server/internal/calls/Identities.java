package org.shieldkv.server.internal.calls;

import com.google.common.collect.MapMaker;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;
import org.shieldkv.client.internal.tls.Credentials;
import org.shieldkv.client.internal.tls.Trust;
import org.shieldkv.internal.pki.Certificates;

/**
 * Names the caller on a connection. A handshake proves nothing for later, and a resumed one checks
 * no certificate, so the chain is judged again when it expires or the trusted files change.
 */
final class Identities {
  /** Whom a connection's certificate names. */
  record Peer(String host, X500Principal subject) {}

  private record Verdict(Peer peer, Trust by, Instant until) {}

  private final Credentials credentials;

  /** By identity, and not in the session itself, whose values a resumed one inherits. */
  private final Map<SSLSession, Verdict> verdicts = new MapMaker().weakKeys().makeMap();

  Identities(Credentials credentials) {
    this.credentials = credentials;
  }

  Peer peerOn(@Nullable SSLSession session) throws CertificateException {
    Trust trust = credentials.current().trust();
    Verdict verdict = session == null ? null : verdicts.get(session);
    if (verdict == null || !verdict.by().equals(trust) || Instant.now().isAfter(verdict.until())) {
      X509Certificate[] chain = chainOf(session);
      if (chain.length == 0) {
        throw new CertificateException("none was shown");
      }
      trust.checkClientTrusted(chain, chain[0].getPublicKey().getAlgorithm());
      Instant until =
          Stream.of(chain).map(Certificates::endOf).min(Comparator.naturalOrder()).orElseThrow();
      verdict =
          new Verdict(
              new Peer(Certificates.hostOf(chain[0]), chain[0].getSubjectX500Principal()),
              trust,
              until);
      verdicts.put(session, verdict);
    }
    return verdict.peer();
  }

  static Optional<X509Certificate> ownCertificateOn(@Nullable SSLSession session) {
    return Stream.of(chainOf(session)).findFirst();
  }

  private static X509Certificate[] chainOf(@Nullable SSLSession session) {
    try {
      Certificate[] chain = session == null ? new Certificate[0] : session.getPeerCertificates();
      return Arrays.copyOf(chain, chain.length, X509Certificate[].class);
    } catch (SSLPeerUnverifiedException e) {
      return new X509Certificate[0];
    }
  }
}
