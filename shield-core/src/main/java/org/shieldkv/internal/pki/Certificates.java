package org.shieldkv.internal.pki;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.bouncycastle.asn1.ASN1String;
import org.bouncycastle.asn1.x500.AttributeTypeAndValue;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.GeneralName;
import org.shieldkv.ShieldException;
import org.shieldkv.internal.settings.CanonicalNames;

/** What SHIELD reads from a certificate, and the signatures that its key makes. */
public final class Certificates {
  private Certificates() {}

  /** The common name or, without one, the first DNS or URI name. */
  public static String hostOf(X509Certificate certificate) throws CertificateException {
    List<String> names = new ArrayList<>();
    X500Name subject = X500Name.getInstance(certificate.getSubjectX500Principal().getEncoded());
    for (RDN part : subject.getRDNs()) {
      for (AttributeTypeAndValue attribute : part.getTypesAndValues()) {
        if (attribute.getType().equals(BCStyle.CN)) {
          names.add(attribute.getValue() instanceof ASN1String text ? text.getString() : "");
        }
      }
    }
    if (names.size() > 1) {
      throw new CertificateException("it has more than one common name");
    }
    Collection<List<?>> alternatives = certificate.getSubjectAlternativeNames();
    for (List<?> name : alternatives == null ? List.<List<?>>of() : alternatives) {
      if (name.get(0).equals(GeneralName.dNSName)
          || name.get(0).equals(GeneralName.uniformResourceIdentifier)) {
        names.add(String.valueOf(name.get(1)));
      }
    }
    try {
      // A host named "*" could not be revoked.
      return CanonicalNames.host(
          names.isEmpty() || names.get(0).strip().equals("*") ? "" : names.get(0));
    } catch (ShieldException e) {
      throw new CertificateException("it has no usable common name, DNS name or URI", e);
    }
  }

  /** What the JDK accepts under these authorities. */
  public static X509ExtendedTrustManager trusting(List<X509Certificate> authorities)
      throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    for (X509Certificate authority : authorities) {
      store.setCertificateEntry("authority " + store.size(), authority);
    }
    TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
    factory.init(store);
    return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
  }

  public static Instant endOf(X509Certificate certificate) {
    return certificate.getNotAfter().toInstant();
  }

  public static void requireCurrent(X509Certificate certificate, Instant now)
      throws CertificateException {
    Instant start = certificate.getNotBefore().toInstant();
    if (now.isBefore(start)) {
      throw new CertificateException("it is not valid before " + start + "; check the clocks");
    }
    if (now.isAfter(endOf(certificate))) {
      throw new CertificateException("it expired at " + endOf(certificate) + "; renew it");
    }
  }

  /** The name of a signature that {@code key} can make or check. */
  public static String signatureFor(java.security.Key key) {
    return switch (key.getAlgorithm()) {
      case "EC" -> "SHA256withECDSA";
      case "RSA" -> "SHA256withRSA";
      default -> "Ed25519";
    };
  }

  public static boolean isKeyOf(X509Certificate certificate, PrivateKey key) {
    byte[] probe = {0};
    try {
      return verifies(certificate.getPublicKey(), probe, sign(key, probe));
    } catch (GeneralSecurityException e) {
      return false;
    }
  }

  public static byte[] sign(PrivateKey key, byte[] message) throws GeneralSecurityException {
    Signature signer = Signature.getInstance(signatureFor(key));
    signer.initSign(key);
    signer.update(message);
    return signer.sign();
  }

  /** False also for a signature that is malformed. */
  public static boolean verifies(PublicKey key, byte[] message, byte[] signature) {
    try {
      Signature verifier = Signature.getInstance(signatureFor(key));
      verifier.initVerify(key);
      verifier.update(message);
      return verifier.verify(signature);
    } catch (GeneralSecurityException e) {
      return false;
    }
  }
}
