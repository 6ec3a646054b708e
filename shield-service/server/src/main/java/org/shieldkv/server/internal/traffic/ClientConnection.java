package org.shieldkv.server.internal.traffic;

import io.grpc.Attributes;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;

/** A client's connection, and what waits on it. {@link TrafficControl} guards all that changes. */
public final class ClientConnection {
  /** Where a call's attributes have its connection. */
  public static final Attributes.Key<ClientConnection> KEY = Attributes.Key.create("connection");

  /** All connections under one certificate name. */
  static final class Client {
    final String name;
    int connections;

    /**
     * The time that its calls have run, and its penalties. The client with the least goes first.
     */
    long usedNanos;

    Client(String name, long usedNanos) {
      this.usedNanos = usedNanos;
      this.name = name;
    }
  }

  /** A large request that waits for room before it is read. */
  record Upload(long bytes, Runnable start) {}

  /** A whole request that waits for its turn. {@code work} must not throw. */
  public record Job(long workBytes, Runnable work) {}

  final AcceptedSocket socket;
  final Client client;
  final Deque<Upload> uploads = new ArrayDeque<>();
  final Deque<Job> jobs = new ArrayDeque<>();

  /**
   * The requests that the client has yet to finish and the replies that it has yet to read, oldest
   * first, with their start.
   */
  final Map<Object, Long> transfers = new LinkedHashMap<>();

  boolean closed;

  ClientConnection(AcceptedSocket socket, Client client) {
    this.socket = socket;
    this.client = client;
  }

  /** The age of its oldest transfer, less the server's own delays, or 0. */
  long lagNanos() {
    return transfers.isEmpty() ? 0 : socket.nowNanos() - transfers.values().iterator().next();
  }

  void startTransfer(Object transfer) {
    if (transfers.isEmpty()) {
      socket.restartQuietTime();
    }
    transfers.putIfAbsent(transfer, socket.nowNanos());
  }

  boolean isStalled(Duration pause) {
    return !transfers.isEmpty() && socket.quietNanos() > pause.toNanos();
  }
}
