package org.shieldkv.client.internal;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.grpc.CallOptions;
import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCalls;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.internal.tls.Credentials;
import org.shieldkv.internal.settings.Address;

/**
 * Sends a call to one replica after another until one answers or time is up. Every call must be
 * safe to repeat. Thread-safe.
 */
public final class Replicas implements AutoCloseable {
  private static final Duration FIRST_PAUSE = Duration.ofMillis(20);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

  /** A replica that hangs may use up this part of the timeout. */
  private static final int ATTEMPTS_PER_TIMEOUT = 3;

  /** A change takes a second on replicas. */
  private static final Duration SHORTEST_ATTEMPT = Duration.ofSeconds(2);

  private record Replica(Address address, ManagedChannel channel) {}

  private final List<Replica> replicas = new ArrayList<>();
  private final Credentials credentials;
  private final Duration timeout;
  private final CountDownLatch closed = new CountDownLatch(1);

  /** Hosts start at random ones, which spreads the load, and stay with one that answers. */
  private volatile int preferred;

  private volatile Credentials.Loaded connectedWith;

  /** Connects on first use. */
  public Replicas(ShieldSettings settings) {
    ServiceConfig config = ServiceConfig.of(settings, "This");
    credentials = Credentials.ofClient(settings);
    connectedWith = credentials.current();
    timeout = config.timeout();
    for (Address address : config.replicas()) {
      replicas.add(
          new Replica(
              address,
              channelTo(address, credentials)
                  .maxInboundMessageSize(Limits.MAX_REPLY_BYTES)
                  .build()));
    }
    preferred = ThreadLocalRandom.current().nextInt(replicas.size());
  }

  public static NettyChannelBuilder channelTo(Address address, Credentials credentials) {
    return NettyChannelBuilder.forTarget("dns:///" + address)
        .sslContext(credentials.context())
        .proxyDetector(target -> null)
        .disableRetry()
        .disableServiceConfigLookUp();
  }

  /** The same for the same replicas in any order. */
  String addresses() {
    return String.join(
        ",", replicas.stream().map(replica -> replica.address().toString()).sorted().toList());
  }

  /** Goes round the replicas, with growing pauses, for up to {@code shield.service.timeout}. */
  public <Q, A> A call(MethodDescriptor<Q, A> method, Q request) {
    return call(method, request, true);
  }

  /** Goes round them once. */
  <Q, A> A callOnce(MethodDescriptor<Q, A> method, Q request) {
    return call(method, request, false);
  }

  @Override
  public void close() {
    closed.countDown();
    replicas.forEach(replica -> replica.channel().shutdownNow());
  }

  private <Q, A> A call(MethodDescriptor<Q, A> method, Q request, boolean persists) {
    long deadline = System.nanoTime() + timeout.toNanos();
    ReplicaFailures failures = new ReplicaFailures();
    for (long pause = FIRST_PAUSE.toNanos();
        ;
        pause = Math.min(2 * pause, LONGEST_PAUSE.toNanos())) {
      int first = preferred;
      for (int i = 0; i < replicas.size() && deadline - System.nanoTime() > 0; i++) {
        int index = (first + i) % replicas.size();
        Replica replica = replicas.get(index);
        requireUsable();
        try {
          A answer = attempt(replica, method, request, deadline);
          preferred = index;
          return answer;
        } catch (StatusRuntimeException e) {
          requireUsable();
          failures.add(replica.address(), e.getStatus());
          preferred = (index + 1) % replicas.size();
          prepareForNextAttempt(replica.channel(), e.getStatus());
        }
      }
      long left = deadline - System.nanoTime();
      if (!persists || left <= pause || failures.areLasting()) {
        throw failures.toException();
      }
      await(ThreadLocalRandom.current().nextLong(pause / 2, pause));
    }
  }

  private <Q, A> A attempt(
      Replica replica, MethodDescriptor<Q, A> method, Q request, long deadline) {
    long share = timeout.toNanos() / Math.min(replicas.size(), ATTEMPTS_PER_TIMEOUT);
    long nanos =
        Math.min(Math.max(share, SHORTEST_ATTEMPT.toNanos()), deadline - System.nanoTime());
    return send(replica.channel(), method, request, nanos);
  }

  /** Makes one call. A failure is a {@link StatusRuntimeException}. */
  public static <Q, A> A send(
      ManagedChannel channel, MethodDescriptor<Q, A> method, Q request, long timeoutNanos) {
    // The application may itself be serving a gRPC call, whose deadline is not this one's.
    Context outer = Context.ROOT.attach();
    try {
      return ClientCalls.blockingUnaryCall(
          channel,
          method,
          CallOptions.DEFAULT.withDeadlineAfter(timeoutNanos, NANOSECONDS),
          request);
    } finally {
      Context.ROOT.detach(outer);
    }
  }

  /**
   * A new connection shows a renewed certificate, gets past a peer that vanished, and is tried at
   * once, where gRPC would wait for up to two minutes.
   */
  private static void prepareForNextAttempt(ManagedChannel channel, Status failure) {
    boolean answered =
        failure.getCode() == Status.Code.RESOURCE_EXHAUSTED
            || (failure.getCode() == Status.Code.UNAVAILABLE && failure.getCause() == null);
    if (!answered) {
      channel.enterIdle();
    }
  }

  private void requireUsable() {
    if (closed.getCount() == 0) {
      throw new ShieldException(
          Reason.CLOSED, "The key service's client was used after it was closed");
    }
    if (Thread.currentThread().isInterrupted()) {
      throw new ShieldException(Reason.UNAVAILABLE, "The wait for the key service was interrupted");
    }
    Credentials.Loaded current = credentials.current();
    if (!current.equals(connectedWith)) {
      // A server that the new files no longer trust must not stay connected.
      connectedWith = current;
      replicas.forEach(replica -> replica.channel().enterIdle());
    }
    current.requireCurrent(Reason.KEY);
  }

  private void await(long nanos) {
    try {
      closed.await(nanos, NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
