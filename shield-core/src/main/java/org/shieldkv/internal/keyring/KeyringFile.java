package org.shieldkv.internal.keyring;

import java.io.IOException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.keyring.KeyringStorage.Stamp;
import org.shieldkv.internal.settings.Passphrases;
import org.shieldkv.internal.settings.Secret;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An open keyring that follows its file, and keeps the last good contents. Thread-safe. */
public final class KeyringFile implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(KeyringFile.class);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  /**
   * Inode numbers are reused and file times are coarse, so two quick changes can look alike to
   * {@code stat}. A stamp is trusted once the bytes have been seen unchanged for this long.
   */
  private static final Duration SETTLING_TIME = Duration.ofSeconds(2);

  @SuppressWarnings("ArrayRecordComponent") // Private, and never compared.
  private record Unlocked(byte[] text, PassphraseKey key, KeyringContents contents) {}

  private final KeyringStorage storage;
  private final Secret passphrase;

  /** Held to read or write the file, which can take as long as Argon2id. */
  private final ReentrantLock fileLock = new ReentrantLock();

  /** Keeps {@link #current} from being wiped while it is in use. No lock is taken after it. */
  private final ReadWriteLock stateLock = new ReentrantReadWriteLock();

  /** Null once closed. Written under both locks, and read under either. */
  private @Nullable Unlocked current;

  private volatile @Nullable Stamp settledStamp;
  private volatile long polledAtNanos = System.nanoTime();

  // Guarded by fileLock.
  private @Nullable Stamp lastStamp;
  private long lastStampSinceNanos;
  private @Nullable ShieldException lastRefusal;
  private byte[] lastRefusedAttempt = {};
  private boolean failing;

  private KeyringFile(ShieldSettings settings) {
    KeyringConfig config = KeyringConfig.of(settings);
    this.storage = new KeyringStorage(config.file());
    this.passphrase = config.passphrase();
  }

  /** Creates a keyring, which keeps {@code cost} for life. */
  public static KeyringFile create(ShieldSettings settings, Argon2Cost cost) {
    KeyringFile file = new KeyringFile(settings);
    file.storage.requireAbsent();
    PassphraseKey key = PassphraseKey.withNewSalt(file.passphrase, cost);
    KeyringContents contents = KeyringContents.generate();
    try {
      byte[] text = KeyringEnvelope.seal(contents, key);
      file.storage.create(text);
      file.install(new Unlocked(text, key, contents));
      return file;
    } catch (RuntimeException e) {
      file.discard(key, contents);
      throw e;
    }
  }

  public static KeyringFile open(ShieldSettings settings) {
    KeyringFile file = new KeyringFile(settings);
    file.noteStamp(file.storage.stamp());
    file.adopt(file.storage.read());
    return file;
  }

  /** Applies {@code reader} to the last good contents, which it must neither change nor keep. */
  public <T> T read(Function<KeyringContents, T> reader) {
    Lock lock = stateLock.readLock();
    lock.lock();
    try {
      return reader.apply(requireOpen().contents());
    } finally {
      lock.unlock();
    }
  }

  /** Catches up with the file, or throws. Usually this costs one {@code stat}. */
  public void refresh() {
    read(KeyringContents::id); // Throws if closed, whatever has become of the file.
    if (storage.stamp().equals(settledStamp)) {
      return;
    }
    withFileLock(this::reload);
  }

  /** Catches up now and then, if no other thread is at it. A failure is logged once. */
  public void poll() {
    long now = System.nanoTime();
    if (now - polledAtNanos < POLL_INTERVAL.toNanos() || !fileLock.tryLock()) {
      return;
    }
    try {
      polledAtNanos = now;
      refresh();
      failing = false;
    } catch (ShieldException e) {
      if (!failing && e.reason() != Reason.CLOSED) {
        LOG.warn("Existing files stay readable, but no new file gets a key: {}", e.getMessage());
      }
      failing = true;
    } finally {
      fileLock.unlock();
    }
  }

  /** Applies {@code change} to the file's latest contents, and makes the outcome durable. */
  public <T> T update(Function<KeyringContents, T> change) {
    return whileLocked(target -> write(target, requireOpen().key(), change));
  }

  /** Makes {@code first} durable before {@code second} can be seen, with no writer between. */
  public <T> T updateInTwoSteps(
      Function<KeyringContents, T> first, BiFunction<KeyringContents, T, T> second) {
    return whileLocked(
        target -> {
          PassphraseKey key = requireOpen().key();
          T outcome = write(target, key, first);
          return write(target, key, contents -> second.apply(contents, outcome));
        });
  }

  public void changePassphrase(Secret replacement) {
    // Outside the locks, since a pipe may take any time to deliver.
    PassphraseKey key =
        PassphraseKey.withNewSalt(replacement, read(contents -> requireOpen().key().cost()));
    try {
      whileLocked(target -> write(target, key, KeyringContents::id));
    } catch (RuntimeException e) {
      // It may be the current key by now, if only releasing the lock failed.
      withFileLock(() -> discard(key, null));
      throw e;
    }
  }

  @Override
  public void close() {
    withFileLock(() -> install(null));
  }

  private void withFileLock(Runnable work) {
    fileLock.lock();
    try {
      work.run();
    } finally {
      fileLock.unlock();
    }
  }

  private <T> T whileLocked(KeyringStorage.Locked<T> work) {
    refresh();
    return storage.withLock(
        target -> {
          fileLock.lock();
          try {
            reload();
            return work.run(target);
          } finally {
            fileLock.unlock();
          }
        });
  }

  private <T> T write(Path target, PassphraseKey key, Function<KeyringContents, T> change)
      throws IOException {
    KeyringContents next = requireOpen().contents().successor();
    try {
      T result = change.apply(next);
      byte[] text = KeyringEnvelope.seal(next, key);
      storage.replace(target, text);
      install(new Unlocked(text, key, next));
      return result;
    } catch (IOException | RuntimeException e) {
      discard(key, next);
      throw e;
    }
  }

  private void reload() {
    byte[] known = requireOpen().text();
    settledStamp = null;
    // The stamp comes first: if the file changes in between, the next check reads it again.
    Stamp stamp = storage.stamp();
    boolean settled = noteStamp(stamp);
    byte[] text = storage.read();
    if (!Arrays.equals(text, known)) {
      adopt(text);
    } else if (settled) {
      settledStamp = stamp;
    }
  }

  private boolean noteStamp(Stamp stamp) {
    long now = System.nanoTime();
    if (!stamp.equals(lastStamp)) {
      lastStamp = stamp;
      lastStampSinceNanos = now;
    }
    return now - lastStampSinceNanos >= SETTLING_TIME.toNanos();
  }

  private void adopt(byte[] text) {
    KeyringEnvelope envelope = KeyringEnvelope.parse(storage.name(), text);
    Unlocked known = current;
    if (known != null && known.key().fits(envelope)) {
      adopt(text, envelope, known.key());
      return;
    }
    if (known != null && !passphrase.canBeReadAgain()) {
      throw new ShieldException(
          Reason.KEY,
          "%s has a new passphrase, but %s is a pipe, which is read only once; restart this process"
              .formatted(storage.name(), passphrase));
    }
    byte[] secret = Passphrases.read(passphrase);
    try {
      // Until the file or the passphrase changes, trying again would only repeat Argon2id.
      byte[] attempt = Sha256.hmac(secret, text, text.length);
      if (lastRefusal != null && MessageDigest.isEqual(attempt, lastRefusedAttempt)) {
        throw new ShieldException(lastRefusal.reason(), String.valueOf(lastRefusal.getMessage()));
      }
      PassphraseKey key = new PassphraseKey(secret, envelope.cost(), envelope.salt());
      try {
        adopt(text, envelope, key);
      } catch (ShieldException e) {
        lastRefusal = e;
        lastRefusedAttempt = attempt;
        throw e;
      }
    } finally {
      Arrays.fill(secret, (byte) 0);
    }
  }

  private void adopt(byte[] text, KeyringEnvelope envelope, PassphraseKey key) {
    KeyringContents contents = null;
    try {
      contents = envelope.open(key);
      if (contents == null) {
        throw new ShieldException(
            Reason.KEY,
            "%s does not open: wrong passphrase in %s%s"
                .formatted(
                    storage.name(),
                    passphrase,
                    current == null ? "" : ". The keyring changed; supply its new passphrase"));
      }
      if (current != null) {
        contents.requireDescentFrom(current.contents(), storage.name());
      }
      storage.tryToMakeDurable();
      install(new Unlocked(text, key, contents));
    } catch (RuntimeException e) {
      discard(key, contents);
      throw e;
    }
  }

  private void install(@Nullable Unlocked next) {
    Lock lock = stateLock.writeLock();
    lock.lock();
    try {
      Unlocked previous = current;
      current = next;
      settledStamp = null;
      lastRefusal = null;
      Arrays.fill(lastRefusedAttempt, (byte) 0);
      if (previous != null) {
        discard(previous.key(), previous.contents());
      }
    } finally {
      lock.unlock();
    }
  }

  /** Wipes contents that are not current, and their key unless the current ones share it. */
  private void discard(PassphraseKey key, @Nullable KeyringContents contents) {
    if (contents != null) {
      contents.close();
    }
    if (current == null || !current.key().equals(key)) {
      key.close();
    }
  }

  private Unlocked requireOpen() {
    if (current == null) {
      throw new ShieldException(Reason.CLOSED, storage.name() + " was used after it was closed");
    }
    return current;
  }
}
