package org.shieldkv.server.internal.calls;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.grpc.Attributes;
import io.grpc.Codec;
import io.grpc.DecompressorRegistry;
import io.grpc.Grpc;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.ServerTransportFilter;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.netty.shaded.io.netty.handler.codec.http2.Http2Exception;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import org.jspecify.annotations.Nullable;
import org.shieldkv.client.internal.Limits;
import org.shieldkv.client.internal.tls.Credentials;
import org.shieldkv.internal.pki.Certificates;
import org.shieldkv.server.internal.audit.AuditLine;
import org.shieldkv.server.internal.audit.AuditLine.Outcome;
import org.shieldkv.server.internal.audit.AuditLog;
import org.shieldkv.server.internal.monitoring.ServerMetrics;
import org.shieldkv.server.internal.traffic.AcceptedSocket;
import org.shieldkv.server.internal.traffic.Capacity;
import org.shieldkv.server.internal.traffic.ClientConnection;
import org.shieldkv.server.internal.traffic.ConnectionTable;
import org.shieldkv.server.internal.traffic.RequestReader;
import org.shieldkv.server.internal.traffic.Sockets;
import org.shieldkv.server.internal.traffic.TrafficControl;

/** The gRPC server, under mutual TLS and its limits. */
public final class Listener implements AutoCloseable {
  /** Some wait for a disk or for ZooKeeper. */
  private static final int THREADS = 32;

  private static final int CALLS_PER_CONNECTION = 64;
  private static final int HEADER_BYTES = 8 << 10;
  private static final int HANDSHAKE_SECONDS = 10;
  private static final int IDLE_MINUTES = 10;
  private static final int RESETS_PER_SECOND = 200;
  private static final int GRACE_SECONDS = 2;

  private final Sockets sockets = new Sockets("shield-network", 0);
  private final ExecutorService threads;
  private final Credentials credentials;
  private final int longCalls;
  private final int maxRequestBytes;
  private final TrafficControl traffic;
  private final ConnectionTable handshakes;
  private final ConnectionTable connections;

  /** The connections that gRPC has not announced yet, by their remote and local addresses. */
  private final Map<List<SocketAddress>, AcceptedSocket> unannounced = new ConcurrentHashMap<>();

  private @Nullable Server server;

  /** {@code longCalls} is how many may run at once, each on a thread of its own. */
  public Listener(
      Credentials credentials,
      int longCalls,
      int maxRequestBytes,
      AuditLog audit,
      ServerMetrics metrics) {
    this.credentials = credentials;
    this.longCalls = longCalls;
    this.maxRequestBytes = maxRequestBytes;
    Capacity capacity = new Capacity(Runtime.getRuntime().maxMemory(), THREADS + longCalls);
    // This pool wakes the thread that ran last, whose caches are warm.
    threads =
        new ForkJoinPool(
            capacity.threads(), ForkJoinPool.defaultForkJoinWorkerThreadFactory, null, true);
    traffic =
        new TrafficControl(
            capacity, threads, host -> threads.execute(() -> recordClosing(host, audit, metrics)));
    handshakes = new ConnectionTable(capacity.handshakes());
    connections = new ConnectionTable(capacity.connections());
    metrics.addGauge(
        "shield_connections",
        "Open connections, with unfinished ones",
        () -> handshakes.size() + connections.size());
    metrics.addGauge(
        "shield_transit_bytes",
        "The memory that requests and replies in transit hold",
        traffic::bytesInTransit);
  }

  public TrafficControl traffic() {
    return traffic;
  }

  /** Returns the port. */
  @SuppressWarnings("FutureReturnValueIgnored") // The sweep ends with its threads.
  public int start(InetSocketAddress address, List<ServerServiceDefinition> services)
      throws IOException {
    server =
        NettyServerBuilder.forAddress(address)
            .channelFactory(() -> sockets.newListener(this::accept))
            .bossEventLoopGroup(sockets.threads())
            .workerEventLoopGroup(sockets.threads())
            .sslContext(credentials.context())
            .addTransportFilter(
                new ServerTransportFilter() {
                  @Override
                  public Attributes transportReady(Attributes attributes) {
                    return announce(attributes);
                  }
                })
            // The gate only queues a call, and the traffic runs it.
            .directExecutor()
            .addServices(services)
            // A compressed request would take more memory than it announces.
            .decompressorRegistry(
                DecompressorRegistry.emptyInstance().with(Codec.Identity.NONE, false))
            .flowControlWindow(RequestReader.WINDOW_BYTES)
            .maxInboundMessageSize(maxRequestBytes)
            .maxInboundMetadataSize(HEADER_BYTES)
            .maxConcurrentCallsPerConnection(CALLS_PER_CONNECTION)
            .maxRstFramesPerWindow(RESETS_PER_SECOND, 1)
            .maxConnectionIdle(IDLE_MINUTES, MINUTES)
            .permitKeepAliveTime(Limits.PING_SECONDS / 2, SECONDS)
            .keepAliveTime(longCalls > 0 ? 3 * Limits.PING_SECONDS : Long.MAX_VALUE, SECONDS)
            .build()
            .start();
    long millis = TrafficControl.SWEEP_INTERVAL.toMillis();
    sockets.threads().scheduleWithFixedDelay(traffic::sweep, millis, millis, MILLISECONDS);
    return server.getPort();
  }

  /** Gives the calls that are under way a moment to end. */
  @Override
  public void close() {
    try {
      if (server != null) {
        server.shutdown().awaitTermination(GRACE_SECONDS, SECONDS);
        server.shutdownNow().awaitTermination(GRACE_SECONDS, SECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    sockets.close();
    threads.shutdown();
    try {
      threads.awaitTermination(GRACE_SECONDS, SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void accept(AcceptedSocket socket) {
    List<SocketAddress> ends = List.of(socket.remote(), socket.channel().localAddress());
    unannounced.put(ends, socket);
    socket.whenClosed(() -> unannounced.remove(ends, socket));
    handshakes.add(socket.remote().getAddress(), socket);
    socket.closeAfter(
        Duration.ofSeconds(HANDSHAKE_SECONDS), () -> socket.equals(unannounced.get(ends)));
  }

  /** gRPC calls it on the connection's thread, after TLS and the client's HTTP/2 settings. */
  private Attributes announce(Attributes attributes) {
    AcceptedSocket socket =
        Objects.requireNonNull(
            unannounced.remove(
                Arrays.asList(
                    attributes.get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR),
                    attributes.get(Grpc.TRANSPORT_ATTR_LOCAL_ADDR))));
    try {
      String host =
          Certificates.hostOf(
              Identities.ownCertificateOn(attributes.get(Grpc.TRANSPORT_ATTR_SSL_SESSION))
                  .orElseThrow());
      handshakes.remove(socket);
      connections.add(host, socket);
      ClientConnection connection = traffic.open(host, socket);
      RequestReader.install(traffic, connection, maxRequestBytes);
      return attributes.toBuilder().set(ClientConnection.KEY, connection).build();
    } catch (CertificateException | Http2Exception e) {
      throw new IllegalStateException(
          "The handshake has checked the name, and the window is new", e);
    }
  }

  private static void recordClosing(String host, AuditLog audit, ServerMetrics metrics) {
    metrics.countRequest("disconnect", Outcome.THROTTLED);
    audit.recordNoise(
        new AuditLine()
            .with("action", "disconnect")
            .with("host", host)
            .ended(Outcome.THROTTLED)
            .with("reason", "The connection held memory for too long, or while others needed it"));
  }
}
