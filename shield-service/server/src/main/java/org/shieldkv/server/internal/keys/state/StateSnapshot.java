package org.shieldkv.server.internal.keys.state;

import com.google.protobuf.ByteString;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.internal.MasterVersions;
import org.shieldkv.client.internal.rpc.Description;
import org.shieldkv.internal.keys.Fingerprints;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.keys.KeyWrap;
import org.shieldkv.internal.keys.MasterRules;
import org.shieldkv.internal.keys.WrappingKey;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.Keyring.Version;
import org.shieldkv.server.internal.stored.State;

/** One generation of the state, indexed for requests. Immutable. */
public final class StateSnapshot {
  private record Holder(String host, String store) {}

  private final State state;
  private final String instance;
  private final List<WrappingKey> masters;
  private final Map<Holder, State.Rights> grants = new HashMap<>();
  private final Map<Holder, Integer> rounds = new HashMap<>();
  private final Set<String> revokedHosts;
  private final Set<String> revokedKeys = new HashSet<>();
  private final Set<String> oneTimeStores;

  public StateSnapshot(State state) {
    this.state = state;
    this.instance = hex(state.getInstance());
    this.masters =
        state.getMastersList().stream()
            .map(master -> new WrappingKey(master.getKey().toByteArray()))
            .toList();
    this.revokedHosts = Set.copyOf(state.getRevokedHostsList());
    this.oneTimeStores = Set.copyOf(state.getOneTimeStoresList());
    for (State.Rights grant : state.getGrantsList()) {
      grants.put(new Holder(grant.getHost(), grant.getStore()), grant);
    }
    for (State.Round round : state.getRoundsList()) {
      rounds.put(new Holder(round.getHost(), round.getStore()), round.getNumber());
    }
    state.getRevokedFingerprintsList().forEach(fingerprint -> revokedKeys.add(hex(fingerprint)));
  }

  /** It holds the master keys, so it must never be printed. */
  public State state() {
    return state;
  }

  public boolean isRevoked(String host) {
    return revokedHosts.contains(host);
  }

  public boolean isOneTime(String store) {
    return oneTimeStores.contains(store);
  }

  /** The grant for exactly these names. */
  public Optional<State.Rights> grant(String host, String store) {
    return Optional.ofNullable(grants.get(new Holder(host, store)));
  }

  /** How often {@code host} was re-granted the keys of {@code store}. */
  public int round(String host, String store) {
    return rounds.getOrDefault(new Holder(host, store), 0);
  }

  /** All master versions, without their keys. */
  public List<Description.Version> versions() {
    return IntStream.rangeClosed(1, state.getMastersCount())
        .mapToObj(number -> describe(number, state.getMasters(number - 1)))
        .toList();
  }

  /** A fresh key, with {@code note} wrapped in its id. */
  public DataKey issue(String store, byte[] note) {
    int number = state.getActiveVersion();
    KeyOrigin origin = KeyOrigin.service(instance, number).withMasterId(version(number).id());
    return KeyWrap.issue(origin, masters.get(number - 1), store, note);
  }

  /** Also fills {@code note}. Refuses with {@link Reason#KEY}. */
  public DataKey resolve(String store, KeyId id, byte[] note) {
    KeyOrigin origin = KeyWrap.requireFrom(id, KeyOrigin.SERVICE, instance);
    long version = origin.masterVersion().orElseThrow(() -> KeyWrap.malformed(id));
    Fingerprints.refuseRevoked(id, revokedKeys, "the key service");
    if (version < 1 || version > state.getMastersCount()) {
      throw new ShieldException(
          Reason.KEY,
          "Key %s needs master version %s, which the key service lacks; if it was restored, a newer backup has it"
              .formatted(id, version));
    }
    MasterRules.SERVICE.requireResolves(version((int) version), id, origin);
    return KeyWrap.resolve(origin, masters.get((int) version - 1), store, id, note);
  }

  static Description.Version describe(int number, State.MasterOrBuilder master) {
    return Description.Version.newBuilder()
        .setNumber(number)
        .setId(master.getId())
        .setCreatedEpochSecond(master.getCreatedEpochSecond())
        .setRetiredEpochSecond(master.getRetiredEpochSecond())
        .setDestroyed(master.getKey().isEmpty())
        .build();
  }

  private Version version(int number) {
    return MasterVersions.of(
        describe(number, state.getMasters(number - 1)), state.getActiveVersion());
  }

  private static String hex(ByteString bytes) {
    return HexFormat.of().formatHex(bytes.toByteArray());
  }
}
