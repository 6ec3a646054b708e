package org.shieldkv.internal.remote;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.keys.KeyPermissions;
import org.shieldkv.internal.keys.ReceivedKey;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;

/** A key service in memory with a clock of its own, for what a real one would take days to show. */
final class FakeService implements RemoteKeys {
  static final String INSTANCE = "ab".repeat(16);

  final Map<KeyId, byte[]> secrets = new HashMap<>();
  final Set<String> revoked = new HashSet<>();
  final Set<KeyOrigin> retired = new HashSet<>();
  final List<String> callingThreads = new ArrayList<>();
  volatile Instant now = Instant.now();
  volatile String address = "here";
  volatile boolean down;
  volatile boolean silentOnStanding;
  volatile boolean granted = true;
  volatile boolean oneTime;
  volatile int version = 1;
  volatile long revision = 1;
  int resolves;

  @Override
  public String address() {
    return address;
  }

  @Override
  public synchronized List<ReceivedKey> issue(String store, int count, boolean keeps) {
    callingThreads.add(Thread.currentThread().getName());
    admit(keeps);
    List<ReceivedKey> keys = new ArrayList<>();
    while (keys.size() < count) {
      byte[] prefix = KeyOrigin.service(INSTANCE, version).prefix();
      KeyId id =
          KeyId.of(
              ByteBuffer.allocate(prefix.length + 16).put(prefix).put(Entropy.bytes(16)).array());
      secrets.put(id, Entropy.bytes(DataKey.BYTES));
      keys.add(held(id));
    }
    return keys;
  }

  @Override
  public synchronized ReceivedKey resolve(String store, KeyId id, Optional<byte[]> receipt) {
    admit(receipt.isPresent());
    resolves++;
    if (revoked.contains(id.fingerprint()) || retired.contains(KeyOrigin.of(id))) {
      throw new ShieldException(Reason.KEY, "refused");
    }
    return held(id);
  }

  @Override
  public synchronized KeyPermissions permissions(String store, KeyPermissions known) {
    if (silentOnStanding) {
      throw new ShieldException(Reason.UNAVAILABLE, "busy");
    }
    requireUp();
    return new KeyPermissions(
        revision, granted, granted, Set.copyOf(revoked), Set.copyOf(retired), Set.of());
  }

  @Override
  public void close() {}

  synchronized int keysIssued() {
    return secrets.size();
  }

  /** A key that another host was given. */
  KeyId issueElsewhere() {
    return issue("store", 1, true).get(0).id();
  }

  private ReceivedKey held(KeyId id) {
    return new ReceivedKey(new DataKey(id, secrets.get(id)), oneTime, revision, now);
  }

  private void admit(boolean keeps) {
    requireUp();
    if (!granted) {
      throw new ShieldException(Reason.KEY, "no grant");
    }
    if (oneTime && !keeps) {
      throw new ShieldException(Reason.CONFLICT, "no room");
    }
  }

  private void requireUp() {
    if (down) {
      throw new ShieldException(Reason.UNAVAILABLE, "down");
    }
  }
}
