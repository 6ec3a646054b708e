package org.shieldkv.client.internal;

import static java.util.stream.Collectors.toUnmodifiableSet;

import com.google.protobuf.ByteString;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.internal.rpc.IssueReply;
import org.shieldkv.client.internal.rpc.IssueRequest;
import org.shieldkv.client.internal.rpc.KeysGrpc;
import org.shieldkv.client.internal.rpc.ResolveReply;
import org.shieldkv.client.internal.rpc.ResolveRequest;
import org.shieldkv.client.internal.rpc.StandingReply;
import org.shieldkv.client.internal.rpc.StandingRequest;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.keys.KeyPermissions;
import org.shieldkv.internal.keys.ReceivedKey;
import org.shieldkv.internal.remote.RemoteKeys;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;

/** The calls of {@code keys.proto}. */
record ServiceKeys(Replicas replicas) implements RemoteKeys {

  @Override
  public String address() {
    return replicas.addresses();
  }

  @Override
  public List<ReceivedKey> issue(String store, int count, boolean keeps) {
    // A spare's lease must not start later than the service thinks.
    Instant asked = Instant.now();
    IssueReply reply =
        replicas.call(
            KeysGrpc.getIssueMethod(),
            IssueRequest.newBuilder().setStore(store).setCount(count).setKeepsKeys(keeps).build());
    requireWellFormed(reply.getKeysCount() == count);
    return reply.getKeysList().stream()
        .map(key -> toKey(key.getId(), key.getSecret()))
        .map(key -> new ReceivedKey(key, reply.getOnce(), reply.getRevision(), asked))
        .toList();
  }

  @Override
  public ReceivedKey resolve(String store, KeyId id, Optional<byte[]> receipt) {
    ResolveRequest.Item.Builder item =
        ResolveRequest.Item.newBuilder().setId(ByteString.copyFrom(id.toBytes()));
    receipt.map(ByteString::copyFrom).ifPresent(item::setReceipt);
    ResolveReply reply = resolveOne(ResolveRequest.newBuilder().setStore(store).addItems(item));
    return new ReceivedKey(
        toKey(id, reply.getResults(0).getSecret()),
        reply.getOnce(),
        reply.getRevision(),
        Instant.now());
  }

  @Override
  public void check(String store, KeyId id) {
    ResolveRequest.Builder request = ResolveRequest.newBuilder().setStore(store).setCheckOnly(true);
    request.addItemsBuilder().setId(ByteString.copyFrom(id.toBytes()));
    resolveOne(request);
  }

  @Override
  public KeyPermissions permissions(String store, KeyPermissions known) {
    StandingReply reply =
        replicas.callOnce(
            KeysGrpc.getGetStandingMethod(),
            StandingRequest.newBuilder()
                .setStore(store)
                .setKnownRevision(known.revision())
                .build());
    List<Integer> destroyed = reply.getDestroyedVersionsList();
    Stream<Integer> refused =
        Stream.concat(reply.getRetiredVersionsList().stream(), destroyed.stream());
    boolean same = reply.getRevision() == known.revision();
    return new KeyPermissions(
        reply.getRevision(),
        reply.getMayCreate(),
        reply.getMayRead(),
        same
            ? known.revoked()
            : reply.getRevokedFingerprintsList().stream()
                .map(ServiceKeys::hex)
                .collect(toUnmodifiableSet()),
        same ? known.retired() : originsOf(reply, refused),
        same ? known.destroyed() : originsOf(reply, destroyed.stream()));
  }

  @Override
  public void close() {
    replicas.close();
  }

  static DataKey toKey(ByteString id, ByteString secret) {
    requireWellFormed(!id.isEmpty() && id.size() <= KeyId.MAX_BYTES);
    return toKey(KeyId.of(id.toByteArray()), secret);
  }

  static DataKey toKey(KeyId id, ByteString secret) {
    requireWellFormed(secret.size() == DataKey.BYTES);
    byte[] bytes = secret.toByteArray();
    try {
      return new DataKey(id, bytes);
    } finally {
      Arrays.fill(bytes, (byte) 0);
    }
  }

  /** Returns a reply that has one result, which is no refusal. */
  private ResolveReply resolveOne(ResolveRequest.Builder request) {
    ResolveReply reply = replicas.call(KeysGrpc.getResolveMethod(), request.build());
    requireWellFormed(reply.getResultsCount() == 1);
    if (reply.getResults(0).hasRefusal()) {
      throw new ShieldException(Reason.KEY, Printable.of(reply.getResults(0).getRefusal()));
    }
    return reply;
  }

  private static Set<KeyOrigin> originsOf(StandingReply reply, Stream<Integer> versions) {
    return versions
        .map(
            version ->
                KeyOrigin.service(hex(reply.getInstance()), version)
                    .withMasterId(
                        MasterVersions.idOf(
                            reply.getMasterIdsOrDefault(version, ByteString.EMPTY))))
        .collect(toUnmodifiableSet());
  }

  private static String hex(ByteString bytes) {
    return HexFormat.of().formatHex(bytes.toByteArray());
  }

  private static void requireWellFormed(boolean wellFormed) {
    if (!wellFormed) {
      throw new ShieldException(
          Reason.KEY, "The key service gave a malformed reply; check shield.service");
    }
  }
}
