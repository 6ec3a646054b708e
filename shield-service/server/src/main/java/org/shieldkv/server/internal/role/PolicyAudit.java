package org.shieldkv.server.internal.role;

import java.util.HexFormat;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.ranger.internal.bundle.Bundle;
import org.shieldkv.ranger.internal.enforcement.AcceptedBundle;
import org.shieldkv.ranger.internal.enforcement.Policies;
import org.shieldkv.server.internal.audit.AuditLine;
import org.shieldkv.server.internal.audit.AuditLine.Outcome;
import org.shieldkv.server.internal.audit.AuditLog;

/** Puts changes of the policies in the server's audit log, once they are in force. */
public record PolicyAudit(AuditLog audit) implements Policies.Observer {
  private static final int MAX_NAMES = 100;

  @Override
  public void accepted(AcceptedBundle acceptance) {
    Bundle bundle = acceptance.bundle();
    AuditLine line = line(Outcome.ALLOWED);
    if (acceptance.signers().isEmpty()) {
      line.with("source", "ranger").with("versions", bundle.versions().toString());
    } else {
      line.with("source", "file")
          .with("signers", acceptance.signers())
          .with("issued", bundle.issued().toString())
          .with("digest", HexFormat.of().formatHex(bundle.digest()));
    }
    audit.recordIfPossible(
        line.with("count", acceptance.changed().size())
            .with(
                "changed",
                acceptance.changed().stream().limit(MAX_NAMES).map(Printable::of).toList()));
  }

  @Override
  public void foundMistake(String mistake) {
    audit.recordIfPossible(
        new AuditLine().with("action", "policy-mistake").with("reason", mistake));
  }

  @Override
  public void refused(String cause) {
    audit.recordIfPossible(line(Outcome.DENIED).with("reason", cause));
  }

  private static AuditLine line(Outcome outcome) {
    return new AuditLine().with("action", "policies").ended(outcome);
  }
}
