package org.shieldkv.server;

import static io.grpc.Status.Code.INVALID_ARGUMENT;
import static io.grpc.Status.Code.RESOURCE_EXHAUSTED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.shieldkv.server.Deployment.STORE;
import static org.shieldkv.server.Deployment.assertResolves;

import com.google.protobuf.ByteString;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.shieldkv.client.internal.Limits;
import org.shieldkv.client.internal.rpc.AdminGrpc;
import org.shieldkv.client.internal.rpc.IssueRequest;
import org.shieldkv.client.internal.rpc.KeysGrpc;
import org.shieldkv.client.internal.rpc.ResolveRequest;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.KeySource;

/** Requests past the limits are refused, and the server goes on. */
class BadRequestsTest extends ServiceTestCase {
  private static final MethodDescriptor.Marshaller<InputStream> AS_IT_IS =
      new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(InputStream value) {
          return value;
        }

        @Override
        public InputStream parse(InputStream stream) {
          return InputStream.nullInputStream();
        }
      };

  @Test
  void eachLimitIsNamed() {
    ManagedChannel a = service.startNew().connect("a");
    KeysGrpc.KeysBlockingStub keys = KeysGrpc.newBlockingStub(a);
    KeyId id = KeyId.of(issue(a, 1).getKeys(0).getId().toByteArray());

    for (int count : List.of(0, 257, -1)) {
      assertStatus(INVALID_ARGUMENT, () -> issue(a, count)).hasMessageContaining("1 to 256");
    }
    for (String store :
        List.of("", " orders", "a\nb", "x".repeat(129), "x".repeat(200_000), "Cafe\u0301")) {
      assertStatus(
              INVALID_ARGUMENT,
              () -> keys.resolve(resolving(id, new byte[0]).setStore(store).build()))
          .hasMessageContaining("store's name");
    }
    for (int length : List.of(0, 513)) {
      ResolveRequest.Builder request = resolving(id, new byte[0]);
      request.addItemsBuilder().setId(ByteString.copyFrom(new byte[length]));
      assertStatus(INVALID_ARGUMENT, () -> keys.resolve(request.build()))
          .hasMessageContaining("1 to 512");
    }
    assertStatus(INVALID_ARGUMENT, () -> keys.resolve(resolving(id, new byte[31]).build()));
    assertStatus(
        RESOURCE_EXHAUSTED,
        () -> keys.resolve(resolving(id, new byte[Limits.MAX_REQUEST_BYTES]).build()));
    assertThat(issue(a, 1).getKeysCount()).isOne();
  }

  @Test
  void randomBytesAndEndlessNestingAreRefusedByEveryMethod() throws Exception {
    service.startNew();
    Random random = new Random(5);
    byte[] nested = new byte[100_000];
    Arrays.fill(nested, (byte) 0x7b);
    Map<MethodDescriptor<?, ?>, String> callers =
        Map.of(
            KeysGrpc.getIssueMethod(),
            "a",
            KeysGrpc.getResolveMethod(),
            "b",
            KeysGrpc.getGetStandingMethod(),
            "c",
            AdminGrpc.getApplyMethod(),
            "admin");

    callers.forEach(
        (method, caller) -> {
          ManagedChannel channel = service.connect(caller);
          for (int i = 0; i < 50; i++) {
            byte[] bytes = i == 0 ? nested : new byte[20 + random.nextInt(200)];
            if (i > 0) {
              random.nextBytes(bytes);
            }
            assertStatus(
                INVALID_ARGUMENT,
                () ->
                    ClientCalls.blockingUnaryCall(
                        channel,
                        method.toBuilder(AS_IT_IS, AS_IT_IS).build(),
                        CallOptions.DEFAULT,
                        new ByteArrayInputStream(bytes)));
          }
        });

    assertThat(service.admin("deputy").status().generation()).isEqualTo(3);
  }

  @Test
  void junkAndSilenceOnTheSocketHinderNobody() throws Exception {
    service.startNew();
    try (Socket junk = new Socket(InetAddress.getLoopbackAddress(), service.server.port());
        Socket silent = new Socket(InetAddress.getLoopbackAddress(), service.server.port())) {
      junk.getOutputStream().write("GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8));

      assertThat(junk.getInputStream().readAllBytes()).hasSizeLessThan(100);
      assertResolves(service.host("b"), service.host("a").issue(STORE));
      assertThat(silent.isConnected()).isTrue();
    }
  }

  @Test
  void aFloodIsTurnedAwayWithoutFloodingTheAuditLogWhileOthersAreServed() throws Exception {
    service.serverSettings.set("shield.server.rate", "20");
    service.startNew();
    KeysGrpc.KeysFutureStub flooder = KeysGrpc.newFutureStub(service.connect("a"));
    IssueRequest request = IssueRequest.newBuilder().setStore(STORE).setCount(10).build();
    long start = System.nanoTime();

    var flood = IntStream.range(0, 2000).mapToObj(i -> flooder.issue(request)).toList();
    service.host("b").issue(STORE);
    List<Status.Code> codes =
        flood.stream()
            .map(reply -> catchThrowable(reply::get))
            .map(e -> e == null ? Status.Code.OK : Status.fromThrowable(e).getCode())
            .toList();

    long seconds = 2 + Duration.ofNanos(System.nanoTime() - start).toSeconds();
    assertThat(codes).containsOnly(Status.Code.OK, RESOURCE_EXHAUSTED);
    assertThat((long) Collections.frequency(codes, Status.Code.OK))
        .isLessThanOrEqualTo(20 * seconds);
    assertThat((long) service.audit().size()).isLessThan(50 * seconds);
  }

  @Test
  void ourClientWaitsOutItsRate() {
    service.serverSettings.set("shield.server.rate", "20");
    KeySource a = service.startNew().host("a");

    assertThat(IntStream.range(0, 40).mapToObj(i -> a.issue(STORE).id())).doesNotHaveDuplicates();
  }
}
