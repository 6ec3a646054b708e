package org.shieldkv.server.internal.calls;

import com.google.protobuf.MessageLite;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.shieldkv.server.internal.traffic.ClientConnection;
import org.shieldkv.server.internal.traffic.TrafficControl;

/**
 * Takes one call through the {@link TrafficControl}: it waits for its turn, runs, and is counted
 * until the client has its reply. gRPC calls it on the connection's thread.
 */
final class QueuedCall<A extends MessageLite> extends ServerCall.Listener<byte[]> {
  /** A request is parsed, and a value in it is then copied and sealed. */
  private static final int COPIES_OF_REQUEST = 3;

  private final ServerCall<byte[], A> call;
  private final TrafficControl traffic;
  private final ClientConnection connection;
  private final long workBytes;
  private final Function<byte[], A> handler;

  // Guarded by this.
  private ClientConnection.@Nullable Job job;
  private long replyBytes;

  /** {@code handler} refuses with a {@link StatusRuntimeException}, and throws nothing else. */
  QueuedCall(
      ServerCall<byte[], A> call,
      TrafficControl traffic,
      long workBytes,
      Function<byte[], A> handler) {
    this.call = call;
    this.traffic = traffic;
    this.connection = Objects.requireNonNull(call.getAttributes().get(ClientConnection.KEY));
    this.workBytes = workBytes;
    this.handler = handler;
    call.request(1);
  }

  @Override
  public synchronized void onMessage(byte[] message) {
    job =
        new ClientConnection.Job(
            workBytes + (long) COPIES_OF_REQUEST * message.length,
            Context.current().wrap(() -> run(message)));
    traffic.submit(connection, job);
  }

  @Override
  public synchronized void onHalfClose() {
    if (job == null) {
      call.close(
          Status.INVALID_ARGUMENT.withDescription("The call has no request"), new Metadata());
    }
  }

  @Override
  public void onCancel() {
    onComplete();
  }

  @Override
  public synchronized void onComplete() {
    if (job != null) {
      traffic.endCall(connection, job, replyBytes);
      job = null;
    }
  }

  private void run(byte[] message) {
    try {
      A reply = handler.apply(message);
      if (hold(reply.getSerializedSize())) {
        call.sendHeaders(new Metadata());
        call.sendMessage(reply);
        call.close(Status.OK, new Metadata());
      }
    } catch (StatusRuntimeException e) {
      call.close(e.getStatus(), new Metadata());
    }
  }

  /** False if the call has been cancelled. */
  private synchronized boolean hold(int bytes) {
    if (job != null) {
      replyBytes = bytes;
      traffic.holdReply(connection, job, bytes);
    }
    return job != null;
  }
}
