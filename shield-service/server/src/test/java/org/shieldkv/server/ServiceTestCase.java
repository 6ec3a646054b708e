package org.shieldkv.server;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.grpc.Channel;
import io.grpc.Status;
import java.nio.file.Path;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.client.internal.rpc.IssueReply;
import org.shieldkv.client.internal.rpc.IssueRequest;
import org.shieldkv.client.internal.rpc.KeysGrpc;
import org.shieldkv.client.internal.rpc.ResolveRequest;
import org.shieldkv.keys.KeyId;

/** Gives each test a {@link Deployment} that is not started yet, and calls without our client. */
@Timeout(180)
abstract class ServiceTestCase {
  @TempDir Path temp;
  Deployment service;

  @BeforeEach
  final void deploy() {
    service = new Deployment(temp);
  }

  @AfterEach
  final void stop() {
    service.close();
  }

  static IssueReply issue(Channel channel, int count) {
    return KeysGrpc.newBlockingStub(channel)
        .issue(
            IssueRequest.newBuilder()
                .setStore(Deployment.STORE)
                .setCount(count)
                .setKeepsKeys(true)
                .build());
  }

  static ResolveRequest.Builder resolving(KeyId id, byte[] receipt) {
    ResolveRequest.Builder request = ResolveRequest.newBuilder().setStore(Deployment.STORE);
    request
        .addItemsBuilder()
        .setId(ByteString.copyFrom(id.toBytes()))
        .setReceipt(ByteString.copyFrom(receipt));
    return request;
  }

  static AbstractThrowableAssert<?, ? extends Throwable> assertStatus(
      Status.Code code, ThrowingCallable call) {
    return assertThatThrownBy(call).hasMessageStartingWith(code.name());
  }
}
