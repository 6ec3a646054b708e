package org.shieldkv.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.server.Deployment.DAY;
import static org.shieldkv.server.Deployment.STORE;
import static org.shieldkv.server.Deployment.assertRefused;
import static org.shieldkv.server.Deployment.assertResolves;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.Right;
import org.shieldkv.client.ServiceAdmin;
import org.shieldkv.client.internal.JobCalls;
import org.shieldkv.client.internal.rpc.JobTicket;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeySource;

/** Host "a" is a primary, and "w" its worker. */
class JobKeysTest extends ServiceTestCase {
  private static final byte[] JOB = {1, 2, 3};

  private final Map<String, JobCalls> hosts = new HashMap<>();
  private ServiceAdmin admin;
  private DataKey input;

  @BeforeEach
  void start() {
    admin = service.startNew().admin();
    admin.grant("w", STORE, Set.of(Right.COMPACT));
    admin.grant("other", STORE, Set.of(Right.COMPACT));
    input = service.host("a").issue(STORE);
  }

  @AfterEach
  void disconnect() {
    hosts.values().forEach(JobCalls::close);
  }

  private JobCalls as(String host) {
    return hosts.computeIfAbsent(host, name -> new JobCalls(service.settingsOf(name).build()));
  }

  private JobTicket open(String primary, String worker, Duration lifetime) {
    return as(primary).open(STORE, worker, List.of(input.id()), JOB, lifetime);
  }

  private void assertUseless(String host, JobTicket ticket, String why) {
    assertRefused(Reason.KEY, () -> as(host).keysOf(ticket).resolve(STORE, input.id()))
        .hasMessageContaining(why);
    assertRefused(Reason.KEY, () -> as(host).keysOf(ticket).issue(STORE)).hasMessageContaining(why);
    assertRefused(Reason.KEY, () -> as(host).check(ticket, "a", JOB)).hasMessageContaining(why);
  }

  @Test
  void aWorkerGetsTheKeysOfItsInputsAloneUntilTheJobEnds() throws Exception {
    JobTicket ticket = open("a", "w", DAY);
    KeySource lent = as("w").keysOf(ticket);

    assertThat(as("w").check(ticket, "a", JOB)).isEqualTo(STORE);
    assertResolves(lent, input);
    DataKey output = lent.issue(STORE);
    assertResolves(service.host("a"), output);
    assertRefused(Reason.KEY, () -> lent.resolve(STORE, output.id()))
        .hasMessageContaining("no input");
    assertRefused(Reason.KEY, () -> service.host("w").resolve(STORE, input.id()));
    assertRefused(Reason.KEY, () -> service.host("w").issue(STORE));
    assertRefused(Reason.KEY, () -> as("b").end(ticket));

    assertThat(as("a").end(ticket)).isTrue();
    assertUseless("w", ticket, "has ended");
    service.restart();
    assertUseless("w", ticket, "has ended");
    assertThat(
            service.audit().stream()
                .filter(
                    line -> line.has("job") && line.get("outcome").getAsString().equals("allowed")))
        .extracting(line -> line.get("action").getAsString())
        .containsExactly("open-job", "resolve-input", "issue-output", "end-job");
  }

  @Test
  void aTicketIsGoodForOneWorkerOneJobAndItsLifetime() {
    JobTicket ticket = open("a", "w", DAY);

    assertUseless("other", ticket, "another worker's");
    assertUseless("w", open("a", "w", Duration.ZERO), "has ended");
    assertUseless(
        "w", ticket.toBuilder().setTerms(open("a", "w", DAY).getTerms()).build(), "did not issue");
    assertUseless("w", JobTicket.getDefaultInstance(), "did not issue");
    assertRefused(Reason.KEY, () -> as("w").check(ticket, "b", JOB));
    assertRefused(Reason.KEY, () -> as("w").check(ticket, "a", new byte[3]));
  }

  @Test
  void revokingEitherSideOrTheKeyStopsAJobAtOnce() {
    JobTicket ticket = open("a", "w", DAY);

    admin.revokeHost("a");
    assertUseless("w", ticket, "primary has lost");
    admin.reinstateHost("a");
    admin.revokeKey(input.id().fingerprint());
    assertRefused(Reason.KEY, () -> as("w").keysOf(ticket).resolve(STORE, input.id()))
        .hasMessageContaining("revoked");
    admin.grant("w", STORE, Set.of());
    assertUseless("w", ticket, "no longer");
    admin.grant("w", STORE, Set.of(Right.COMPACT));
    admin.revokeHost("w");
    assertUseless("w", ticket, "is revoked");
    assertThat(as("a").end(ticket)).isFalse();
  }

  @Test
  void onlyAWriterOpensAJobAndOnlyForAWorker() {
    admin.grant("reader", STORE, Set.of(Right.READ));

    assertRefused(Reason.KEY, () -> open("w", "w", DAY));
    assertRefused(Reason.KEY, () -> open("reader", "w", DAY));
    assertRefused(Reason.KEY, () -> open("a", "b", DAY)).hasMessageContaining("right to compact");
    assertRefused(Reason.ARGUMENT, () -> as("a").open(STORE, "w", List.of(), JOB, DAY));
    assertRefused(
        Reason.ARGUMENT,
        () -> as("a").open(STORE, "w", Collections.nCopies(2049, input.id()), JOB, DAY));
    admin.setOneTime(STORE, true);
    assertRefused(Reason.CONFLICT, () -> open("a", "w", DAY));
  }
}
