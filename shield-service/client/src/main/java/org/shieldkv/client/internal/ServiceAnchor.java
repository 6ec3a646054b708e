package org.shieldkv.client.internal;

import com.google.protobuf.ByteString;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.internal.rpc.AnchorSlot;
import org.shieldkv.client.internal.rpc.AnchorsGrpc;
import org.shieldkv.client.internal.rpc.AuditAnchorRequest;
import org.shieldkv.client.internal.rpc.ReplaceAnchorRequest;
import org.shieldkv.internal.anchor.Anchor;
import org.shieldkv.internal.anchor.AuditEvent;
import org.shieldkv.internal.anchor.Slot;

/** The calls of {@code anchors.proto}. */
public record ServiceAnchor(Replicas replicas) implements Anchor {
  /** What makes {@code shield.anchor=service} work once this jar is on the class path. */
  public static final class Connector implements Anchor.Provider {
    @Override
    public Anchor connect(ShieldSettings settings) {
      return new ServiceAnchor(new Replicas(settings));
    }
  }

  @Override
  public byte[] read(Slot slot) {
    return replicas.call(AnchorsGrpc.getReadMethod(), toMessage(slot)).getRecord().toByteArray();
  }

  @Override
  public boolean replace(Slot slot, byte[] expected, byte[] next) {
    ReplaceAnchorRequest request =
        ReplaceAnchorRequest.newBuilder()
            .setSlot(toMessage(slot))
            .setExpected(ByteString.copyFrom(expected))
            .setNext(ByteString.copyFrom(next))
            .build();
    return replicas.call(AnchorsGrpc.getReplaceMethod(), request).getReplaced();
  }

  @Override
  public void audit(Slot slot, AuditEvent event) {
    replicas.call(
        AnchorsGrpc.getAuditMethod(),
        AuditAnchorRequest.newBuilder()
            .setSlot(toMessage(slot))
            .setAction(AuditAnchorRequest.Action.valueOf(event.action().name()))
            .setUser(event.user())
            .setReason(event.reason())
            .setFinding(event.finding())
            .build());
  }

  @Override
  public void close() {
    replicas.close();
  }

  private static AnchorSlot toMessage(Slot slot) {
    return AnchorSlot.newBuilder().setStore(slot.store()).setName(slot.name()).build();
  }
}
