package org.shieldkv.client;

import com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;
import org.shieldkv.client.internal.rpc.Expectation;
import org.shieldkv.client.internal.rpc.Mutation;
import org.shieldkv.client.internal.rpc.Row;
import org.shieldkv.client.internal.rpc.WriteRequest;
import org.shieldkv.internal.settings.CanonicalNames;

/**
 * Changes that {@link GuardedStore#write} makes in order and as one, or not at all. It copies what
 * it is given, and is for one thread.
 */
public final class Batch {
  private final WriteRequest.Builder request = WriteRequest.newBuilder();

  public Batch() {}

  /** Needs write on {@code label}, and on the label of any record that it replaces. */
  public Batch put(byte[] key, byte[] value, String label) {
    Row row =
        Row.newBuilder()
            .setKey(ByteString.copyFrom(key))
            .setValue(ByteString.copyFrom(value))
            .setLabel(CanonicalNames.label(label))
            .build();
    request.addMutations(Mutation.newBuilder().setPut(row));
    return this;
  }

  /** Needs delete on the record's label. A missing record is no error. */
  public Batch delete(byte[] key) {
    request.addMutations(Mutation.newBuilder().setDelete(ByteString.copyFrom(key)));
    return this;
  }

  /**
   * Makes the batch depend on what {@code key} has before it. Needs read on the record's label.
   *
   * @param value null for no record
   */
  public Batch expect(byte[] key, byte @Nullable [] value) {
    Expectation.Builder expectation = Expectation.newBuilder().setKey(ByteString.copyFrom(key));
    request.addExpectations(
        value == null ? expectation : expectation.setValue(ByteString.copyFrom(value)));
    return this;
  }

  /**
   * Does not wait for the disk or the anchor. A power cut, or whoever controls the storage, can
   * then drop the batch, until the server next syncs.
   */
  public Batch unsynced() {
    request.setUnsynced(true);
    return this;
  }

  WriteRequest toRequest() {
    return request.build();
  }
}
