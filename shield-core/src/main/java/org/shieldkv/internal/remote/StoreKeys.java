package org.shieldkv.internal.remote;

import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.cache.SpareKeyFiles;
import org.shieldkv.internal.cache.StoreCache;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.keys.KeyPermissions;
import org.shieldkv.internal.keys.ReceivedKey;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What this process holds of one store's keys, and when it asks for more. Thread-safe. */
final class StoreKeys {
  private static final Logger LOG = LoggerFactory.getLogger(StoreKeys.class);

  /** What the stores of one source have in common. */
  record Shared(
      RemoteKeys remote,
      int spares,
      Optional<Duration> expiry,
      InstantSource clock,
      Executor background,
      LongAdder hits) {}

  private final String store;
  private final Shared shared;
  private final @Nullable StoreCache disk;
  private final @Nullable SpareKeyFiles reserve;
  private final RecentKeys recent = new RecentKeys();
  private final SpareKeys spares = new SpareKeys(this::isUsableSpare);
  private final AtomicBoolean refillQueued = new AtomicBoolean();

  private volatile KeyPermissions permissions = KeyPermissions.UNKNOWN;
  private volatile boolean asked;
  private volatile boolean issues;
  private volatile boolean warned;

  /**
   * Why the last request for fresh keys got no answer. Until one in the background does, files do
   * not wait to learn that again: RocksDB may be asking under its mutex, and for each line of its
   * log.
   */
  private volatile @Nullable ShieldException outage;

  StoreKeys(String store, Shared shared, @Nullable StoreCache disk) {
    this.store = store;
    this.shared = shared;
    this.disk = disk;
    this.reserve =
        disk == null || shared.spares() == 0 ? null : disk.spareFiles(shared.remote().address());
  }

  DataKey issue() {
    askOnce();
    issues = true;
    try (ReceivedKey key = spares.take().orElseGet(this::issueNow)) {
      keep(key);
      return key.copy().key();
    } finally {
      queueRefill();
    }
  }

  DataKey resolve(KeyId id) {
    askOnce();
    if (permissions.isCutOff()) {
      // Rights may be back. A one-time key must then come from the cache, and not be asked for.
      updatePermissions();
    }
    Optional<ReceivedKey> held = isRefused(id) ? Optional.empty() : findHeld(id);
    if (held.isPresent()) {
      shared.hits().increment();
      return held.get().key();
    }
    Optional<byte[]> receipt =
        Optional.ofNullable(disk)
            .filter(StoreCache::hasRoomForOneTimeKeys)
            .map(cache -> cache.receipt(id));
    try (ReceivedKey key = shared.remote().resolve(store, id, receipt)) {
      keep(key);
      return key.copy().key();
    }
  }

  void release(KeyId id) {
    recent.remove(id);
    if (disk != null) {
      disk.remove(id);
    }
  }

  /** Follows the service, and renews what has aged. Called now and then, in the background. */
  void poll() {
    quietly(this::updatePermissions);
    recent.removeIf(this::isExpired);
    if (issues) {
      quietly(this::refill);
    }
    if (disk != null) {
      disk.sweepIfDue();
    }
  }

  /**
   * Wipes the keys in memory. Spares go to the reserve, since a short process fills it no other
   * way.
   */
  void close() {
    recent.removeIf(key -> true);
    List<ReceivedKey> left = spares.drain();
    if (reserve != null && !left.isEmpty()) {
      reserve.addAll(left.stream().limit(reserveShortage()).toList());
    }
    left.forEach(ReceivedKey::close);
  }

  /** No cached key is used before the service has had the chance to revoke it. */
  private void askOnce() {
    if (!asked) {
      synchronized (this) {
        if (!asked) {
          quietly(this::updatePermissions);
          asked = true;
        }
      }
    }
  }

  private synchronized void updatePermissions() {
    KeyPermissions before = permissions;
    KeyPermissions now = shared.remote().permissions(store, before);
    permissions = now;
    if (now.equals(before)) {
      return;
    }
    spares.count();
    recent.removeIf(key -> isRefused(key.id()));
    if (disk != null) {
      disk.removeRefused(now);
    }
    if (reserve != null) {
      reserve.retain(this::isUsableSpare);
    }
  }

  private boolean isRefused(KeyId id) {
    KeyPermissions now = permissions;
    return now.isCutOff() || now.refuses(id.fingerprint(), KeyOrigin.of(id));
  }

