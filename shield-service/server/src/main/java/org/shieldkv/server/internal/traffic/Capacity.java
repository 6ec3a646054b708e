package org.shieldkv.server.internal.traffic;

/**
 * How much a server takes on. {@code docs/reference/limits.md} has the same in a table.
 *
 * @param heapBytes what the other limits are parts of. Requests and replies in transit are outside
 *     the heap, where the JVM by default allows as much again
 * @param threads how many calls may run at once
 */
public record Capacity(long heapBytes, int threads) {
  /** For large requests, and as much again for replies. */
  long transferBytes() {
    return heapBytes / 4;
  }

  /** For open calls, with their small requests and the start of their large ones. */
  long openCallBytes() {
    return heapBytes / 8;
  }

  /** For the calls that are running. */
  long workBytes() {
    return heapBytes / 3;
  }

  public int connections() {
    return (int) Math.min(heapBytes >> 17, 65_536);
  }

  public int handshakes() {
    return (int) Math.min(heapBytes >> 20, 4096);
  }
}
