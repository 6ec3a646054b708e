package org.shieldkv.server.internal.keys;

import static org.shieldkv.client.internal.Limits.require;

import com.google.protobuf.ByteString;
import io.grpc.ServerServiceDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.Right;
import org.shieldkv.client.internal.Limits;
import org.shieldkv.client.internal.rpc.Description;
import org.shieldkv.client.internal.rpc.IssueReply;
import org.shieldkv.client.internal.rpc.IssueRequest;
import org.shieldkv.client.internal.rpc.Key;
import org.shieldkv.client.internal.rpc.KeysGrpc;
import org.shieldkv.client.internal.rpc.ResolveReply;
import org.shieldkv.client.internal.rpc.ResolveRequest;
import org.shieldkv.client.internal.rpc.StandingReply;
import org.shieldkv.client.internal.rpc.StandingRequest;
import org.shieldkv.internal.keys.KeyBytes;
import org.shieldkv.internal.settings.CanonicalNames;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;
import org.shieldkv.server.internal.keys.state.StateSnapshot;
import org.shieldkv.server.internal.stored.State;

/** The service of {@code keys.proto}. */
record KeyCalls(KeyPolicy policy, OneTimeLedger ledger) {

  ServerServiceDefinition behind(KeyRoutes routes) {
    return ServerServiceDefinition.builder(KeysGrpc.SERVICE_NAME)
        .addMethod(routes.route(KeysGrpc.getIssueMethod(), "issue", this::issue))
        .addMethod(routes.route(KeysGrpc.getResolveMethod(), "resolve", this::resolve))
        .addMethod(routes.route(KeysGrpc.getGetStandingMethod(), "standing", this::standing))
        .build();
  }

  private IssueReply issue(KeyRequest call, IssueRequest request) {
    String store = authorise(call, request.getStore(), Right.CREATE);
    requireBatch(request.getCount());
    StateSnapshot state = call.state();
    requireCache(state, store, request.getKeepsKeys());
    byte[] note = OneTimeLedger.note(state, call.host(), store);
    IssueReply.Builder reply =
        IssueReply.newBuilder()
            .setOnce(state.isOneTime(store))
            .setRevision(state.state().getRevision());
    List<String> fingerprints = new ArrayList<>();
    while (fingerprints.size() < request.getCount()) {
      try (DataKey key = state.issue(store, note)) {
        reply.addKeys(
            Key.newBuilder()
                .setId(ByteString.copyFrom(key.id().toBytes()))
                .setSecret(secretOf(key)));
        fingerprints.add(key.id().fingerprint());
      }
    }
    call.gave(fingerprints);
    return reply.build();
  }

  private ResolveReply resolve(KeyRequest call, ResolveRequest request) {
    String store = authorise(call, request.getStore(), Right.READ);
    requireBatch(request.getItemsCount());
    StateSnapshot state = call.state();
    for (ResolveRequest.Item item : request.getItemsList()) {
      int receipt = item.getReceipt().size();
      requireKeyId(item.getId());
      require(receipt == 0 || receipt == Limits.RECEIPT_BYTES, "A receipt has 32 bytes");
      requireCache(state, store, receipt > 0 || request.getCheckOnly());
    }
    ResolveReply.Builder reply =
        ResolveReply.newBuilder()
            .setOnce(state.isOneTime(store))
            .setRevision(state.state().getRevision());
    List<String> given = new ArrayList<>();
    for (ResolveRequest.Item item : request.getItemsList()) {
      KeyId id = KeyId.of(item.getId().toByteArray());
      try {
        ByteString secret = ByteString.EMPTY;
        if (request.getCheckOnly()) {
          state.resolve(store, id, new byte[OneTimeLedger.NOTE_BYTES]).close();
        } else {
          secret = resolve(call, store, id, item.getReceipt());
          given.add(id.fingerprint());
        }
        reply.addResultsBuilder().setSecret(secret);
      } catch (ShieldException e) {
        if (e.reason() != Reason.KEY) {
          throw e;
        }
        reply.addResultsBuilder().setRefusal(String.valueOf(e.getMessage()));
        call.refused(id.fingerprint(), String.valueOf(e.getMessage()));
      }
    }
    call.gave(given);
    return reply.build();
  }

