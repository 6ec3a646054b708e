package org.shieldkv.bench.internal.run;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;

/**
 * Stands for a slow network on loopback: it holds all bytes back for a time, in both directions.
 */
final class DelayingProxy implements Closeable {
  private static final ThreadFactory DAEMONS =
      new ThreadFactoryBuilder().setDaemon(true).setNameFormat("delaying-proxy").build();

  private final InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
  private final ServerSocket listener = new ServerSocket(0, 0, loopback);
  private final ScheduledExecutorService deliveries =
      Executors.newSingleThreadScheduledExecutor(DAEMONS);
  private final int targetPort;
  private final long oneWayNanos;

  DelayingProxy(int targetPort, Duration roundTrip) throws IOException {
    this.targetPort = targetPort;
    this.oneWayNanos = roundTrip.toNanos() / 2;
    DAEMONS.newThread(this::acceptAll).start();
  }

  int port() {
    return listener.getLocalPort();
  }

  /** Connections end with their peers. */
  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void acceptAll() {
    try (listener) {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket(loopback, targetPort);
        DAEMONS.newThread(() -> forward(client, server)).start();
        DAEMONS.newThread(() -> forward(server, client)).start();
      }
    } catch (IOException closed) {
      // The benchmark is over.
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A write fails only when a peer has gone.
  private void forward(Socket from, Socket to) {
    byte[] buffer = new byte[64 << 10];
    try (from;
        to) {
      to.setTcpNoDelay(true);
      for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
        byte[] bytes = Arrays.copyOf(buffer, count);
        deliveries.schedule(
            () -> {
              to.getOutputStream().write(bytes);
              return null;
            },
            oneWayNanos,
            NANOSECONDS);
      }
    } catch (IOException closed) {
      // One side has gone, and the other now learns of it.
    }
  }
}
