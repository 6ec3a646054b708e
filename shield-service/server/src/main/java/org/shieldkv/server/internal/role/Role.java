package org.shieldkv.server.internal.role;

import io.grpc.ServerServiceDefinition;
import java.util.List;
import org.shieldkv.client.internal.Limits;
import org.shieldkv.server.internal.audit.AuditLine;
import org.shieldkv.server.internal.calls.Gate;
import org.shieldkv.server.internal.monitoring.ServerMetrics;

/**
 * One job of the server. It opens all that it needs when it is made, and tells the server how to
 * close each part. The server closes them in reverse order, also if a role fails half way.
 */
public interface Role {
  /**
   * What a role asks of the server's listener. With several roles, the largest of each counts.
   *
   * @param longCalls how many calls may run for minutes, each on a thread of its own
   * @param defaultRate the default of {@code shield.server.rate}
   */
  record Demands(int maxRequestBytes, int longCalls, int defaultRate) {
    public static final Demands USUAL = new Demands(Limits.MAX_REQUEST_BYTES, 0, 10_000);

    public Demands and(Demands other) {
      return new Demands(
          Math.max(maxRequestBytes, other.maxRequestBytes),
          Math.max(longCalls, other.longCalls),
          Math.max(defaultRate, other.defaultRate));
    }
  }

  default Demands demands() {
    return Demands.USUAL;
  }

  List<ServerServiceDefinition> servicesBehind(Gate gate);

  void addGauges(ServerMetrics metrics);

  /** A word for each of its parts that does not work, for {@code /health}. */
  default List<String> failingParts() {
    return List.of();
  }

  /** Adds to the audit line that says that the server has started. */
  default void describeStart(AuditLine line) {}
}
