package org.shieldkv.server;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.util.IPAddress;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.pki.Certificates;
import org.shieldkv.internal.pki.Pem;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.server.internal.pki.AuthorityKey;
import org.shieldkv.server.internal.pki.KeyEncryption;
import org.shieldkv.server.internal.pki.Signer;

/**
 * A small certificate authority in a folder, for those who have no PKI of their own. Its key is
 * encrypted; whoever can open it can become any host or administrator. Use it from one process at a
 * time.
 */
public final class CertificateAuthority {
  private static final Duration VALIDITY = Duration.ofDays(20 * 365);
  private static final String OWN_NAME = "ca";
  private static final int MAX_ADDRESSES = 64;

  /** The files of one name, for {@code shield.tls.certificate} and {@code shield.tls.key.file}. */
  public record Issued(Path certificate, Path key, Instant expires) {}

  private interface Operation<T> {
    T run() throws IOException, GeneralSecurityException;
  }

  private final Path folder;
  private final Signer signer;

  private CertificateAuthority(Path folder, Signer signer) {
    this.folder = folder;
    this.signer = signer;
  }

  /**
   * Creates one that is valid for 20 years. It never replaces another. Its key is under a random
   * passphrase, which goes beside the folder: for {@code pki}, into {@code pki.passphrase}.
   */
  public static CertificateAuthority create(Path folder) {
    return createUnder(folder, null);
  }

  /** Like {@link #create(Path)}, with its key under {@code protection}. */
  public static CertificateAuthority create(Path folder, KeyProtection protection) {
    return createUnder(folder, protection.encryption());
  }

  /** Opens one whose passphrase is beside its folder, or whose key is not encrypted. */
  public static CertificateAuthority open(Path folder) {
    return openUnder(folder, null);
  }

  public static CertificateAuthority open(Path folder, KeyProtection protection) {
    return openUnder(folder, protection.encryption());
  }

  /** Whether its key is encrypted. An earlier release left it as it is. */
  public boolean isProtected() {
    return attempt(new AuthorityKey(folder)::kind) != KeyEncryption.Kind.NONE;
  }

  /** Encrypts its key under {@code protection}, in place of whatever it is under now. */
  public void protect(KeyProtection protection) {
    attempt(
        () -> {
          PrivateFiles.replace(
              keyOf(OWN_NAME), protection.encryption().encrypt(signer.key()), true);
          return protection;
        });
  }

  /** The file for {@code shield.tls.ca}. */
  public Path certificate() {
    return certificateOf(OWN_NAME);
  }

  /** The file for {@code shield.tls.crl}. */
  public Path revocationList() {
    return folder.resolve(OWN_NAME + ".crl");
  }

  /**
   * Makes a key and a certificate for a name that has none.
   *
   * @param addresses for a server, the names and IP addresses by which hosts dial it; else empty
   */
  public Issued issue(String name, List<String> addresses, Duration validity) {
    String host = checkName(name);
    List<String> checked = addresses.stream().map(CertificateAuthority::checkAddress).toList();
    if (checked.size() > MAX_ADDRESSES) {
      throw new ShieldException(
          Reason.ARGUMENT, "A certificate takes up to " + MAX_ADDRESSES + " addresses");
    }
    requireAbsent(host);
    return attempt(
        () -> {
          KeyPair keys = Signer.newKeys();
          X509Certificate certificate = sign(host, keys.getPublic(), checked, validity);
          createPair(host, certificate, Pem.encode("PRIVATE KEY", keys.getPrivate().getEncoded()));
          return issued(host, certificate);
        });
  }

  /**
   * Replaces a name's certificate by a new one for the same key, which need not be in the folder.
   */
  public Issued renew(String name, Duration validity) {
    String host = checkName(name);
    return attempt(
        () -> {
          X509Certificate old = Pem.certificates(certificateOf(host)).get(0);
          if (!Files.exists(recordOf(host, old))
              || !Pem.certificates(recordOf(host, old)).get(0).equals(old)) {
            throw new ShieldException(
                Reason.CONFLICT,
                Printable.of(certificateOf(host)) + " is revoked, or was not issued here");
          }
          Collection<List<?>> names = old.getSubjectAlternativeNames();
          List<String> addresses =
              names == null
                  ? List.of()
                  : names.stream().map(entry -> String.valueOf(entry.get(1))).toList();
          X509Certificate certificate = sign(host, old.getPublicKey(), addresses, validity);
          PrivateFiles.replace(certificateOf(host), pem(certificate), true);
          return issued(host, certificate);
        });
  }

  /**
   * Adds every certificate that a name has had to {@link #revocationList}, and removes its files,
   * so that it can be issued a new key.
   */
  public void revoke(String name) {
    String host = checkName(name);
    attempt(
        () -> {
          List<Path> records = PrivateFiles.list(recordsOf(host));
          if (records.isEmpty()) {
            throw new ShieldException(
                Reason.CONFLICT,
                "No certificate of " + host + " is left to revoke; check the name");
          }
          for (Path record : records) {
            PrivateFiles.create(
                folder.resolve("revoked").resolve(record.getFileName()),
                Files.readAllBytes(record));
          }
          writeRevocations();
          Files.deleteIfExists(certificateOf(host));
          Files.deleteIfExists(keyOf(host));
          for (Path record : records) {
            Files.delete(record);
          }
          return host;
        });
  }

