package org.shieldkv.server.internal.keys.state;

import static org.shieldkv.client.internal.Limits.require;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.ServiceAdmin;
import org.shieldkv.client.internal.MasterVersions;
import org.shieldkv.client.internal.rpc.Change;
import org.shieldkv.client.internal.rpc.Grant;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.keys.Fingerprints;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.keys.MasterRules;
import org.shieldkv.internal.remote.RemoteKeySource;
import org.shieldkv.internal.remote.SpareKeys;
import org.shieldkv.internal.settings.CanonicalNames;
import org.shieldkv.keys.Keyring.Version;
import org.shieldkv.server.internal.stored.State;

/**
 * What each change does to the state. A malformed one is refused with {@link Reason#ARGUMENT}, and
 * one that does not fit the state with {@link Reason#CONFLICT}.
 */
public final class StateChanges {
  /** A node of ZooKeeper holds 1 MiB. The room past the first limit is kept for emergencies. */
  static final int MAX_BYTES = 640 << 10;

  static final int MAX_BYTES_TO_REVOKE = 960 << 10;

  /** The lease of spare keys, and an hour for clocks that differ. */
  static final Duration WAIT_TO_RETIRE = SpareKeys.LEASE.plusHours(1);

  /** By when a host that is in reach has dropped its spares, with time for two slow polls. */
  static final Duration WAIT_TO_RETIRE_NOW = RemoteKeySource.POLL_INTERVAL.multipliedBy(3);

  private final State.Builder next;
  private final Instant now;

  private StateChanges(State state, Instant now) {
    this.now = now;
    this.next =
        state.toBuilder().setFormat(StateCipher.FORMAT).setGeneration(state.getGeneration() + 1);
    next.setRevision(ByteBuffer.wrap(Entropy.bytes(Long.BYTES)).getLong() | 1);
  }

  /** The state of a new service: one master version, and no grant. */
  public static State first(Instant now) {
    StateChanges changes = new StateChanges(State.getDefaultInstance(), now);
    changes.next.setInstance(random(KeyOrigin.INSTANCE_BYTES));
    changes.next.setLedgerKey(random(Aead.KEY_BYTES)).setActiveVersion(1);
    changes.addVersion(1);
    return changes.next.build();
  }

  /** What goes on from a backup. Rounds may repeat now, so notes from before must match none. */
  public static State restored(State backup, Instant now) {
    return new StateChanges(backup, now).next.setLedgerKey(random(Aead.KEY_BYTES)).build();
  }

  /** The next generation. */
  static State apply(State state, Change change, Instant now) {
    StateChanges changes = new StateChanges(state, now);
    int limit = changes.make(change) ? MAX_BYTES_TO_REVOKE : MAX_BYTES;
    State next = changes.next.build();
    // The generation's own growth is no reason to refuse.
    if (next.getSerializedSize() > Math.max(limit, state.getSerializedSize() + 1)) {
      throw conflict(
          "The key service's state has reached its limit of %s KiB; remove grants, or replace many by one for *"
              .formatted(limit >> 10));
    }
    return next;
  }

  /** Returns whether the change is one that answers a breach. */
  private boolean make(Change change) {
    switch (change.getActionCase()) {
      case GRANT -> grant(change.getGrant());
      case REVOKE_HOST -> setRevoked(oneHost(change.getRevokeHost()), true);
      case REINSTATE_HOST -> setRevoked(oneHost(change.getReinstateHost()), false);
      case REVOKE_KEY -> setKeyRevoked(change.getRevokeKey(), true);
      case REINSTATE_KEY -> setKeyRevoked(change.getReinstateKey(), false);
      case ADD_VERSION -> addVersion(change.getAddVersion());
      case ACTIVATE_VERSION -> activate(change.getActivateVersion());
      case RETIRE -> retire(change.getRetire());
      case RESTORE_VERSION -> restore(change.getRestoreVersion());
      case DESTROY -> destroy(change.getDestroy());
      case ONE_TIME ->
          setOneTime(oneStore(change.getOneTime().getStore()), change.getOneTime().getEnabled());
      case REGRANT ->
          regrant(oneHost(change.getRegrant().getHost()), oneStore(change.getRegrant().getStore()));
      case RESEAL -> {}
      case ACTION_NOT_SET ->
          throw new ShieldException(
              Reason.ARGUMENT,
              "This server does not know that change; use the same release of SHIELD for the server and its administrators");
    }
    return !change.hasGrant() && !change.hasOneTime();
  }

  private void grant(Grant grant) {
    String host = CanonicalNames.host(grant.getHost());
    String store = CanonicalNames.store(grant.getStore());
    for (String name : List.of(host, store)) {
      require(
          name.equals(ServiceAdmin.EVERY) || !name.contains(ServiceAdmin.EVERY),
          "A grant takes a whole name, or * alone; it knows no patterns");
    }
    List<State.Rights> others =
        next.getGrantsList().stream()
            .filter(other -> !(other.getHost().equals(host) && other.getStore().equals(store)))
            .toList();
    next.clearGrants().addAllGrants(others);
    if (grant.getMayCreate() || grant.getMayRead() || grant.getMayCompact()) {
      next.addGrants(
          State.Rights.newBuilder()
              .setHost(host)
              .setStore(store)
              .setMayCreate(grant.getMayCreate())
              .setMayRead(grant.getMayRead())
              .setMayCompact(grant.getMayCompact()));
    }
  }

