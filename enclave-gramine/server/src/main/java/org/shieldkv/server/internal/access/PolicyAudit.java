package org.shieldkv.server.internal.access;

import org.shieldkv.ranger.internal.bundle.Versions;
import org.shieldkv.ranger.internal.feed.Policies;
import org.shieldkv.server.internal.watch.AuditLog;
import org.shieldkv.server.internal.watch.Decision;
import org.shieldkv.server.internal.watch.Decision.Outcome;

/** Puts changes of the policies in the server's audit log, once they are in force. */
public record PolicyAudit(AuditLog audit) implements Policies.Observer {
  @Override
  public void accepted(Versions versions) {
    audit.recordIfPossible(line(Outcome.ALLOWED).with("versions", versions.toString()));
  }

  @Override
  public void refused(String cause) {
    audit.recordIfPossible(line(Outcome.DENIED).with("reason", cause));
  }

  private static Decision line(Outcome outcome) {
    return new Decision().with("action", "policies").ended(outcome);
  }
}
