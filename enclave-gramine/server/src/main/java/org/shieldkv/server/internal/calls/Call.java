package org.shieldkv.server.internal.calls;

import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.ArrayList;
import java.util.List;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.server.internal.state.Snapshot;
import org.shieldkv.server.internal.watch.Decision;
import org.shieldkv.server.internal.watch.Decision.Outcome;

/** One request of an authenticated caller, for one thread. */
public final class Call {
  private final String host;
  private final Snapshot state;
  private final Decision subject;
  private final List<Decision> decisions = new ArrayList<>();
  private int givenKeys;
  private int refusedKeys;

  Call(String host, Snapshot state, Decision subject) {
    this.host = host;
    this.state = state;
    this.subject = subject;
  }

  public String host() {
    return host;
  }

  /** The state by which this call is decided. */
  public Snapshot state() {
    return state;
  }

  /** What each of this call's audit lines says. */
  public Decision subject() {
    return subject;
  }

  public void requireNotRevoked() {
    if (state.isRevoked(host)) {
      throw denial("is revoked in the key service");
    }
  }

  /** A refusal to throw. {@code predicate} completes a sentence about the host. */
  public StatusRuntimeException denial(String predicate) {
    return Status.PERMISSION_DENIED
        .withDescription("Host " + Printable.of(host) + " " + predicate)
        .asRuntimeException();
  }

  /** To be recorded before the reply leaves. */
  public void gave(List<String> fingerprints) {
    if (!fingerprints.isEmpty()) {
      givenKeys += fingerprints.size();
      decisions.add(subject.ended(Outcome.ALLOWED).with("keys", fingerprints));
    }
  }

  public void refused(String fingerprint, String reason) {
    refusedKeys++;
    decisions.add(
        subject.ended(Outcome.DENIED).with("keys", List.of(fingerprint)).with("reason", reason));
  }

  List<Decision> decisions() {
    return decisions;
  }

  int givenKeys() {
    return givenKeys;
  }

  int refusedKeys() {
    return refusedKeys;
  }
}