  private ByteString resolve(KeyRequest call, String store, KeyId id, ByteString receipt) {
    StateSnapshot state = call.state();
    byte[] note = new byte[OneTimeLedger.NOTE_BYTES];
    try (DataKey key = state.resolve(store, id, note)) {
      if (state.isOneTime(store)
          && !ledger.claim(state, call.host(), store, id, note, receipt.toByteArray())) {
        throw new ShieldException(
            Reason.KEY,
            ("Key %s is of a one-time store, and host %s has had it. If that host lost its key cache, an"
                    + " administrator can run 'shield service regrant'; if not, its certificate may be stolen")
                .formatted(id, Printable.of(call.host())));
      }
      return secretOf(key);
    }
  }

  /** It gives no key, so a host without rights is told so, and not refused. */
  private StandingReply standing(KeyRequest call, StandingRequest request) {
    String store = storeOf(call, request.getStore());
    boolean active = !call.state().isRevoked(call.host());
    StandingReply.Builder reply =
        StandingReply.newBuilder()
            .setMayCreate(active && policy.allows(call.host(), store, Right.CREATE))
            .setMayRead(active && policy.allows(call.host(), store, Right.READ));
    if (reply.getMayCreate() || reply.getMayRead()) {
      State state = call.state().state();
      reply.setRevision(state.getRevision());
      if (state.getRevision() != request.getKnownRevision()) {
        reply.setInstance(state.getInstance());
        call.state().versions().forEach(version -> addIfRefused(reply, version));
        reply.addAllRevokedFingerprints(state.getRevokedFingerprintsList());
      }
    }
    return reply.build();
  }

  private static void addIfRefused(StandingReply.Builder reply, Description.Version version) {
    if (version.getDestroyed()) {
      reply.addDestroyedVersions(version.getNumber());
    } else if (version.getRetiredEpochSecond() != 0) {
      reply.addRetiredVersions(version.getNumber());
    } else {
      return;
    }
    reply.putMasterIds(version.getNumber(), version.getId());
  }

  String authorise(KeyRequest call, String name, Right right) {
    String store = storeOf(call, name);
    call.requireNotRevoked();
    if (!policy.allows(call.host(), store, right)) {
      throw call.denial(
          "may not %s keys of store \"%s\"; %s"
              .formatted(
                  right.name().toLowerCase(Locale.ROOT), Printable.of(store), policy.remedy()));
    }
    return store;
  }

  private static String storeOf(KeyRequest call, String name) {
    require(
        name.length() <= 1024 && CanonicalNames.store(name).equals(name),
        "A store's name has 1 to 128 bytes, in NFC, without surrounding spaces");
    call.subject().with("store", name);
    return name;
  }

  private static void requireCache(StateSnapshot state, String store, boolean keepsKeys) {
    if (state.isOneTime(store) && !keepsKeys) {
      throw new ShieldException(
          Reason.CONFLICT,
          ("Store \"%s\" gives each key only once, so this host needs a key cache with room; set"
                  + " shield.cache.dir, raise shield.cache.keys, or run 'shield cache prune'")
              .formatted(Printable.of(store)));
    }
  }

  private static void requireBatch(int size) {
    require(
        size >= 1 && size <= Limits.MAX_BATCH,
        "A request is for 1 to " + Limits.MAX_BATCH + " keys");
  }

  static void requireKeyId(ByteString id) {
    require(!id.isEmpty() && id.size() <= KeyId.MAX_BYTES, "A key id has 1 to 512 bytes");
  }

  static ByteString secretOf(DataKey key) {
    return KeyBytes.use(key, ByteString::copyFrom);
  }
}
