package org.shieldkv.server.internal.traffic;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Counts one kind of bytes in transit, for each connection, for each client and in all. Whoever
 * holds none may pass a limit, so the largest message always gets through. {@link TrafficControl}
 * guards it.
 */
final class ByteBudget {
  private static final int CLIENT_SHARES = 2;
  private static final int CONNECTION_SHARES = 16;

  private final long limitBytes;
  private final Map<ClientConnection, Long> byConnection = new HashMap<>();
  private final Map<ClientConnection.Client, Long> byClient = new HashMap<>();
  private long totalBytes;

  /** Connections that are being closed keep their memory until their thread gets to that. */
  private final Map<ClientConnection, Long> closing = new HashMap<>();

  private long closingBytes;

  ByteBudget(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  /** A negative number gives bytes back. */
  void add(ClientConnection connection, long bytes) {
    if (bytes != 0) {
      byConnection.merge(connection, bytes, ByteBudget::sumOrNone);
      byClient.merge(connection.client, bytes, ByteBudget::sumOrNone);
      totalBytes += bytes;
    }
  }

  void forget(ClientConnection connection) {
    long bytes = bytesOf(connection);
    add(connection, -bytes);
    closing.put(connection, bytes);
    closingBytes += bytes;
  }

  /** The connection has been forgotten, and its socket is now closed. */
  void noteClosed(ClientConnection connection) {
    closingBytes -= Objects.requireNonNullElse(closing.remove(connection), 0L);
  }

  /** Unlike {@link #fitsTotal}, it counts the connections that are being closed. */
  boolean fitsNow(long bytes) {
    return fits(totalBytes + closingBytes, bytes, limitBytes);
  }

  boolean fitsConnection(ClientConnection connection, long bytes) {
    return fits(bytesOf(connection), bytes, limitBytes / CONNECTION_SHARES);
  }

  boolean fitsClient(ClientConnection connection, long bytes) {
    return fits(byClient.getOrDefault(connection.client, 0L), bytes, limitBytes / CLIENT_SHARES);
  }

  boolean fitsTotal(long bytes) {
    return fits(totalBytes, bytes, limitBytes);
  }

  long bytesOf(ClientConnection connection) {
    return byConnection.getOrDefault(connection, 0L);
  }

  long totalBytes() {
    return totalBytes;
  }

  Set<ClientConnection> holders() {
    return byConnection.keySet();
  }

  /** The connection with the most, of the client with the most. There must be one. */
  ClientConnection largestHolder() {
    ClientConnection.Client client =
        Collections.max(byClient.entrySet(), Map.Entry.comparingByValue()).getKey();
    return holders().stream()
        .filter(connection -> connection.client.equals(client))
        .max(Comparator.comparingLong(this::bytesOf))
        .orElseThrow();
  }

  private static boolean fits(long held, long more, long limit) {
    return held == 0 || held + more <= limit;
  }

  private static @Nullable Long sumOrNone(Long held, Long more) {
    return held + more == 0 ? null : held + more;
  }
}
