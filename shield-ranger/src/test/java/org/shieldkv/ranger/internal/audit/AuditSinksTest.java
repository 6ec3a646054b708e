package org.shieldkv.ranger.internal.audit;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ranger.internal.engine.Access;
import org.shieldkv.ranger.internal.engine.AccessDecision;
import org.shieldkv.ranger.internal.engine.AccessRequest;

@Timeout(120)
class AuditSinksTest {
  @TempDir Path temp;

  @Test
  void aDecisionSurvivesACloseStraightAfterTheStart() throws Exception {
    Path file =
        Files.writeString(
            temp.resolve("audit"),
            "xasecure.audit.destination.file=true\nxasecure.audit.destination.file.dir=" + temp);

    Path log = temp.resolve("shield_ranger_audit.log");

    for (int run = 0; run < 200; run++) {
      try (AuditSinks sinks = new AuditSinks("shield", Optional.of(file))) {
        sinks.record(
            new Caller("bob", "192.0.2.1"),
            new AccessRequest("s", "a", Access.READ),
            AccessDecision.UNKNOWN_USER);
      }
      assertThat(log).as("run %d", run).content().hasLineCount(1).contains("\"reqUser\":\"bob\"");
      Files.delete(log);
    }
  }
}
