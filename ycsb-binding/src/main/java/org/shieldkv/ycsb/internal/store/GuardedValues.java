package org.shieldkv.ycsb.internal.store;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.shieldkv.client.internal.rpc.GetReply;
import org.shieldkv.client.internal.rpc.GetRequest;
import org.shieldkv.client.internal.rpc.Mutation;
import org.shieldkv.client.internal.rpc.Row;
import org.shieldkv.client.internal.rpc.WriteRequest;
import org.shieldkv.client.internal.store.ScanIterator;
import org.shieldkv.client.internal.store.StoreCalls;

/** A guarded store, as one user. An update is a get and a compare-and-set. */
public record GuardedValues(StoreCalls calls, Function<byte[], String> labelOf, boolean synced)
    implements Values {
  @Override
  public byte @Nullable [] get(byte[] key) {
    GetReply reply = fetch(key);
    return reply.hasRow() ? reply.getRow().getValue().toByteArray() : null;
  }

  @Override
  public List<byte[]> scan(byte[] from, byte[] to, int count) {
    List<byte[]> values = new ArrayList<>();
    new ScanIterator(calls, wrap(from), wrap(to), count)
        .forEachRemaining(row -> values.add(row.getValue().toByteArray()));
    return values;
  }

  @Override
  public void put(byte[] key, byte[] value) {
    calls.write(putting(key, value, labelOf.apply(key)).build());
  }

  @Override
  public void delete(byte[] key) {
    calls.write(
        WriteRequest.newBuilder()
            .setUnsynced(!synced)
            .addMutations(Mutation.newBuilder().setDelete(wrap(key)))
            .build());
  }

  @Override
  public boolean update(byte[] key, UnaryOperator<byte[]> change) {
    for (GetReply reply = fetch(key); reply.hasRow(); reply = fetch(key)) {
      Row row = reply.getRow();
      WriteRequest.Builder request =
          putting(key, change.apply(row.getValue().toByteArray()), row.getLabel());
      request.addExpectationsBuilder().setKey(wrap(key)).setValue(row.getValue());
      if (calls.write(request.build()).getApplied()) {
        return true;
      }
    }
    return false;
  }

  private GetReply fetch(byte[] key) {
    return calls.get(GetRequest.newBuilder().setKey(wrap(key)).build());
  }

  private WriteRequest.Builder putting(byte[] key, byte[] value, String label) {
    Row.Builder row = Row.newBuilder().setKey(wrap(key)).setValue(wrap(value)).setLabel(label);
    return WriteRequest.newBuilder()
        .setUnsynced(!synced)
        .addMutations(Mutation.newBuilder().setPut(row));
  }

  /** {@link RecordStore} makes its arrays anew for each call. */
  private static ByteString wrap(byte[] bytes) {
    return UnsafeByteOperations.unsafeWrap(bytes);
  }
}
