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
  public static final Attributes.Key<ClientConnection> KEY = Attributes.Key.create("link");

  /** All connections under one certificate name. */
  static final class Client {
    final String name;
    int links;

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

  final AcceptedSocket wire;
  final Client client;
  final Deque<Upload> uploads = new ArrayDeque<>();
  final Deque<Job> jobs = new ArrayDeque<>();

  /**
   * The requests that the client has yet to finish and the replies that it has yet to read, oldest
   * first, with their start.
   */
  final Map<Object, Long> transfers = new LinkedHashMap<>();

  boolean closed;

  ClientConnection(AcceptedSocket wire, Client client) {
    this.wire = wire;
    this.client = client;
  }

  /** The age of its oldest transfer, or 0. */
  long lagNanos(long now) {
    return transfers.isEmpty() ? 0 : now - transfers.values().iterator().next();
  }

  void startTransfer(Object transfer) {
    if (transfers.isEmpty()) {
      wire.restartQuietTime();
    }
    transfers.putIfAbsent(transfer, System.nanoTime());
  }

  boolean isStalled(Duration pause) {
    return !transfers.isEmpty() && wire.quietNanos() > pause.toNanos();
  }
}
