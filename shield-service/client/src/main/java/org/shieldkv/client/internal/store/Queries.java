package org.shieldkv.client.internal.store;

import com.google.protobuf.ByteString;
import org.shieldkv.client.internal.rpc.ProveRequest;
import org.shieldkv.internal.proofs.ProofFormat;
import org.shieldkv.proofs.Query;

/** A {@link Query} on the wire. */
public final class Queries {
  private Queries() {}

  public static ProveRequest toRequest(long sequence, Query query) {
    ProveRequest.Builder request =
        ProveRequest.newBuilder()
            .setSequence(sequence)
            .setFrom(ByteString.copyFrom(query.from()))
            .setLimit(query.limit());
    query.to().map(ByteString::copyFrom).ifPresent(request::setTo);
    query.time().map(ProofFormat::nanosOf).ifPresent(request::setTimeNanos);
    return request.build();
  }

  public static Query of(ProveRequest request) {
    Query query =
        Query.range(
                request.getFrom().toByteArray(),
                request.hasTo() ? request.getTo().toByteArray() : null)
            .limit(request.getLimit());
    return request.hasTimeNanos() ? query.at(ProofFormat.instantOf(request.getTimeNanos())) : query;
  }
}