  private Optional<ReceivedKey> findHeld(KeyId id) {
    Optional<ReceivedKey> key = recent.find(id).flatMap(this::unlessExpired);
    if (key.isEmpty() && disk != null) {
      key = disk.find(id).flatMap(this::unlessExpired);
      key.ifPresent(recent::add);
    }
    return key;
  }

  private Optional<ReceivedKey> unlessExpired(ReceivedKey key) {
    if (isExpired(key)) {
      key.close();
      return Optional.empty();
    }
    return Optional.of(key);
  }

  private boolean isExpired(ReceivedKey key) {
    Optional<Duration> expiry = shared.expiry();
    return !key.once()
        && expiry.isPresent()
        && key.isOlderThan(expiry.get(), shared.clock().instant());
  }

  private void keep(ReceivedKey key) {
    // A spare's time in the cache starts when a file gets it.
    ReceivedKey used =
        new ReceivedKey(key.key(), key.once(), key.revision(), shared.clock().instant());
    if (disk != null) {
      disk.add(used);
    }
    recent.add(used);
  }

  private ReceivedKey issueNow() {
    ShieldException failure = shared.spares() == 0 ? null : outage;
    if (failure == null) {
      try {
        List<ReceivedKey> keys = fetch(1 + shared.spares());
        addSpares(keys.subList(1, keys.size()));
        return keys.get(0);
      } catch (ShieldException e) {
        if (e.reason() != Reason.UNAVAILABLE) {
          throw e;
        }
        failure = e;
      }
    }
    Optional<ReceivedKey> reserved =
        reserve == null ? Optional.empty() : reserve.take(this::isUsableSpare);
    if (reserved.isEmpty()) {
      throw new ShieldException(Reason.UNAVAILABLE, String.valueOf(failure.getMessage()), failure);
    }
    return reserved.get();
  }

  private List<ReceivedKey> fetch(int count) {
    try {
      boolean keeps = disk != null && disk.hasRoomForOneTimeKeys();
      List<ReceivedKey> keys = shared.remote().issue(store, count, keeps);
      outage = null;
      return keys;
    } catch (ShieldException e) {
      outage = e.reason() == Reason.UNAVAILABLE ? e : null;
      throw e;
    }
  }

  private void addSpares(List<ReceivedKey> keys) {
    if (!keys.isEmpty() && !permissions.allows(keys.get(0))) {
      quietly(this::updatePermissions);
    }
    spares.addAll(keys);
  }

  private boolean isUsableSpare(ReceivedKey key) {
    return permissions.allows(key) && !key.isOlderThan(SpareKeys.LEASE, shared.clock().instant());
  }

  private void queueRefill() {
    if (2 * spares.count() < shared.spares() && refillQueued.compareAndSet(false, true)) {
      shared
          .background()
          .execute(
              () -> {
                refillQueued.set(false);
                quietly(this::refill);
              });
    }
  }

  private void refill() {
    if (!permissions.mayCreate()) {
      outage = null;
      return;
    }
    int count = spares.count();
    if (2 * count < shared.spares()) {
      addSpares(fetch(shared.spares() - count));
    }
    int shortage = reserveShortage();
    if (reserve != null && shortage > 0) {
      while (shortage > 0) {
        List<ReceivedKey> keys = fetch(shortage);
        reserve.addAll(keys);
        keys.forEach(ReceivedKey::close);
        shortage -= keys.size();
      }
      // Only now: had an outage just begun, the old ones would be all that there is.
      reserve.retain(this::isFreshSpare);
    }
  }

  private int reserveShortage() {
    return reserve == null ? 0 : Math.max(0, shared.spares() - reserve.count(this::isFreshSpare));
  }

  /** The reserve is renewed at half the lease, so that an outage finds the other half left. */
  private boolean isFreshSpare(ReceivedKey key) {
    return isUsableSpare(key)
        && !key.isOlderThan(SpareKeys.LEASE.dividedBy(2), shared.clock().instant());
  }

  /** Runs a call that nobody waits for, and logs the first failure of a series. */
  private void quietly(Runnable call) {
    try {
      call.run();
      if (outage == null) {
        warned = false;
      }
    } catch (ShieldException e) {
      if (!warned && e.reason() != Reason.CLOSED) {
        LOG.warn("Store {} goes on with the keys in hand: {}", Printable.of(store), e.getMessage());
      }
      warned = true;
    }
  }
}
