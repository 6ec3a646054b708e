package org.shieldkv.server.internal.traffic;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Counts one kind of bytes in transit, for each connection, for each client and in all. Whoever
 * holds none may pass a limit, so the largest message always gets through. {@link TrafficControl} guards
 * it.
 */
final class ByteBudget {
  private static final int CLIENT_SHARES = 2;
  private static final int CONNECTION_SHARES = 16;

  private final long limitBytes;
  private final Map<ClientConnection, Long> byLink = new HashMap<>();
  private final Map<ClientConnection.Client, Long> byClient = new HashMap<>();
  private long totalBytes;

  ByteBudget(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  /** A negative number gives bytes back. */
  void add(ClientConnection link, long bytes) {
    if (bytes != 0) {
      byLink.merge(link, bytes, ByteBudget::sumOrNone);
      byClient.merge(link.client, bytes, ByteBudget::sumOrNone);
      totalBytes += bytes;
    }
  }

  void forget(ClientConnection link) {
    add(link, -bytesOf(link));
  }

  boolean fitsLink(ClientConnection link, long bytes) {
    return fits(bytesOf(link), bytes, limitBytes / CONNECTION_SHARES);
  }

  boolean fitsClient(ClientConnection link, long bytes) {
    return fits(byClient.getOrDefault(link.client, 0L), bytes, limitBytes / CLIENT_SHARES);
  }

  boolean fitsTotal(long bytes) {
    return fits(totalBytes, bytes, limitBytes);
  }

  long bytesOf(ClientConnection link) {
    return byLink.getOrDefault(link, 0L);
  }

  long totalBytes() {
    return totalBytes;
  }

  Set<ClientConnection> holders() {
    return byLink.keySet();
  }

  /** The connection with the most, of the client with the most. There must be one. */
  ClientConnection largestHolder() {
    ClientConnection.Client client =
        Collections.max(byClient.entrySet(), Map.Entry.comparingByValue()).getKey();
    return holders().stream()
        .filter(link -> link.client.equals(client))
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
