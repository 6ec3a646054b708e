package org.shieldkv.server.internal.calls;

import com.google.common.base.Suppliers;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import javax.security.auth.x500.X500Principal;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.server.internal.keys.state.StateSnapshot;
import org.shieldkv.server.internal.audit.AuditLine;
import org.shieldkv.server.internal.audit.AuditLine.Outcome;

/** One request of an authenticated caller, for one thread. */
public final class Call {
  private final String host;
  private final X500Principal certificateSubject;
  private final String address;
  private final Supplier<StateSnapshot> state;
  private final AuditLine subject;
  private final List<AuditLine> decisions = new ArrayList<>();
  private int givenKeys;
  private int refusedKeys;

  Call(Peer peer, String address, Supplier<StateSnapshot> state, AuditLine subject) {
    this.host = peer.host();
    this.certificateSubject = peer.subject();
    this.address = address;
    this.state = Suppliers.memoize(state::get);
    this.subject = subject;
  }

  public String host() {
    return host;
  }

  public X500Principal certificateSubject() {
    return certificateSubject;
  }

  /** The caller's IP address, or nothing. */
  public String address() {
    return address;
  }

  /** The state by which this call is decided. Only the keys role has one. */
  public StateSnapshot state() {
    return state.get();
  }

  /** What each of this call's audit lines says. */
  public AuditLine subject() {
    return subject;
  }

  public void requireNotRevoked() {
    if (state().isRevoked(host)) {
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

  /** The same for a call that gives no key. */
  public void allowed() {
    decisions.add(subject.ended(Outcome.ALLOWED));
  }

  public void refused(String fingerprint, String reason) {
    refusedKeys++;
    decisions.add(
        subject.ended(Outcome.DENIED).with("keys", List.of(fingerprint)).with("reason", reason));
  }

  List<AuditLine> decisions() {
    return decisions;
  }

  int givenKeys() {
    return givenKeys;
  }

  int refusedKeys() {
    return refusedKeys;
  }
}
