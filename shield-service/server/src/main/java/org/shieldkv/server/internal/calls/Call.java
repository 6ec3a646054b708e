package org.shieldkv.server.internal.calls;

import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.ArrayList;
import java.util.List;
import javax.security.auth.x500.X500Principal;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.server.internal.audit.AuditLine;
import org.shieldkv.server.internal.audit.AuditLine.Outcome;
import org.shieldkv.server.internal.audit.AuditLog;

/** One request of an authenticated caller, for one thread. */
public final class Call {
  private final Identities.Peer peer;
  private final String address;
  private final AuditLine subject;
  private final List<AuditLine> lines = new ArrayList<>();
  private int items;
  private int refusals;
  private Runnable onceAudited = () -> {};

  Call(Identities.Peer peer, String address, AuditLine subject) {
    this.peer = peer;
    this.address = address;
    this.subject = subject;
  }

  public String host() {
    return peer.host();
  }

  public X500Principal certificateSubject() {
    return peer.subject();
  }

  /** The caller's IP address, or nothing. */
  public String address() {
    return address;
  }

  /** What each of this call's audit lines says. */
  public AuditLine subject() {
    return subject;
  }

  /** A refusal to throw. {@code predicate} completes a sentence about the host. */
  public StatusRuntimeException denial(String predicate) {
    return Status.PERMISSION_DENIED
        .withDescription("Host " + Printable.of(host()) + " " + predicate)
        .asRuntimeException();
  }

  /**
   * Has {@code line} recorded before the reply leaves, and charges the caller's rate for so much.
   */
  public void record(AuditLine line, int givenItems, int refusedItems) {
    lines.add(line);
    items += givenItems;
    refusals += refusedItems;
  }

  /** Records that the call was allowed. */
  public void allowed() {
    lines.add(subject.ended(Outcome.ALLOWED));
  }

  /** {@code action} runs if the call has lines, once they are in the audit log. */
  public void onceAudited(Runnable action) {
    onceAudited = action;
  }

  void settle(AuditLog audit, RateLimit rate) {
    if (!lines.isEmpty()) {
      audit.record(lines);
      // Admitting the call has paid for one item.
      rate.charge(host(), Math.max(0, items - 1), refusals);
      onceAudited.run();
    }
  }
}
