package org.shieldkv.internal.cache;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.keys.KeyPermissions;
import org.shieldkv.internal.keys.ReceivedKey;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.keys.KeyId;

/**
 * The cached keys of one store. Thread-safe.
 *
 * <p>An ordinary key can be fetched again, so it is not synced, and goes when room or time runs
 * out. A one-time key cannot: it is durable before it is used, and goes only with its file.
 */
public final class StoreCache {
  private static final Duration SWEEP_INTERVAL = Duration.ofMinutes(1);

  /** A sweep frees this part of the room, and the next comes when that could be used up. */
  private static final int SLACK_DIVISOR = 16;

  private record Dated(Path file, Instant modified) {}

  private final Path folder;
  private final String store;
  private final CacheCipher cipher;
  private final KeyFolder ordinary;
  private final KeyFolder oneTime;
  private final int maxKeys;
  private final Optional<Duration> expiry;
  private final CacheErrors cacheErrors = new CacheErrors();
  private final AtomicInteger addsBeforeSweep = new AtomicInteger();

  /** An estimate between sweeps. Negative before the first. */
  private final AtomicInteger oneTimeKeys = new AtomicInteger(-1);

  private volatile long sweptAtNanos = System.nanoTime() - SWEEP_INTERVAL.toNanos();

  StoreCache(CacheConfig config, String store, CacheCipher cipher) {
    this.folder = config.folder().resolve(KeyCache.digest(store));
    this.store = store;
    this.cipher = cipher;
    this.ordinary = new KeyFolder(folder.resolve("keys"), "key " + store, cipher);
    this.oneTime = new KeyFolder(folder.resolve("once"), "key " + store, cipher);
    this.maxKeys = config.maxKeys();
    this.expiry = config.expiry();
  }

  /** The spares that came from {@code address}. */
  public SpareKeyFiles spareFiles(String address) {
    String name = "spare-" + KeyCache.digest(address);
    return new SpareKeyFiles(
        new KeyFolder(folder.resolve(name), name + " " + store, cipher), cacheErrors);
  }

  public Optional<ReceivedKey> find(KeyId id) {
    Optional<ReceivedKey> key = Optional.empty();
    try {
      key = oneTime.read(oneTime.fileOf(id));
      if (key.isEmpty()) {
        Path file = ordinary.fileOf(id);
        key = ordinary.read(file);
        // With an expiry, the file's time must go on telling its age.
        if (key.isPresent() && expiry.isEmpty()) {
          Files.setLastModifiedTime(file, FileTime.from(Instant.now()));
        }
      }
    } catch (IOException e) {
      cacheErrors.note(e);
    }
    return key;
  }

  /** Fails only for a one-time key. The key stays the caller's to close. */
  public void add(ReceivedKey key) {
    try {
      if (addsBeforeSweep.getAndDecrement() <= 0) {
        sweep();
      }
      (key.once() ? oneTime : ordinary).write(key, key.once());
      if (key.once()) {
        oneTimeKeys.incrementAndGet();
      }
    } catch (IOException e) {
      if (key.once()) {
        throw new ShieldException(
            Reason.IO,
            "Key %s is given to this host only once, but the key cache cannot keep it: %s"
                .formatted(key.id(), IoErrors.describe(e)),
            e);
      }
      cacheErrors.note(e);
    }
  }

  public void remove(KeyId id) {
    try {
      Files.deleteIfExists(ordinary.fileOf(id));
      if (Files.deleteIfExists(oneTime.fileOf(id))) {
        oneTimeKeys.decrementAndGet();
      }
    } catch (IOException e) {
      cacheErrors.note(e);
    }
  }

  /**
   * A refusal may be a mistake that is then undone. So a one-time key, which could not be fetched
   * again, stays unused until its master version is destroyed.
   */
  public void removeRefused(KeyPermissions permissions) {
    try {
      if (permissions.isCutOff()) {
        ordinary.removeIf(entry -> entry.origin().type() == KeyOrigin.SERVICE);
      } else if (!permissions.revoked().isEmpty() || !permissions.retired().isEmpty()) {
        ordinary.removeIf(entry -> permissions.revoked().contains(entry.fingerprint()));
        ordinary.removeUnder(permissions.retired());
        oneTime.removeUnder(permissions.destroyed());
      }
    } catch (IOException e) {
      cacheErrors.note(e);
    }
  }

  /** Removes the keys from before {@code time} that are not {@code needed}, and counts them. */
  public int prune(Set<String> needed, Instant time) throws IOException {
    KeyFolder.Filter unused =
        entry ->
            !needed.contains(entry.fingerprint())
                && KeyFolder.modified(entry.file()).isBefore(time);
    return ordinary.removeIf(unused) + oneTime.removeIf(unused);
  }

  public boolean hasRoomForOneTimeKeys() {
    int estimate = oneTimeKeys.get();
    if (estimate >= 0 && estimate < maxKeys) {
      return true;
    }
    try {
      oneTimeKeys.set(oneTime.list().size());
    } catch (IOException e) {
      cacheErrors.note(e);
      return false;
    }
    return oneTimeKeys.get() < maxKeys;
  }

  /** Shows the key service that a second request for a key comes from the same cache. */
  public byte[] receipt(KeyId id) {
    return cipher.receipt(id.toBytes());
  }

  /** Removes expired keys, at most once in a while. */
  public void sweepIfDue() {
    try {
      if (expiry.isPresent() && System.nanoTime() - sweptAtNanos >= SWEEP_INTERVAL.toNanos()) {
        sweep();
      }
    } catch (IOException e) {
      cacheErrors.note(e);
    }
  }

  private synchronized void sweep() throws IOException {
    int slack = Math.max(1, maxKeys / SLACK_DIVISOR);
    sweptAtNanos = System.nanoTime();
    addsBeforeSweep.set(slack - 1);
    oneTimeKeys.set(oneTime.list().size());
    List<KeyFolder.Entry> entries = ordinary.list();
    int excess = entries.size() + oneTimeKeys.get() + slack - maxKeys;
    if (excess <= 0 && expiry.isEmpty()) {
      return;
    }
    List<Dated> files = new ArrayList<>();
    for (KeyFolder.Entry entry : entries) {
      files.add(new Dated(entry.file(), KeyFolder.modified(entry.file())));
    }
    files.sort(Comparator.comparing(Dated::modified));
    Instant limit = expiry.map(Instant.now()::minus).orElse(Instant.MIN);
    for (Dated file : files) {
      if (excess-- > 0 || file.modified().isBefore(limit)) {
        Files.deleteIfExists(file.file());
      }
    }
  }
}
