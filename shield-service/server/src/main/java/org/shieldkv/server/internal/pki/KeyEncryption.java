package org.shieldkv.server.internal.pki;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PKCS8Generator;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8DecryptorProviderBuilder;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8EncryptorBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.ShieldSettings.Issuer;
import org.shieldkv.internal.format.Classification;
import org.shieldkv.internal.keysource.ConfiguredKeySource;
import org.shieldkv.internal.keysource.KeySourcesConfig;
import org.shieldkv.internal.pki.Pem;
import org.shieldkv.internal.settings.Passphrases;
import org.shieldkv.internal.settings.Secret;
import org.shieldkv.internal.text.SmallFiles;
import org.shieldkv.internal.text.Text;
import org.shieldkv.keys.KeySource;
import org.shieldkv.server.internal.sealing.SealedBytes;

/** Encrypts and opens the file of an authority's key. */
public sealed interface KeyEncryption {
  int MAX_FILE_BYTES = 1 << 20;

  /** How a key's file is encrypted. */
  enum Kind {
    NONE,
    PASSPHRASE,
    KEY_SOURCE;

    public static Kind of(Path file) throws IOException {
      if (Classification.of(file).kind() != Classification.Kind.PLAINTEXT) {
        return KEY_SOURCE;
      }
      char[] text = Text.decode(SmallFiles.read(file, MAX_FILE_BYTES));
      return text != null && new String(text).contains(UnderPassphrase.LABEL) ? PASSPHRASE : NONE;
    }
  }

  Kind kind();

  /** Returns the content of the file. */
  byte[] encrypt(PrivateKey key) throws IOException;

  /** For a file of this {@link #kind}. */
  PrivateKey open(Path file) throws IOException, GeneralSecurityException;

  /** Encrypted PKCS #8, as OpenSSL reads it. */
  record UnderPassphrase(Secret passphrase, int iterations) implements KeyEncryption {
    /** OWASP's figure for PBKDF2 with HMAC-SHA-256. */
    public static final int CHOSEN_BY_A_PERSON = 600_000;

    /** Nobody can guess 256 random bits. */
    public static final int RANDOM = 2048;

    private static final String LABEL = "ENCRYPTED PRIVATE KEY";
    private static final BouncyCastleProvider PROVIDER = new BouncyCastleProvider();

    @Override
    public Kind kind() {
      return Kind.PASSPHRASE;
    }

    @Override
    public byte[] encrypt(PrivateKey key) throws IOException {
      char[] chars = read();
      try {
        PKCS8Generator generator =
            new PKCS8Generator(
                PrivateKeyInfo.getInstance(key.getEncoded()),
                new JceOpenSSLPKCS8EncryptorBuilder(PKCS8Generator.AES_256_CBC)
                    .setProvider(PROVIDER)
                    .setPRF(PKCS8Generator.PRF_HMACSHA256)
                    .setIterationCount(iterations)
                    .setPassword(chars)
                    .build());
        return Pem.encode(LABEL, generator.generate().getContent());
      } catch (OperatorCreationException e) {
        throw new IllegalStateException("Bouncy Castle has PBES2", e);
      } finally {
        Arrays.fill(chars, '\0');
      }
    }

    @Override
    public PrivateKey open(Path file) {
      byte[] der = Pem.block(file, LABEL);
      char[] chars = read();
      try {
        return Pem.privateKey(
            new PKCS8EncryptedPrivateKeyInfo(der)
                .decryptPrivateKeyInfo(
                    new JceOpenSSLPKCS8DecryptorProviderBuilder()
                        .setProvider(PROVIDER)
                        .build(chars))
                .getEncoded());
      } catch (IOException
          | OperatorCreationException
          | PKCSException
          | GeneralSecurityException e) {
        throw new ShieldException(
            Reason.KEY,
            "ca.key does not open: it is damaged, or the passphrase in "
                + passphrase
                + " is wrong");
      } finally {
        Arrays.fill(chars, '\0');
      }
    }

    private char[] read() {
      byte[] bytes = Passphrases.read(passphrase);
      try {
        return Objects.requireNonNull(Text.decode(bytes));
      } finally {
        Arrays.fill(bytes, (byte) 0);
      }
    }
  }

  /** A SHIELD file. */
  record UnderKeySource(ShieldSettings settings) implements KeyEncryption {
    private static final String STORE = "shield-ca";

    @Override
    public Kind kind() {
      return Kind.KEY_SOURCE;
    }

    @Override
    public byte[] encrypt(PrivateKey key) {
      KeySourcesConfig config = KeySourcesConfig.of(settings);
      if (config.issuer().map(List::of).orElse(config.sources()).contains(Issuer.SERVICE)) {
        throw new ShieldException(
            Reason.SETTINGS,
            "The key service cannot protect ca.key, since renewing an expired certificate would then need a valid one; use another key source, or a passphrase");
      }
      byte[] der = key.getEncoded();
      try (KeySource keys = ConfiguredKeySource.openWithoutSpares(settings)) {
        return new SealedBytes(keys, STORE, "ca.key").seal(der).toByteArray();
      } finally {
        Arrays.fill(der, (byte) 0);
      }
    }

    @Override
    public PrivateKey open(Path file) throws IOException, GeneralSecurityException {
      ByteString sealed = ByteString.copyFrom(SmallFiles.read(file, MAX_FILE_BYTES));
      byte[] der;
      try (KeySource keys = ConfiguredKeySource.openWithoutSpares(settings)) {
        der = new SealedBytes(keys, STORE, "ca.key").open(sealed).content();
      }
      try {
        return Pem.privateKey(der);
      } finally {
        Arrays.fill(der, (byte) 0);
      }
    }
  }
}