  private void setRevoked(String host, boolean revoked) {
    List<String> hosts = with(next.getRevokedHostsList(), host, revoked);
    next.clearRevokedHosts().addAllRevokedHosts(hosts);
  }

  private void setOneTime(String store, boolean enabled) {
    List<String> stores = with(next.getOneTimeStoresList(), store, enabled);
    next.clearOneTimeStores().addAllOneTimeStores(stores);
  }

  private void setKeyRevoked(ByteString fingerprint, boolean revoked) {
    require(fingerprint.size() == Fingerprints.BYTES, "A key fingerprint has 16 bytes");
    List<ByteString> keys = with(next.getRevokedFingerprintsList(), fingerprint, revoked);
    next.clearRevokedFingerprints().addAllRevokedFingerprints(keys);
  }

  private void addVersion(int number) {
    if (number == next.getMastersCount() + 1) {
      next.addMasters(
          State.Master.newBuilder()
              .setCreatedEpochSecond(now.getEpochSecond())
              .setId(random(KeyOrigin.MASTER_ID_BYTES))
              .setKey(random(Aead.KEY_BYTES)));
    }
    master(number);
  }

  private void activate(int number) {
    MasterRules.SERVICE.requireCanActivate(version(number));
    master(next.getActiveVersion()).setDeactivatedEpochSecond(now.getEpochSecond());
    next.setActiveVersion(number);
  }

  private void retire(Change.Retire retire) {
    State.Master.Builder master = master(retire.getVersion());
    MasterRules.requireCanRetire(version(retire.getVersion()));
    if (master.getRetiredEpochSecond() != 0) {
      return;
    }
    Instant safe =
        Instant.ofEpochSecond(master.getDeactivatedEpochSecond())
            .plus(retire.getNow() ? WAIT_TO_RETIRE_NOW : WAIT_TO_RETIRE);
    if (now.isBefore(safe)) {
      throw conflict(
          (retire.getNow()
                  ? "Hosts may create files under master version %s until %s; rekey and retire it then"
                  : "A host that is stopped or out of reach may create files under master version %s until %s;"
                      + " retire it then, or with --now if every host has been running and in reach since the rotation")
              .formatted(retire.getVersion(), safe));
    }
    master.setRetiredEpochSecond(now.getEpochSecond());
  }

  private void restore(int number) {
    MasterRules.requireCanRestore(version(number));
    master(number).clearRetiredEpochSecond();
  }

  private void destroy(Change.Destroy destroy) {
    MasterRules.requireCanDestroy(
        version(destroy.getVersion()), !destroy.getSkipWaitingTime(), now);
    master(destroy.getVersion()).clearKey().clearRetiredEpochSecond();
  }

  private void regrant(String host, String store) {
    if (!next.getOneTimeStoresList().contains(store)) {
      throw conflict(
          "That store is not a one-time store, so its hosts can fetch keys again as it is");
    }
    for (State.Round.Builder round : next.getRoundsBuilderList()) {
      if (round.getHost().equals(host) && round.getStore().equals(store)) {
        round.setNumber(round.getNumber() + 1);
        return;
      }
    }
    next.addRounds(State.Round.newBuilder().setHost(host).setStore(store).setNumber(1));
  }

  private Version version(int number) {
    return MasterVersions.of(
        StateSnapshot.describe(number, master(number)), next.getActiveVersion());
  }

  private State.Master.Builder master(int number) {
    if (number < 1 || number > next.getMastersCount()) {
      throw conflict(
          "The key service has no master version %s; it has 1 to %s"
              .formatted(number, next.getMastersCount()));
    }
    return next.getMastersBuilder(number - 1);
  }

  private static String oneHost(String name) {
    return requireOne(CanonicalNames.host(name));
  }

  private static String oneStore(String name) {
    return requireOne(CanonicalNames.store(name));
  }

  /** A revocation of "*" would otherwise report success, and cut nobody off. */
  private static String requireOne(String name) {
    require(!name.equals(ServiceAdmin.EVERY), "Only a grant takes *; name one host or store");
    return name;
  }

  private static <T> List<T> with(List<T> names, T name, boolean included) {
    return Stream.concat(
            names.stream().filter(other -> !other.equals(name)),
            included ? Stream.of(name) : Stream.empty())
        .toList();
  }

  private static ByteString random(int bytes) {
    return ByteString.copyFrom(Entropy.bytes(bytes));
  }

  private static ShieldException conflict(String message) {
    return new ShieldException(Reason.CONFLICT, message);
  }
}
