package org.shieldkv.internal.cache;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.keyring.Argon2Cost;
import org.shieldkv.internal.keyring.Checksum;
import org.shieldkv.internal.settings.Passphrases;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The folder that {@code shield.cache.dir} names. Processes share it without locks: each key is a
 * file of its own, which is put in place whole.
 */
public final class KeyCache implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(KeyCache.class);

  private static final String MARKER = "shield-cache";

  private final CacheConfig config;
  private final CacheCipher cipher;

  private KeyCache(CacheConfig config, CacheCipher cipher) {
    this.config = config;
    this.cipher = cipher;
  }

  public static boolean isSetIn(ShieldSettings settings) {
    return CacheConfig.of(settings).isPresent();
  }

  /**
   * Opens the cache, if the settings name one, and creates it if need be.
   *
   * @param cost that of a new cache
   */
  public static Optional<KeyCache> open(ShieldSettings settings, Argon2Cost cost) {
    CacheConfig config = CacheConfig.of(settings).orElse(null);
    if (config == null) {
      return Optional.empty();
    }

    KeyCache cache =
        new KeyCache(config, new CacheCipher(Passphrases.read(config.passphrase()), cost));
    try {
      cache.joinOrStart();
      return Optional.of(cache);
    } catch (IOException e) {
      cache.close();
      throw new ShieldException(
          Reason.IO,
          "%s cannot be used: %s. Check shield.cache.dir".formatted(cache, IoErrors.cause(e)),
          e);
    } catch (RuntimeException e) {
      cache.close();
      throw e;
    }
  }

  public StoreCache of(String store) {
    return new StoreCache(config, store, cipher);
  }

  @Override
  public void close() {
    cipher.close();
  }

  @Override
  public String toString() {
    return "The key cache " + Printable.of(config.folder());
  }

  /** A file name for any text. */
  static String digest(String text) {
    return Sha256.hex(text, 16);
  }

  /** A missing file reads as an empty one, and a huge one is cut; neither passes its checksum. */
  static byte[] read(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return in.readNBytes(CacheCipher.MAX_FILE_BYTES);
    } catch (NoSuchFileException e) {
      return new byte[0];
    }
  }

  /** The marker tells a wrong passphrase from damage, and has all processes use one salt. */
  private void joinOrStart() throws IOException {
    Path file = config.folder().resolve(MARKER);
    if (Files.notExists(file)) {
      PrivateFiles.create(file, cipher.seal(MARKER, new byte[0]));
    }
    byte[] marker = read(file);
    if (!Checksum.holds(marker)) {
      LOG.warn("{} is damaged, and is rebuilt", this);
      PrivateFiles.replace(file, cipher.seal(MARKER, new byte[0]), true);
    } else if (!CacheCipher.isOfThisVersion(marker)) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          this + " was made by a newer SHIELD; upgrade, or name another folder");
    } else if (cipher.open(MARKER, marker) == null) {
      throw new ShieldException(
          Reason.KEY,
          "%s does not open: wrong passphrase in %s. To start anew, name another folder"
              .formatted(this, config.passphrase()));
    } else {
      cipher.follow(marker);
    }
  }
}
