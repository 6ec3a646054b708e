package org.shieldkv.server.internal.pki;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.util.Base64;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.pki.Pem;
import org.shieldkv.internal.settings.Secret;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.server.internal.pki.KeyEncryption.Kind;
import org.shieldkv.server.internal.pki.KeyEncryption.UnderPassphrase;

/**
 * The file {@code ca.key} of the authority in {@code folder}. Where no encryption is given, it is
 * under a random passphrase in {@link #passphraseFile}.
 */
public record AuthorityKey(Path folder) {
  public Path file() {
    return folder.resolve("ca.key");
  }

  /** It lies beside the folder, so that no copy of the folder has it. */
  public Path passphraseFile() {
    Path whole = folder.toAbsolutePath().normalize();
    return whole.resolveSibling(whole.getFileName() + ".passphrase");
  }

  public Kind kind() throws IOException {
    if (Files.notExists(file())) {
      throw new ShieldException(
          Reason.SETTINGS,
          Printable.of(folder) + " holds no ca.key; check the path, or run 'shield pki init'");
    }
    return Kind.of(file());
  }

  /** Returns the content of the file. */
  public byte[] encrypt(PrivateKey key, @Nullable KeyEncryption encryption) throws IOException {
    if (encryption != null) {
      return encryption.encrypt(key);
    }
    String random = Base64.getEncoder().encodeToString(Entropy.bytes(Aead.KEY_BYTES)) + "\n";
    try {
      // One that is there may open another key, so it stays; but a person may have chosen it.
      boolean fresh = PrivateFiles.create(passphraseFile(), random.getBytes(US_ASCII));
      return beside(fresh ? UnderPassphrase.RANDOM : UnderPassphrase.CHOSEN_BY_A_PERSON)
          .encrypt(key);
    } catch (IOException e) {
      throw new ShieldException(
          Reason.IO,
          "%s cannot be written (%s); give --passphrase-file or --key-source"
              .formatted(Printable.of(passphraseFile()), IoErrors.cause(e)),
          e);
    }
  }

  public PrivateKey open(@Nullable KeyEncryption given)
      throws IOException, GeneralSecurityException {
    Kind kind = kind();
    if (kind == Kind.NONE) {
      return Pem.privateKey(Secret.inFile("ca.key", file()));
    }
    KeyEncryption encryption =
        given == null && Files.exists(passphraseFile()) ? beside(UnderPassphrase.RANDOM) : given;
    if (encryption == null || encryption.kind() != kind) {
      throw new ShieldException(
          Reason.SETTINGS,
          Printable.of(file())
              + (kind == Kind.KEY_SOURCE
                  ? " is under a key source; give --key-source, and its settings"
                  : " is under a passphrase; give --passphrase-file, or put it in "
                      + Printable.of(passphraseFile())));
    }
    return encryption.open(file());
  }

  private KeyEncryption beside(int iterations) {
    return new UnderPassphrase(
        Secret.inFile(Printable.of(passphraseFile()), passphraseFile()), iterations);
  }
}
