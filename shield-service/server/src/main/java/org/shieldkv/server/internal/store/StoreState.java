package org.shieldkv.server.internal.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.internal.rpc.Stamp;
import org.shieldkv.internal.crypto.Aead;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.ranger.internal.enforcement.PolicyStorage;
import org.shieldkv.rocksdb.internal.Edit;
import org.shieldkv.server.internal.role.PolicyStateCodec;
import org.shieldkv.server.internal.store.backend.Backend;
import org.shieldkv.server.internal.stored.PolicyStanding;
import org.shieldkv.server.internal.stored.StoreHead;

/**
 * The store's identity and version, and the policies in force. It lives beside the records, so the
 * same keys seal it and the same anchor keeps it fresh. Thread-safe.
 */
final class StoreState implements PolicyStorage {
  private static final int FORMAT = 1;
  private static final int INSTANCE_BYTES = 16;
  private static final byte[] HEAD = "head".getBytes(US_ASCII);
  private static final byte[] BUNDLE = "policies".getBytes(US_ASCII);
  private static final byte[] STANDING = "standing".getBytes(US_ASCII);
  private static final byte[] PULSE = "pulse".getBytes(US_ASCII);

  private final Backend backend;
  private StoreHead head;
  private volatile Stamp stamp;

  StoreState(Backend backend, String store) {
    this.backend = backend;
    byte[] stored = backend.get(Backend.Space.STATE, HEAD);
    head = stored == null ? create(backend) : parse(StoreHead.parser(), stored);
    if (head.getFormat() != FORMAT) {
      throw new ShieldException(
          Reason.UNSUPPORTED, "The store is of format " + head.getFormat() + "; upgrade SHIELD");
    }
    stamp =
        Stamp.newBuilder()
            .setStore(store)
            .setInstance(head.getInstance())
            .setVersion(head.getVersion())
            .setLabelVersion(head.getLabelVersion())
            .build();
  }

  Stamp stamp() {
    return stamp;
  }

  synchronized byte[] cursorKey() {
    return head.getCursorKey().toByteArray();
  }

  synchronized void commitLabels(List<Edit> edits) {
    commit(edits, head.getLabelVersion() + 1);
  }

  /** Makes {@code edits} durable under the next version. */
  private void commit(List<Edit> edits, long labelVersion) {
    StoreHead next =
        head.toBuilder().setVersion(head.getVersion() + 1).setLabelVersion(labelVersion).build();
    List<Edit> all = new ArrayList<>(edits);
    all.add(new Edit(HEAD, next.toByteArray()));
    backend.write(Backend.Space.STATE, all, true);
    head = next;
    stamp = stamp.toBuilder().setVersion(next.getVersion()).setLabelVersion(labelVersion).build();
  }

  /** A synced write that changes nothing. */
  void pulse() {
    backend.write(Backend.Space.STATE, List.of(new Edit(PULSE, new byte[0])), true);
  }

  @Override
  public Optional<Confirmation> confirmation() {
    return Optional.ofNullable(backend.get(Backend.Space.STATE, STANDING))
        .map(bytes -> PolicyStateCodec.of(parse(PolicyStanding.parser(), bytes)));
  }

  @Override
  public byte[] bundle() {
    return Objects.requireNonNull(backend.get(Backend.Space.STATE, BUNDLE));
  }

  @Override
  public synchronized void keep(Confirmation confirmation, byte[] bundle) {
    commit(List.of(editOf(confirmation), new Edit(BUNDLE, bundle)), head.getLabelVersion());
  }

  @Override
  public void keep(Confirmation confirmation) {
    backend.write(Backend.Space.STATE, List.of(editOf(confirmation)), true);
  }

  private static Edit editOf(Confirmation confirmation) {
    return new Edit(STANDING, PolicyStateCodec.toStored(confirmation).toByteArray());
  }

  static <T> T parse(com.google.protobuf.Parser<T> parser, byte[] bytes) {
    try {
      return parser.parseFrom(bytes);
    } catch (InvalidProtocolBufferException e) {
      throw new ShieldException(Reason.DAMAGED, "The store's state is malformed", e);
    }
  }

  private static StoreHead create(Backend backend) {
    backend.scan(
        Backend.Space.RECORDS,
        new byte[0],
        new byte[0],
        (key, value) -> {
          throw new ShieldException(
              Reason.CONFLICT,
              "The database in shield.server.dir is not a guarded store; name another folder");
        });
    StoreHead head =
        StoreHead.newBuilder()
            .setFormat(FORMAT)
            .setInstance(ByteString.copyFrom(Entropy.bytes(INSTANCE_BYTES)))
            .setCursorKey(ByteString.copyFrom(Entropy.bytes(Aead.KEY_BYTES)))
            .build();
    backend.write(Backend.Space.STATE, List.of(new Edit(HEAD, head.toByteArray())), true);
    return head;
  }
}
