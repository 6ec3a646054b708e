package org.shieldkv.server.internal.traffic;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Holds a limited number of connections. When it is full, the owner with the most loses its oldest,
 * so nobody can keep others out by filling it. Thread-safe.
 */
public final class ConnectionTable {
  private final int limit;
  private final Map<Object, Set<AcceptedSocket>> byOwner = new LinkedHashMap<>();
  private final Map<AcceptedSocket, Object> owners = new HashMap<>();

  public ConnectionTable(int limit) {
    this.limit = limit;
  }

  /** The connection leaves the table when it closes. */
  public void add(Object owner, AcceptedSocket socket) {
    makeRoomFor(owner, socket).ifPresent(AcceptedSocket::close);
    socket.whenClosed(() -> remove(socket));
  }

  public synchronized void remove(AcceptedSocket socket) {
    byOwner.computeIfPresent(
        owners.remove(socket),
        (owner, sockets) -> {
          sockets.remove(socket);
          return sockets.isEmpty() ? null : sockets;
        });
  }

  public synchronized int size() {
    return owners.size();
  }

  private synchronized Optional<AcceptedSocket> makeRoomFor(Object owner, AcceptedSocket socket) {
    owners.put(socket, owner);
    byOwner.computeIfAbsent(owner, first -> new LinkedHashSet<>()).add(socket);
    if (owners.size() <= limit) {
      return Optional.empty();
    }
    AcceptedSocket oldest =
        Collections.max(byOwner.values(), Comparator.comparingInt(Set::size)).iterator().next();
    remove(oldest);
    return Optional.of(oldest);
  }
}
