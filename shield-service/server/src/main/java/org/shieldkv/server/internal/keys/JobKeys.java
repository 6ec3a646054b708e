package org.shieldkv.server.internal.keys;

import static org.shieldkv.client.internal.Limits.require;

import com.google.protobuf.ByteString;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import java.util.List;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.Right;
import org.shieldkv.client.internal.rpc.CheckJobReply;
import org.shieldkv.client.internal.rpc.CheckJobRequest;
import org.shieldkv.client.internal.rpc.EndJobReply;
import org.shieldkv.client.internal.rpc.JobKey;
import org.shieldkv.client.internal.rpc.JobTicket;
import org.shieldkv.client.internal.rpc.JobsGrpc;
import org.shieldkv.client.internal.rpc.OpenJobRequest;
import org.shieldkv.client.internal.rpc.ResolveInputRequest;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.keys.Fingerprints;
import org.shieldkv.internal.offload.Workers;
import org.shieldkv.internal.settings.CanonicalNames;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;
import org.shieldkv.server.internal.stored.TicketTerms;

/**
 * The service {@code Jobs} of {@code jobs.proto}. A worker borrows its primary's rights, so it
 * loses them when either of the two is revoked.
 */
record JobKeys(KeyCalls keys, KeyPolicy policy, Tickets tickets) {
  ServerServiceDefinition behind(KeyRoutes routes) {
    return ServerServiceDefinition.builder(JobsGrpc.SERVICE_NAME)
        .addMethod(routes.route(JobsGrpc.getOpenMethod(), "open-job", this::open))
        .addMethod(routes.route(JobsGrpc.getCheckMethod(), "check-job", this::check))
        .addMethod(
            routes.route(JobsGrpc.getResolveInputMethod(), "resolve-input", this::resolveInput))
        .addMethod(routes.route(JobsGrpc.getIssueOutputMethod(), "issue-output", this::issueOutput))
        .addMethod(routes.route(JobsGrpc.getEndMethod(), "end-job", this::end))
        .build();
  }

  private JobTicket open(KeyRequest call, OpenJobRequest request) {
    String store = keys.authorise(call, request.getStore(), Right.READ);
    keys.authorise(call, store, Right.CREATE);
    List<ByteString> inputs = request.getInputFingerprintsList();
    require(
        !inputs.isEmpty()
            && inputs.size() <= Workers.MAX_INPUTS
            && inputs.stream().allMatch(input -> input.size() == Fingerprints.BYTES),
        "A job has 1 to " + Workers.MAX_INPUTS + " fingerprints of 16 bytes");
    require(request.getDigest().size() == Sha256.BYTES, "A job's digest has 32 bytes");
    String worker = CanonicalNames.host(request.getWorker());
    call.subject().with("worker", worker);
    refuseOneTime(call, store);
    if (!holds(call, worker, store, Right.COMPACT)) {
      throw call.denial(
          "may not give jobs of store \"%s\" to %s, which is revoked or lacks the right to compact; see 'shield service grant'"
              .formatted(Printable.of(store), Printable.of(worker)));
    }
    TicketTerms.Builder terms =
        TicketTerms.newBuilder().setPrimary(call.host()).setWorker(worker).setStore(store);
    terms.addAllInputFingerprints(inputs).setDigest(request.getDigest());
    JobTicket ticket = tickets.issue(call.state(), terms, request.getLifetimeSeconds());
    call.subject().with("job", Tickets.idOf(terms.build()));
    call.allowed();
    return ticket;
  }

  private CheckJobReply check(KeyRequest call, CheckJobRequest request) {
    TicketTerms terms = admitWorker(call, request.getTicket());
    if (!terms.getPrimary().equals(request.getPrimary())
        || !terms.getDigest().equals(request.getDigest())) {
      throw call.denial("was sent a job that its ticket is not for");
    }
    return CheckJobReply.newBuilder().setStore(terms.getStore()).build();
  }

  private JobKey resolveInput(KeyRequest call, ResolveInputRequest request) {
    TicketTerms terms = admitWorker(call, request.getTicket());
    KeyCalls.requireKeyId(request.getId());
    KeyId id = KeyId.of(request.getId().toByteArray());
    call.subject().with("keys", List.of(id.fingerprint()));
    if (!terms.getInputFingerprintsList().contains(ByteString.fromHex(id.fingerprint()))) {
      throw call.denial("may not have key " + id + ", which is of no input of its job");
    }
    try (DataKey key =
        call.state().resolve(terms.getStore(), id, new byte[OneTimeLedger.NOTE_BYTES])) {
      return give(call, key);
    } catch (ShieldException e) {
      throw e.reason() == Reason.KEY
          ? Status.PERMISSION_DENIED.withDescription(e.getMessage()).asRuntimeException()
          : e;
    }
  }

  private JobKey issueOutput(KeyRequest call, JobTicket ticket) {
    String store = admitWorker(call, ticket).getStore();
    try (DataKey key = call.state().issue(store, new byte[OneTimeLedger.NOTE_BYTES])) {
      return give(call, key);
    }
  }

  private EndJobReply end(KeyRequest call, JobTicket ticket) {
    TicketTerms terms = read(call, ticket);
    if (!List.of(terms.getPrimary(), terms.getWorker()).contains(call.host())) {
      throw call.denial("has no part in that job");
    }
    tickets.end(terms);
    call.allowed();
    return EndJobReply.newBuilder()
        .setWorkerIsTrusted(holds(call, terms.getWorker(), terms.getStore(), Right.COMPACT))
        .build();
  }

  private TicketTerms admitWorker(KeyRequest call, JobTicket ticket) {
    TicketTerms terms = read(call, ticket);
    String store = terms.getStore();
    if (!terms.getWorker().equals(call.host())) {
      throw call.denial("has another worker's ticket");
    }
    if (!holds(call, call.host(), store, Right.COMPACT)) {
      throw call.denial("may no longer compact store \"" + Printable.of(store) + "\"");
    }
    if (!holds(call, terms.getPrimary(), store, Right.READ)
        || !holds(call, terms.getPrimary(), store, Right.CREATE)) {
      throw call.denial("has a job whose primary has lost its rights");
    }
    refuseOneTime(call, store);
    if (tickets.isOver(terms)) {
      throw call.denial("has a job that has ended");
    }
    return terms;
  }

  private TicketTerms read(KeyRequest call, JobTicket ticket) {
    call.requireNotRevoked();
    TicketTerms terms =
        tickets
            .read(call.state(), ticket)
            .orElseThrow(() -> call.denial("has a ticket that this key service did not issue"));
    call.subject().with("store", terms.getStore()).with("job", Tickets.idOf(terms));
    return terms;
  }

  private boolean holds(KeyRequest call, String host, String store, Right right) {
    return !call.state().isRevoked(host) && policy.allows(host, store, right);
  }

  /** A stolen certificate could otherwise get any key again, through a worker. */
  private static void refuseOneTime(KeyRequest call, String store) {
    if (call.state().isOneTime(store)) {
      throw new ShieldException(
          Reason.CONFLICT,
          "Store \"%s\" gives each key only once, so its compactions cannot be offloaded; remove shield.compaction.workers"
              .formatted(Printable.of(store)));
    }
  }

  private static JobKey give(KeyRequest call, DataKey key) {
    call.gave(List.of(key.id().fingerprint()));
    return JobKey.newBuilder()
        .setId(ByteString.copyFrom(key.id().toBytes()))
        .setSecret(KeyCalls.secretOf(key))
        .build();
  }
}
