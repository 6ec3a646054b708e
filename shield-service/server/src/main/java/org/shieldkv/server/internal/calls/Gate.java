package org.shieldkv.server.internal.calls;

import com.google.common.io.ByteStreams;
import com.google.protobuf.Message;
import io.grpc.Attributes;
import io.grpc.Grpc;
import io.grpc.MethodDescriptor;
import io.grpc.ServerMethodDefinition;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import javax.net.ssl.SSLSession;
import org.shieldkv.ShieldException;
import org.shieldkv.client.internal.OutdatedException;
import org.shieldkv.client.internal.tls.Credentials;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.server.internal.audit.AuditLine;
import org.shieldkv.server.internal.audit.AuditLine.Outcome;
import org.shieldkv.server.internal.audit.AuditLog;
import org.shieldkv.server.internal.calls.Identities.Peer;
import org.shieldkv.server.internal.monitoring.ServerMetrics;
import org.shieldkv.server.internal.traffic.TrafficControl;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one way into a handler: identity, then rate, then parsing, and the audit log before any
 * reply. All is judged when the request is whole, so a call that was begun before a revocation
 * gains nothing by it.
 */
public final class Gate {
  private static final Logger LOG = LoggerFactory.getLogger(Gate.class);

  /** What a handler needs beside the copies of its request, unless its route says otherwise. */
  private static final int WORK_BYTES = 256 << 10;

  private static final Duration MEMORY_ALARM = Duration.ofMinutes(1);

  private final TrafficControl traffic;
  private final Identities identities;
  private final RateLimit rate;
  private final AuditLog audit;
  private final ServerMetrics metrics;
  private volatile long memoryAlarmEndNanos = System.nanoTime();

  public Gate(
      TrafficControl traffic,
      Credentials credentials,
      int perSecond,
      AuditLog audit,
      ServerMetrics metrics) {
    this.traffic = traffic;
    this.identities = new Identities(credentials);
    this.rate = new RateLimit(perSecond, System::nanoTime);
    this.audit = audit;
    this.metrics = metrics;
  }

  /** What records the handshakes that fail for their certificates. */
  public static BiConsumer<X509Certificate, CertificateException> handshakeAuditor(
      AuditLog audit, ServerMetrics metrics) {
    return (certificate, refusal) -> {
      metrics.countRequest("connect", Outcome.DENIED);
      AuditLine decision = describe(new AuditLine().with("action", "connect"), certificate);
      audit.recordNoise(decision.ended(Outcome.DENIED).with("reason", reasonOf(refusal)));
    };
  }

  /**
   * Serves {@code method}, which audit lines and metrics call {@code action}. The handler refuses
   * by throwing a {@link StatusRuntimeException} or a {@link ShieldException}.
   */
  public <Q extends Message, A extends Message> ServerMethodDefinition<byte[], A> route(
      MethodDescriptor<Q, A> method, String action, BiFunction<Call, Q, A> handler) {
    return route(method, action, WORK_BYTES, handler);
  }

  /** The same for a handler that may need {@code workBytes} of the heap, with its reply. */
  public <Q extends Message, A extends Message> ServerMethodDefinition<byte[], A> route(
      MethodDescriptor<Q, A> method,
      String action,
      long workBytes,
      BiFunction<Call, Q, A> handler) {
    return ServerMethodDefinition.create(
        method.toBuilder(new Unparsed(), method.getResponseMarshaller()).build(),
        (call, headers) ->
            new QueuedCall<>(
                call,
                traffic,
                workBytes,
                request ->
                    serve(
                        action,
                        call.getAttributes(),
                        admitted -> handler.apply(admitted, parse(method, request)))));
  }

  /** Whether a call has found no memory in the last minute. */
  public boolean lacksMemory() {
    return System.nanoTime() - memoryAlarmEndNanos < 0;
  }

