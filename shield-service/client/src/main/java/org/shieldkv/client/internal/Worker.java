package org.shieldkv.client.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.protobuf.ByteString;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Grpc;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.internal.rpc.CompactRequest;
import org.shieldkv.client.internal.rpc.CompactionGrpc;
import org.shieldkv.client.internal.rpc.GreetReply;
import org.shieldkv.client.internal.rpc.GreetRequest;
import org.shieldkv.client.internal.rpc.JobTicket;
import org.shieldkv.client.internal.tls.Credentials;
import org.shieldkv.internal.pki.Certificates;
import org.shieldkv.internal.settings.Address;
import org.shieldkv.internal.text.Printable;

/** The connection to one compaction worker. Thread-safe. */
final class Worker {
  private static final Duration BACK_OFF = Duration.ofSeconds(10);

  private final Address address;
  private final ManagedChannel channel;
  private final AtomicInteger jobs = new AtomicInteger();
  private volatile long backsOffUntilNanos = System.nanoTime();

  Worker(Address address, Credentials credentials) {
    this.address = address;
    this.channel =
        Replicas.channelTo(address, credentials)
            .maxInboundMessageSize(Limits.MAX_JOB_MESSAGE_BYTES)
            .keepAliveTime(Limits.PING_SECONDS, SECONDS)
            .keepAliveTimeout(Limits.PING_SECONDS, SECONDS)
            .build();
  }

  /** The name in its certificate, or nothing if it has no room for a job. */
  Optional<String> greet(Duration timeout) {
    ClientCall<GreetRequest, GreetReply> call = newCall(CompactionGrpc.getGreetMethod(), timeout);
    try {
      if (!ClientCalls.blockingUnaryCall(call, GreetRequest.getDefaultInstance()).getHasRoom()) {
        return Optional.empty();
      }
      var session =
          Objects.requireNonNull(call.getAttributes().get(Grpc.TRANSPORT_ATTR_SSL_SESSION));
      return Optional.of(Certificates.hostOf((X509Certificate) session.getPeerCertificates()[0]));
    } catch (StatusRuntimeException e) {
      throw failure(ReplicaFailures.explain(e.getStatus()));
    } catch (CertificateException | SSLPeerUnverifiedException e) {
      throw failure(
          "its certificate names no host: " + Printable.of(String.valueOf(e.getMessage())));
    }
  }

  /** Returns nothing if it has no room after all. */
  Optional<byte[]> compact(JobTicket ticket, byte[] job, Duration timeout) {
    CompactRequest request =
        CompactRequest.newBuilder().setTicket(ticket).setJob(ByteString.copyFrom(job)).build();
    jobs.incrementAndGet();
    try {
      return Optional.of(
          ClientCalls.blockingUnaryCall(
                  newCall(CompactionGrpc.getCompactMethod(), timeout), request)
              .getResult()
              .toByteArray());
    } catch (StatusRuntimeException e) {
      Status.Code code = e.getStatus().getCode();
      if (code == Status.Code.RESOURCE_EXHAUSTED) {
        return Optional.empty();
      }
      throw failure(
          code == Status.Code.DEADLINE_EXCEEDED
              ? "no result came within shield.compaction.timeout"
              : ReplicaFailures.explain(e.getStatus()));
    } finally {
      jobs.decrementAndGet();
    }
  }

  /** How many of this process's jobs it has. */
  int jobs() {
    return jobs.get();
  }

  /** Gives it no job for a while, and then connects anew. */
  void backOff() {
    backsOffUntilNanos = System.nanoTime() + BACK_OFF.toNanos();
    channel.enterIdle();
  }

  boolean isBackingOff() {
    return backsOffUntilNanos - System.nanoTime() > 0;
  }

  ShieldException failure(String cause) {
    return new ShieldException(Reason.UNAVAILABLE, "Worker " + address + ": " + cause);
  }

  void close() {
    channel.shutdownNow();
  }

  private <Q, A> ClientCall<Q, A> newCall(MethodDescriptor<Q, A> method, Duration timeout) {
    return channel.newCall(
        method, CallOptions.DEFAULT.withDeadlineAfter(timeout.toMillis(), MILLISECONDS));
  }
}
