package org.shieldkv.internal.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Optional;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.keyring.Argon2Cost;
import org.shieldkv.internal.settings.Passphrases;
import org.shieldkv.internal.settings.Secret;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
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
  private static final int DEFAULT_KEYS = 100_000;
  private static final String MARKER = "shield-cache";

  private final Path folder;
  private final CacheCipher sealer;
  private final int maxKeys;
  private final Optional<Duration> expiry;

  private KeyCache(Path folder, CacheCipher sealer, SettingValues values) {
    this.folder = folder;
    this.sealer = sealer;
    this.maxKeys = values.get(Setting.CACHE_KEYS).orElse(DEFAULT_KEYS);
    this.expiry = values.get(Setting.CACHE_EXPIRY);
  }

  /**
   * Opens the cache, if the settings name one, and creates it if need be.
   *
   * @param cost that of a new cache
   */
  public static Optional<KeyCache> open(SettingValues values, Argon2Cost cost) {
    Path folder = values.get(Setting.CACHE_DIR).orElse(null);
    if (folder == null) {
      return Optional.empty();
    }
    Secret passphrase =
        values
            .cachePassphrase()
            .orElseThrow(
                () ->
                    new ShieldException(
                        Reason.SETTINGS,
                        "The key cache needs a passphrase; set shield.cache.passphrase.file or"
                            + " shield.cache.passphrase.env"));
    KeyCache cache = new KeyCache(folder, new CacheCipher(Passphrases.read(passphrase), cost), values);
    try {
      cache.joinOrStart(passphrase);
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
    return new StoreCache(folder.resolve(digest(store)), store, sealer, maxKeys, expiry);
  }

  @Override
  public void close() {
    sealer.close();
  }

  @Override
  public String toString() {
    return "The key cache " + Printable.of(folder);
  }

  /** A file name for any text. */
  static String digest(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return HexFormat.of().formatHex(Sha256.digest(bytes), 0, 16);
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
  private void joinOrStart(Secret passphrase) throws IOException {
    Path file = folder.resolve(MARKER);
    if (Files.notExists(file)) {
      PrivateFiles.create(file, sealer.seal(MARKER, new byte[0]));
    }
    byte[] marker = read(file);
    if (!CacheCipher.isIntact(marker)) {
      LOG.warn("{} is damaged, and is rebuilt", this);
      PrivateFiles.replace(file, sealer.seal(MARKER, new byte[0]), true);
    } else if (!CacheCipher.isOfThisVersion(marker)) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          this + " was made by a newer SHIELD; upgrade, or name another folder");
    } else if (sealer.open(MARKER, marker) == null) {
      throw new ShieldException(
          Reason.KEY,
          "%s does not open: wrong passphrase in %s. To start anew, name another folder"
              .formatted(this, passphrase));
    } else {
      sealer.follow(marker);
    }
  }
}
