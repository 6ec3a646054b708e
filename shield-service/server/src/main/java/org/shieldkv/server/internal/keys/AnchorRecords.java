package org.shieldkv.server.internal.keys;

import static org.shieldkv.client.internal.Limits.require;

import com.google.protobuf.ByteString;
import io.grpc.ServerServiceDefinition;
import java.util.Optional;
import java.util.stream.Stream;
import org.shieldkv.client.Right;
import org.shieldkv.client.internal.rpc.AnchorRecord;
import org.shieldkv.client.internal.rpc.AnchorSlot;
import org.shieldkv.client.internal.rpc.AnchorsGrpc;
import org.shieldkv.client.internal.rpc.AuditAnchorReply;
import org.shieldkv.client.internal.rpc.AuditAnchorRequest;
import org.shieldkv.client.internal.rpc.ReplaceAnchorReply;
import org.shieldkv.client.internal.rpc.ReplaceAnchorRequest;
import org.shieldkv.internal.anchor.Anchor;
import org.shieldkv.internal.anchor.AuditEvent;
import org.shieldkv.internal.anchor.Slot;
import org.shieldkv.internal.settings.CanonicalNames;
import org.shieldkv.server.internal.audit.AuditLine;
import org.shieldkv.server.internal.audit.AuditLog;

/**
 * The service {@code Anchors} of {@code anchors.proto}. Whoever may write a store's databases may
 * move their records. Those updates come with each synced write, so only refusals are audited.
 */
record AnchorRecords(KeyCalls keys, Anchor anchor, AnchorQuota quota, AuditLog audit) {
  ServerServiceDefinition behind(KeyRoutes routes) {
    return ServerServiceDefinition.builder(AnchorsGrpc.SERVICE_NAME)
        .addMethod(routes.route(AnchorsGrpc.getReadMethod(), "anchor-read", this::read))
        .addMethod(routes.route(AnchorsGrpc.getReplaceMethod(), "anchor-replace", this::replace))
        .addMethod(routes.route(AnchorsGrpc.getAuditMethod(), "anchor-audit", this::audit))
        .build();
  }

  private AnchorRecord read(KeyRequest call, AnchorSlot request) {
    byte[] record = anchor.read(admit(call, request, false));
    return AnchorRecord.newBuilder().setRecord(ByteString.copyFrom(record)).build();
  }

  private ReplaceAnchorReply replace(KeyRequest call, ReplaceAnchorRequest request) {
    Slot slot = admit(call, request.getSlot(), true);
    require(
        Math.max(request.getExpected().size(), request.getNext().size()) <= Anchor.MAX_RECORD_BYTES,
        "An anchor record has at most " + Anchor.MAX_RECORD_BYTES + " bytes");
    boolean replaced =
        quota.replace(
            call.host(),
            slot,
            request.getExpected().toByteArray(),
            request.getNext().toByteArray());
    return ReplaceAnchorReply.newBuilder().setReplaced(replaced).build();
  }

  private AuditAnchorReply audit(KeyRequest call, AuditAnchorRequest request) {
    Slot slot = admit(call, request.getSlot(), true);
    Optional<AuditEvent.Action> action =
        Stream.of(AuditEvent.Action.values())
            .filter(known -> known.name().equals(request.getAction().name()))
            .findFirst();
    require(
        action.isPresent()
            && Stream.of(request.getUser(), request.getReason(), request.getFinding())
                .allMatch(text -> text.length() <= AuditEvent.MAX_CHARS),
        "An event has a known action, and texts of at most "
            + AuditEvent.MAX_CHARS
            + " characters");
    audit.recordDurably(
        call.subject()
            .ended(AuditLine.Outcome.ALLOWED)
            .with("action", action.orElseThrow().toString())
            .with("user", request.getUser())
            .with("reason", request.getReason())
            .with("finding", request.getFinding()));
    if (action.orElseThrow() == AuditEvent.Action.ACCEPT) {
      anchor.repair(slot);
    }
    return AuditAnchorReply.getDefaultInstance();
  }

  private Slot admit(KeyRequest call, AnchorSlot slot, boolean writes) {
    String store = keys.authorise(call, slot.getStore(), Right.READ);
    if (writes) {
      keys.authorise(call, store, Right.CREATE);
    }
    require(
        slot.getName().length() <= 1024
            && CanonicalNames.anchor(slot.getName()).equals(slot.getName()),
        "An anchor name has 1 to 128 bytes, in NFC, without surrounding spaces");
    call.subject().with("name", slot.getName());
    return new Slot(store, slot.getName());
  }
}
