package org.shieldkv.server.internal.calls;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import org.shieldkv.client.internal.Limits;
import org.shieldkv.client.internal.tls.Credentials;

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

  private final ExecutorService threads;
  private final Server server;

  /** {@code compactions} is how many may run at once, each on a thread of its own. */
  public Listener(
      InetSocketAddress address,
      Credentials credentials,
      List<ServerServiceDefinition> services,
      int compactions,
      int maxRequestBytes)
      throws IOException {
    // This pool wakes the thread that ran last, whose caches are warm.
    threads =
        new ForkJoinPool(
            THREADS + compactions, ForkJoinPool.defaultForkJoinWorkerThreadFactory, null, true);
    server =
        NettyServerBuilder.forAddress(address)
            .sslContext(credentials.context())
            .executor(threads)
            .addServices(services)
            .maxInboundMessageSize(maxRequestBytes)
            .maxInboundMetadataSize(HEADER_BYTES)
            .maxConcurrentCallsPerConnection(CALLS_PER_CONNECTION)
            .maxRstFramesPerWindow(RESETS_PER_SECOND, 1)
            .handshakeTimeout(HANDSHAKE_SECONDS, SECONDS)
            .maxConnectionIdle(IDLE_MINUTES, MINUTES)
            .permitKeepAliveTime(Limits.PING_SECONDS / 2, SECONDS)
            .keepAliveTime(compactions > 0 ? 3 * Limits.PING_SECONDS : Long.MAX_VALUE, SECONDS)
            .build()
            .start();
  }

  public int port() {
    return server.getPort();
  }

  /** Gives the calls that are under way a moment to end. */
  @Override
  public void close() {
    try {
      server.shutdown().awaitTermination(GRACE_SECONDS, SECONDS);
      server.shutdownNow().awaitTermination(GRACE_SECONDS, SECONDS);
      threads.shutdown();
      threads.awaitTermination(GRACE_SECONDS, SECONDS);
    } catch (InterruptedException e) {
      server.shutdownNow();
      threads.shutdown();
      Thread.currentThread().interrupt();
    }
  }
}
