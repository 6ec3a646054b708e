package org.shieldkv.server.internal.keys;

import com.google.protobuf.Message;
import io.grpc.MethodDescriptor;
import io.grpc.ServerMethodDefinition;
import java.util.function.BiFunction;
import org.shieldkv.server.internal.calls.Gate;
import org.shieldkv.server.internal.keys.state.CurrentState;
import org.shieldkv.server.internal.monitoring.ServerMetrics;

/** Routes through the gate to handlers that take a {@link KeyRequest}. */
record KeyRoutes(Gate gate, CurrentState state, ServerMetrics metrics) {
  <Q extends Message, A extends Message> ServerMethodDefinition<byte[], A> route(
      MethodDescriptor<Q, A> method, String action, BiFunction<KeyRequest, Q, A> handler) {
    return gate.route(
        method,
        action,
        (call, message) -> {
          KeyRequest request = new KeyRequest(call, state::current);
          A answer = handler.apply(request, message);
          call.onceAudited(() -> request.count(action, metrics));
          return answer;
        });
  }
}
