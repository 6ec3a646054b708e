package org.shieldkv.server.internal.keys;

import com.google.common.base.Suppliers;
import io.grpc.StatusRuntimeException;
import java.util.List;
import java.util.function.Supplier;
import org.shieldkv.server.internal.audit.AuditLine;
import org.shieldkv.server.internal.audit.AuditLine.Outcome;
import org.shieldkv.server.internal.calls.Call;
import org.shieldkv.server.internal.keys.state.StateSnapshot;
import org.shieldkv.server.internal.monitoring.ServerMetrics;

/** A call to the key service, with the one state by which it is decided. For one thread. */
final class KeyRequest {
  private final Call call;
  private final Supplier<StateSnapshot> state;
  private int givenKeys;
  private int refusedKeys;

  KeyRequest(Call call, Supplier<StateSnapshot> state) {
    this.call = call;
    this.state = Suppliers.memoize(state::get);
  }

  String host() {
    return call.host();
  }

  AuditLine subject() {
    return call.subject();
  }

  StateSnapshot state() {
    return state.get();
  }

  StatusRuntimeException denial(String predicate) {
    return call.denial(predicate);
  }

  void requireNotRevoked() {
    if (state().isRevoked(host())) {
      throw denial("is revoked in the key service");
    }
  }

  void allowed() {
    call.allowed();
  }

  void gave(List<String> fingerprints) {
    if (!fingerprints.isEmpty()) {
      givenKeys += fingerprints.size();
      call.record(
          subject().ended(Outcome.ALLOWED).with("keys", fingerprints), fingerprints.size(), 0);
    }
  }

  void refused(String fingerprint, String reason) {
    refusedKeys++;
    call.record(
        subject().ended(Outcome.DENIED).with("keys", List.of(fingerprint)).with("reason", reason),
        0,
        1);
  }

  void count(String action, ServerMetrics metrics) {
    metrics.countKeys(action, Outcome.ALLOWED, givenKeys);
    metrics.countKeys(action, Outcome.DENIED, refusedKeys);
  }
}
