package org.shieldkv.internal.pki;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.CharBuffer;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.CertificateFactory;
import java.security.cert.X509CRL;
import java.security.cert.X509Certificate;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.RSAPrivateKey;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.settings.Secret;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.internal.text.SmallFiles;
import org.shieldkv.internal.text.Text;

/** Reads certificates, revocation lists and private keys, however an editor saved them. */
public final class Pem {
  public static final int MAX_FILE_BYTES = 16 << 20;

  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN ([A-Z0-9 ]{1,40})-----((?:[^-]++|-(?!----))*+)-----END \\1-----");

  private record Block(String label, CharSequence body) {}

  private interface Parser<T> {
    T parse(CertificateFactory factory, ByteArrayInputStream der) throws GeneralSecurityException;
  }

  private Pem() {}

  public static byte[] encode(String label, byte[] der) {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    return ("-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n")
        .getBytes(US_ASCII);
  }

  /** Decodes base64 with any white space in it, or throws {@link IllegalArgumentException}. */
  public static byte[] decodeBody(CharSequence body) {
    StringBuilder base64 = new StringBuilder();
    body.chars().filter(c -> !Text.isSpace((char) c)).forEach(c -> base64.append((char) c));
    return Base64.getDecoder().decode(base64.toString());
  }

  /** Returns at least one. */
  public static List<X509Certificate> certificates(Path file) {
    return readAll(
        file, "CERTIFICATE", (factory, der) -> (X509Certificate) factory.generateCertificate(der));
  }

  /** Returns at least one. */
  public static List<X509CRL> revocationLists(Path file) {
    return readAll(file, "X509 CRL", (factory, der) -> (X509CRL) factory.generateCRL(der));
  }

  /** The content of the first block with this label. */
  public static byte[] block(Path file, String label) {
    return readAll(file, label, (factory, der) -> der.readAllBytes()).get(0);
  }

  public static PublicKey ed25519PublicKey(Path file) {
    return readAll(file, "PUBLIC KEY", (factory, der) -> ed25519PublicKey(der.readAllBytes()))
        .get(0);
  }

  /** From X.509's SubjectPublicKeyInfo. */
  public static PublicKey ed25519PublicKey(byte[] der) {
    try {
      return KeyFactory.getInstance("Ed25519").generatePublic(new X509EncodedKeySpec(der));
    } catch (GeneralSecurityException e) {
      throw refusal("The public key is damaged, or is not an Ed25519 key");
    }
  }

  /** Takes PKCS #8, and OpenSSL's older forms for RSA and EC. */
  public static PrivateKey privateKey(Secret file) {
    byte[] bytes = file.read();
    char[] text = Text.decode(bytes);
    Arrays.fill(bytes, (byte) 0);
    if (text == null) {
      throw keyRefusal(file, "is not text; convert it with: openssl pkey -inform der");
    }
    try {
      for (Block block : blocks(text)) {
        if (block.label().startsWith("ENCRYPTED") || block.body().chars().anyMatch(c -> c == ':')) {
          throw keyRefusal(file, "is under a password; remove that with: openssl pkey");
        }
        if (block.label().endsWith("PRIVATE KEY")) {
          return parseKey(block);
        }
      }
      throw keyRefusal(file, "is missing: no line says BEGIN PRIVATE KEY");
    } catch (IOException
        | GeneralSecurityException
        | IllegalArgumentException
        | IllegalStateException
        | ClassCastException e) {
      throw keyRefusal(file, "is damaged, or is not an RSA, EC or Ed25519 key");
    } finally {
      Arrays.fill(text, '\0');
    }
  }

  private static PrivateKey parseKey(Block block) throws IOException, GeneralSecurityException {
    byte[] der = decodeBody(block.body());
    if (block.label().startsWith("RSA")) {
      AlgorithmIdentifier rsa =
          new AlgorithmIdentifier(PKCSObjectIdentifiers.rsaEncryption, DERNull.INSTANCE);
      der = new PrivateKeyInfo(rsa, RSAPrivateKey.getInstance(der)).getEncoded();
    } else if (block.label().startsWith("EC")) {
      ECPrivateKey key = ECPrivateKey.getInstance(der);
      AlgorithmIdentifier curve =
          new AlgorithmIdentifier(X9ObjectIdentifiers.id_ecPublicKey, key.getParametersObject());
      der = new PrivateKeyInfo(curve, key).getEncoded();
    }
    return privateKey(der);
  }

  /** From PKCS #8. */
  public static PrivateKey privateKey(byte[] der) throws GeneralSecurityException {
    InvalidKeySpecException failure = new InvalidKeySpecException();
    for (String algorithm : List.of("EC", "RSA", "EdDSA")) {
      try {
        return KeyFactory.getInstance(algorithm).generatePrivate(new PKCS8EncodedKeySpec(der));
      } catch (InvalidKeySpecException e) {
        failure = e;
      }
    }
    throw failure;
  }

  private static <T> List<T> readAll(Path file, String label, Parser<T> parser) {
    List<T> all = new ArrayList<>();
    try {
      byte[] bytes = SmallFiles.read(file, MAX_FILE_BYTES);
      CertificateFactory factory = CertificateFactory.getInstance("X.509");
      char[] text = Text.decode(bytes);
      if (text == null) {
        return List.of(parser.parse(factory, new ByteArrayInputStream(bytes)));
      }
      for (Block block : blocks(text)) {
        if (block.label().equals(label)) {
          all.add(parser.parse(factory, new ByteArrayInputStream(decodeBody(block.body()))));
        }
      }
    } catch (IOException e) {
      throw refusal(Printable.of(file) + " cannot be read: " + IoErrors.cause(e));
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw refusal(Printable.of(file) + " holds a damaged " + label + "; copy it again");
    }
    if (all.isEmpty()) {
      throw refusal(
          "%s holds no whole block from BEGIN %s to its END; check the path"
              .formatted(Printable.of(file), label));
    }
    return all;
  }

  private static List<Block> blocks(char[] text) {
    List<Block> blocks = new ArrayList<>();
    for (Matcher block = BLOCK.matcher(CharBuffer.wrap(text)); block.find(); ) {
      CharSequence body = CharBuffer.wrap(text, block.start(2), block.end(2) - block.start(2));
      blocks.add(new Block(block.group(1), body));
    }
    return blocks;
  }

  private static ShieldException keyRefusal(Secret file, String problem) {
    return refusal("The private key in " + file + " " + problem);
  }

  private static ShieldException refusal(String message) {
    return new ShieldException(Reason.SETTINGS, message);
  }
}
