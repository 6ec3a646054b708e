package org.shieldkv.server.internal.pki;

import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.CRLNumber;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v2CRLBuilder;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v2CRLBuilder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.pki.Certificates;
import org.shieldkv.internal.pki.Pem;

/** A certificate authority in memory. */
public record Signer(X509Certificate certificate, PrivateKey key) {
  /** Certificates start this much earlier, for clocks that are behind. */
  private static final Duration BACKDATING = Duration.ofHours(1);

  public static Signer generate(Duration validity) throws GeneralSecurityException, IOException {
    KeyPair keys = newKeys();
    // Two authorities of one name would confuse a trust store that holds both.
    X500Principal name =
        new X500Principal("CN=SHIELD CA " + HexFormat.of().formatHex(Entropy.bytes(4)));
    X509v3CertificateBuilder builder =
        start(name, name, keys.getPublic(), Instant.now().plus(validity))
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
            .addExtension(
                Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign | KeyUsage.cRLSign));
    return new Signer(finish(builder, keys.getPrivate()), keys.getPrivate());
  }

  public static KeyPair newKeys() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(new ECGenParameterSpec("secp256r1"));
    return generator.generateKeyPair();
  }

  /**
   * Signs a certificate that ends no later than this authority's.
   *
   * @param addresses those at which it may serve; without any, it can only be a client's
   */
  public X509Certificate sign(
      X500Principal subject, PublicKey subjectKey, List<String> addresses, Instant end)
      throws GeneralSecurityException, IOException {
    Instant ownEnd = Certificates.endOf(certificate);
    KeyPurposeId[] purposes =
        addresses.isEmpty()
            ? new KeyPurposeId[] {KeyPurposeId.id_kp_clientAuth}
            : new KeyPurposeId[] {KeyPurposeId.id_kp_clientAuth, KeyPurposeId.id_kp_serverAuth};
    X509v3CertificateBuilder builder =
        start(
                certificate.getSubjectX500Principal(),
                subject,
                subjectKey,
                end.isAfter(ownEnd) ? ownEnd : end)
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
            .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
            .addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(purposes))
            .addExtension(
                Extension.authorityKeyIdentifier,
                false,
                new JcaX509ExtensionUtils()
                    .createAuthorityKeyIdentifier(certificate.getPublicKey()));
    if (!addresses.isEmpty()) {
      GeneralName[] names =
          addresses.stream()
              .map(
                  address ->
                      new GeneralName(
                          IPAddress.isValid(address) ? GeneralName.iPAddress : GeneralName.dNSName,
                          address))
              .toArray(GeneralName[]::new);
      builder.addExtension(Extension.subjectAlternativeName, false, new GeneralNames(names));
    }
    return finish(builder, key);
  }

  /** A certificate that only its own key signs, and that one extension vouches for. */
  public static X509Certificate selfSigned(KeyPair keys, String oid, byte[] extension)
      throws GeneralSecurityException, IOException {
    X500Principal name = new X500Principal("CN=SHIELD enclave");
    // Clients go by the quote, and an enclave has no clock to trust.
    Instant end = Instant.parse("9999-12-31T23:59:59Z");
    return finish(
        start(name, name, keys.getPublic(), end)
            .addExtension(new ASN1ObjectIdentifier(oid), false, extension),
        keys.getPrivate());
  }

  /** A revocation list in PEM, valid for as long as this authority. */
  public byte[] revocationList(List<BigInteger> serials)
      throws GeneralSecurityException, IOException {
    Instant now = Instant.now();
    X509v2CRLBuilder builder =
        new JcaX509v2CRLBuilder(certificate.getSubjectX500Principal(), Date.from(now))
            .setNextUpdate(certificate.getNotAfter())
            .addExtension(
                Extension.cRLNumber, false, new CRLNumber(BigInteger.valueOf(now.toEpochMilli())));
    serials.forEach(serial -> builder.addCRLEntry(serial, Date.from(now), CRLReason.unspecified));
    return Pem.encode("X509 CRL", builder.build(signerOf(key)).getEncoded());
  }

  /** Keeps the key out of messages. */
  @Override
  public String toString() {
    return certificate.getSubjectX500Principal().toString();
  }

  private static X509v3CertificateBuilder start(
      X500Principal issuer, X500Principal subject, PublicKey subjectKey, Instant end)
      throws GeneralSecurityException, IOException {
    BigInteger serial = new BigInteger(1, Entropy.bytes(16));
    Date start = Date.from(Instant.now().minus(BACKDATING));
    return new JcaX509v3CertificateBuilder(
            issuer, serial, start, Date.from(end), subject, subjectKey)
        .addExtension(
            Extension.subjectKeyIdentifier,
            false,
            new JcaX509ExtensionUtils().createSubjectKeyIdentifier(subjectKey));
  }

  private static X509Certificate finish(X509v3CertificateBuilder builder, PrivateKey key)
      throws GeneralSecurityException {
    return new JcaX509CertificateConverter().getCertificate(builder.build(signerOf(key)));
  }

  private static ContentSigner signerOf(PrivateKey key) throws GeneralSecurityException {
    try {
      return new JcaContentSignerBuilder(Certificates.signatureFor(key)).build(key);
    } catch (OperatorCreationException e) {
      throw new GeneralSecurityException(e);
    }
  }
}