  private static CertificateAuthority createUnder(Path folder, @Nullable KeyEncryption encryption) {
    return attempt(
        () -> {
          CertificateAuthority authority =
              new CertificateAuthority(folder, Signer.generate(VALIDITY));
          authority.requireAbsent(OWN_NAME);
          byte[] keyFile = new AuthorityKey(folder).encrypt(authority.signer.key(), encryption);
          authority.createPair(OWN_NAME, authority.signer.certificate(), keyFile);
          authority.writeRevocations();
          return authority;
        });
  }

  private static CertificateAuthority openUnder(Path folder, @Nullable KeyEncryption encryption) {
    PrivateKey key = attempt(() -> new AuthorityKey(folder).open(encryption));
    Signer signer = new Signer(Pem.certificates(folder.resolve(OWN_NAME + ".pem")).get(0), key);
    if (!Certificates.isKeyOf(signer.certificate(), signer.key())) {
      throw new ShieldException(
          Reason.SETTINGS, "ca.key in " + Printable.of(folder) + " does not belong to ca.pem");
    }
    return new CertificateAuthority(folder, signer);
  }

  private X509Certificate sign(
      String host, PublicKey key, List<String> addresses, Duration validity)
      throws GeneralSecurityException, IOException {
    if (validity.compareTo(Duration.ofSeconds(1)) < 0) {
      throw new ShieldException(
          Reason.ARGUMENT, "A certificate must be valid for at least a second");
    }
    Instant end = Instant.now().plus(validity.compareTo(VALIDITY) < 0 ? validity : VALIDITY);
    X509Certificate certificate = signer.sign(new X500Principal("CN=" + host), key, addresses, end);
    // First, so that none is handed out that could not be revoked.
    PrivateFiles.create(recordOf(host, certificate), pem(certificate));
    return certificate;
  }

  private void createPair(String name, X509Certificate certificate, byte[] keyFile)
      throws GeneralSecurityException, IOException {
    requireAbsent(name);
    if (!PrivateFiles.create(keyOf(name), keyFile)) {
      requireAbsent(name);
    }
    PrivateFiles.create(certificateOf(name), pem(certificate));
  }

  private void requireAbsent(String name) {
    for (Path file : List.of(certificateOf(name), keyOf(name))) {
      if (Files.exists(file)) {
        throw new ShieldException(
            Reason.CONFLICT,
            Printable.of(file)
                + " exists, and is not replaced"
                + (name.equals(OWN_NAME) ? "" : "; renew that name, or revoke it first"));
      }
    }
  }

  private void writeRevocations() throws GeneralSecurityException, IOException {
    List<BigInteger> serials = new ArrayList<>();
    for (Path record : PrivateFiles.list(folder.resolve("revoked"))) {
      if (!PrivateFiles.isTemporary(record)) {
        serials.add(Pem.certificates(record).get(0).getSerialNumber());
      }
    }
    PrivateFiles.replace(revocationList(), signer.revocationList(serials), true);
  }

  private Issued issued(String host, X509Certificate certificate) {
    return new Issued(certificateOf(host), keyOf(host), Certificates.endOf(certificate));
  }

  private Path certificateOf(String name) {
    return folder.resolve(name + ".pem");
  }

  private Path keyOf(String name) {
    return folder.resolve(name + ".key");
  }

  private Path recordsOf(String host) {
    return folder.resolve("issued").resolve(host);
  }

  private Path recordOf(String host, X509Certificate certificate) {
    return recordsOf(host).resolve(certificate.getSerialNumber().toString(16) + ".pem");
  }

  private static byte[] pem(X509Certificate certificate) throws GeneralSecurityException {
    return Pem.encode("CERTIFICATE", certificate.getEncoded());
  }

  private static String checkName(String text) {
    String name = text.strip().toLowerCase(Locale.ROOT);
    if (!text.strip().matches("[A-Za-z0-9][\\w.@-]{0,63}") || name.equals(OWN_NAME)) {
      throw new ShieldException(
          Reason.ARGUMENT,
          "A name has up to 64 letters, digits, dots, dashes, underscores and @, starts with a letter or digit, and is not 'ca'");
    }
    return name;
  }

  private static String checkAddress(String text) {
    String address = text.strip().toLowerCase(Locale.ROOT);
    if (!IPAddress.isValid(address) && !address.matches("(\\*\\.)?[a-z0-9][a-z0-9.-]{0,250}")) {
      throw new ShieldException(
          Reason.ARGUMENT, "A server's address is a DNS name or an IP address, without a port");
    }
    return address;
  }

  private static <T> T attempt(Operation<T> operation) {
    try {
      return operation.run();
    } catch (IOException e) {
      throw new ShieldException(Reason.IO, IoErrors.describe(e), e);
    } catch (GeneralSecurityException e) {
      throw new ShieldException(
          Reason.UNSUPPORTED, "This JVM's security providers cannot sign: " + Printable.of(e), e);
    }
  }
}
