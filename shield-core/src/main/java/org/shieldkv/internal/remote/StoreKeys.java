package org.shieldkv.internal.remote;

import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.cache.Reserve;
import org.shieldkv.internal.cache.StoreCache;
import org.shieldkv.internal.keys.KeyOrigin;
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
      Executor background) {}

  private final String store;
  private final Shared shared;
  private final @Nullable StoreCache disk;
  private final @Nullable Reserve reserve;
  private final RecentKeys recent = new RecentKeys();
  private final Spares spares = new Spares(this::isUsableSpare);
  private final AtomicBoolean refillQueued = new AtomicBoolean();

  private volatile Standing standing = Standing.UNKNOWN;
  private volatile boolean asked;
  private volatile boolean issues;
  private volatile boolean failing;

  StoreKeys(String store, Shared shared, @Nullable StoreCache disk) {
    this.store = store;
    this.shared = shared;
    this.disk = disk;
    this.reserve =
        disk == null || shared.spares() == 0 ? null : disk.reserve(shared.remote().address());
  }

  DataKey issue() {
    askOnce();
    issues = true;
    try (HeldKey key = spares.take().orElseGet(this::issueNow)) {
      keep(key);
      return key.copy().key();
    } finally {
      queueRefill();
    }
  }

  DataKey resolve(KeyId id) {
    askOnce();
    if (standing.isCutOff()) {
      // Rights may be back. A one-time key must then come from the cache, and not be asked for.
      updateStanding();
    }
    Optional<HeldKey> held = isRefused(id) ? Optional.empty() : findHeld(id);
    if (held.isPresent()) {
      return held.get().key();
    }
    Optional<byte[]> receipt =
        Optional.ofNullable(disk)
            .filter(StoreCache::hasRoomForOneTimeKeys)
            .map(cache -> cache.receipt(id));
    try (HeldKey key = shared.remote().resolve(store, id, receipt)) {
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
    quietly(this::updateStanding);
    recent.removeIf(this::isExpired);
    if (issues && !failing) {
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
    List<HeldKey> left = spares.drain();
    if (reserve != null && !left.isEmpty()) {
      reserve.addAll(left.stream().limit(reserveShortage()).toList());
    }
    left.forEach(HeldKey::close);
  }

  /** No cached key is used before the service has had the chance to revoke it. */
  private void askOnce() {
    if (!asked) {
      synchronized (this) {
        if (!asked) {
          quietly(this::updateStanding);
          asked = true;
        }
      }
    }
  }

  private synchronized void updateStanding() {
    Standing before = standing;
    Standing now = shared.remote().standing(store, before);
    standing = now;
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
    Standing now = standing;
    return now.isCutOff() || now.refuses(id.fingerprint(), KeyOrigin.of(id));
  }

  private Optional<HeldKey> findHeld(KeyId id) {
    Optional<HeldKey> key = recent.find(id).flatMap(this::unlessExpired);
    if (key.isEmpty() && disk != null) {
      key = disk.find(id).flatMap(this::unlessExpired);
      key.ifPresent(recent::add);
    }
    return key;
  }

  private Optional<HeldKey> unlessExpired(HeldKey key) {
    if (isExpired(key)) {
      key.close();
      return Optional.empty();
    }
    return Optional.of(key);
  }

  private boolean isExpired(HeldKey key) {
    return !key.once()
        && shared
            .expiry()
            .filter(age -> key.isOlderThan(age, shared.clock().instant()))
            .isPresent();
  }

  private void keep(HeldKey key) {
    // A spare's time in the cache starts when a file gets it.
    HeldKey used = new HeldKey(key.key(), key.once(), key.revision(), shared.clock().instant());
    if (disk != null) {
      disk.add(used);
    }
    recent.add(used);
  }

  private HeldKey issueNow() {
    // While the service is known to be down, a write should not wait to learn that again.
    Optional<HeldKey> reserved = failing ? takeReserved() : Optional.empty();
    if (reserved.isPresent()) {
      return reserved.get();
    }
    try {
      List<HeldKey> keys = shared.remote().issue(store, 1 + shared.spares(), keepsKeys());
      failing = false;
      addSpares(keys.subList(1, keys.size()));
      return keys.get(0);
    } catch (ShieldException e) {
      if (e.reason() != Reason.UNAVAILABLE) {
        throw e;
      }
      failing = true;
      return takeReserved().orElseThrow(() -> e);
    }
  }

  private Optional<HeldKey> takeReserved() {
    return reserve == null ? Optional.empty() : reserve.take(this::isUsableSpare);
  }

  private void addSpares(List<HeldKey> keys) {
    if (!keys.isEmpty() && !standing.allows(keys.get(0))) {
      quietly(this::updateStanding);
    }
    spares.addAll(keys);
  }

  private boolean isUsableSpare(HeldKey key) {
    return standing.allows(key) && !key.isOlderThan(Spares.LEASE, shared.clock().instant());
  }

  private void queueRefill() {
    if (2 * spares.count() < shared.spares() && refillQueued.compareAndSet(false, true)) {
      shared
          .background()
          .execute(
              () -> {
                refillQueued.set(false);
                if (!failing) {
                  quietly(this::refill);
                }
              });
    }
  }

  private void refill() {
    if (!standing.mayCreate()) {
      return;
    }
    int count = spares.count();
    if (2 * count < shared.spares()) {
      addSpares(shared.remote().issue(store, shared.spares() - count, keepsKeys()));
    }
    int shortage = reserveShortage();
    if (reserve != null && shortage > 0) {
      List<HeldKey> keys = shared.remote().issue(store, shortage, keepsKeys());
      reserve.addAll(keys);
      keys.forEach(HeldKey::close);
    }
  }

  /** Drops those past half their lease, so that an outage finds at least the other half left. */
  private int reserveShortage() {
    if (reserve == null) {
      return 0;
    }
    Duration half = Spares.LEASE.dividedBy(2);
    int held =
        reserve.retain(
            key -> isUsableSpare(key) && !key.isOlderThan(half, shared.clock().instant()));
    return Math.max(0, shared.spares() - held);
  }

  private boolean keepsKeys() {
    return disk != null && disk.hasRoomForOneTimeKeys();
  }

  /** Runs a call that nobody waits for, and logs the first failure of a series. */
  private void quietly(Runnable call) {
    try {
      call.run();
      failing = false;
    } catch (ShieldException e) {
      if (!failing && e.reason() != Reason.CLOSED) {
        LOG.warn("Store {} goes on with the keys in hand: {}", Printable.of(store), e.getMessage());
      }
      failing = true;
    }
  }
}