  private <A> A serve(String action, Attributes connection, Function<Call, A> handler) {
    long start = System.nanoTime();
    String address =
        connection.get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR) instanceof InetSocketAddress peer
            ? peer.getAddress().getHostAddress()
            : "";
    AuditLine subject = new AuditLine().with("action", action).with("address", address);
    try {
      Call call = new Call(admit(action, connection, subject), address, subject);
      A answer = decide(action, call, handler);
      metrics.countRequest(action, Outcome.ALLOWED);
      return answer;
    } catch (OutOfMemoryError e) {
      memoryAlarmEndNanos = System.nanoTime() + MEMORY_ALARM.toNanos();
      LOG.error("A call found no memory; raise -Xmx", e);
      throw Status.UNAVAILABLE.withDescription("The server is out of memory").asRuntimeException();
    } catch (RuntimeException | LinkageError | StackOverflowError e) {
      throw e instanceof StatusRuntimeException refusal
          ? refusal
          : statusOf(e).asRuntimeException();
    } finally {
      metrics.time(action, System.nanoTime() - start);
    }
  }

  private Peer admit(String action, Attributes connection, AuditLine subject) {
    SSLSession session = connection.get(Grpc.TRANSPORT_ATTR_SSL_SESSION);
    Peer peer;
    try {
      peer = identities.peerOn(session);
    } catch (CertificateException e) {
      Identities.ownCertificateOn(session).ifPresent(certificate -> describe(subject, certificate));
      throw turnAway(
          action, subject, Outcome.DENIED, Status.UNAUTHENTICATED.withDescription(reasonOf(e)));
    }
    subject.with("host", peer.host());
    if (!rate.admits(peer.host())) {
      throw turnAway(
          action,
          subject,
          Outcome.THROTTLED,
          Status.RESOURCE_EXHAUSTED.withDescription("This host is past shield.server.rate"));
    }
    return peer;
  }

  private <A> A decide(String action, Call call, Function<Call, A> handler) {
    String host = call.host();
    try {
      A answer = handler.apply(call);
      call.settle(audit, rate);
      return answer;
    } catch (RuntimeException e) {
      Status status = statusOf(e);
      Outcome outcome =
          switch (status.getCode()) {
            case UNAVAILABLE -> Outcome.FAILED;
            case RESOURCE_EXHAUSTED -> Outcome.THROTTLED;
            default -> Outcome.DENIED;
          };
      rate.charge(host, 0, 1);
      metrics.countRequest(action, outcome);
      audit.recordIfPossible(
          call.subject().ended(outcome).with("reason", String.valueOf(status.getDescription())));
      throw status.asRuntimeException();
    }
  }

  private StatusRuntimeException turnAway(
      String action, AuditLine subject, Outcome outcome, Status status) {
    metrics.countRequest(action, outcome);
    audit.recordNoise(
        subject.ended(outcome).with("reason", String.valueOf(status.getDescription())));
    return status.asRuntimeException();
  }

  private static Status statusOf(Throwable failure) {
    if (failure instanceof StatusRuntimeException e) {
      return e.getStatus();
    }
    if (failure instanceof ShieldException e) {
      Status status =
          switch (e.reason()) {
            case ARGUMENT -> Status.INVALID_ARGUMENT;
            case SETTINGS -> Status.NOT_FOUND;
            case CONFLICT ->
                e instanceof OutdatedException ? Status.ABORTED : Status.FAILED_PRECONDITION;
            default -> Status.UNAVAILABLE;
          };
      return status.withDescription(e.getMessage());
    }
    LOG.error("This is a bug in SHIELD; please report it", failure);
    return Status.UNAVAILABLE.withDescription("The server failed; its log says why");
  }

  private static <Q extends Message> Q parse(MethodDescriptor<Q, ?> method, byte[] request) {
    Q prototype =
        ((MethodDescriptor.PrototypeMarshaller<Q>) method.getRequestMarshaller())
            .getMessagePrototype();
    try {
      FieldCount.check(request, Objects.requireNonNull(prototype).getDescriptorForType());
      return method.parseRequest(new ByteArrayInputStream(request));
    } catch (IOException | StatusRuntimeException e) {
      throw Status.INVALID_ARGUMENT
          .withDescription("The request is malformed")
          .asRuntimeException();
    }
  }

  private static AuditLine describe(AuditLine decision, X509Certificate unproven) {
    return decision
        .with("certificate", Printable.of(unproven.getSubjectX500Principal()))
        .with("serial", Printable.of(unproven.getSerialNumber().toString(16)));
  }

  private static String reasonOf(CertificateException refusal) {
    return "This host's certificate is refused: "
        + Printable.of(String.valueOf(refusal.getMessage()));
  }

  /** gRPC would parse for anyone at any rate, and answer a malformed request with a stack trace. */
  private static final class Unparsed implements MethodDescriptor.Marshaller<byte[]> {
    @Override
    public InputStream stream(byte[] bytes) {
      return new ByteArrayInputStream(bytes);
    }

    @Override
    public byte[] parse(InputStream stream) {
      try {
        // It knows its length, and readAllBytes would make a second copy.
        byte[] bytes = new byte[stream.available()];
        ByteStreams.readFully(stream, bytes);
        return bytes;
      } catch (IOException e) {
        throw Status.INVALID_ARGUMENT.withCause(e).asRuntimeException();
      }
    }
  }
}
