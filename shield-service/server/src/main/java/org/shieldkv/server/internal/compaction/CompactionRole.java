package org.shieldkv.server.internal.compaction;

import com.google.protobuf.ByteString;
import io.grpc.Context;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.internal.JobCalls;
import org.shieldkv.client.internal.Limits;
import org.shieldkv.client.internal.rpc.CompactReply;
import org.shieldkv.client.internal.rpc.CompactRequest;
import org.shieldkv.client.internal.rpc.CompactionGrpc;
import org.shieldkv.client.internal.rpc.GreetReply;
import org.shieldkv.client.internal.rpc.JobTicket;
import org.shieldkv.internal.offload.Workers;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.engine.JobRunner;
import org.shieldkv.rocksdb.internal.offload.Job;
import org.shieldkv.server.internal.calls.Call;
import org.shieldkv.server.internal.calls.Gate;
import org.shieldkv.server.internal.monitoring.ServerMetrics;
import org.shieldkv.server.internal.role.Role;
import org.slf4j.LoggerFactory;

/**
 * The service {@code Compaction} of {@code jobs.proto}. It has no state and no keys of its own: the
 * key service vouches for each job before a byte of it is read.
 */
public final class CompactionRole implements Role {

  private final int slots;
  private final Semaphore room;
  private final JobRunner runner;
  private final GrantedPaths paths;
  private final JobCalls service;

  public CompactionRole(ShieldSettings settings, Consumer<Runnable> onClose) {
    CompactionRoleConfig config = CompactionRoleConfig.of(settings);
    slots = config.slots();
    room = new Semaphore(slots);
    runner = new JobRunner(settings);
    onClose.accept(runner::close);
    paths = new GrantedPaths(config.paths().stream().map(runner::qualify).toList());
    service = new JobCalls(settings);
    onClose.accept(service::close);
  }

  @Override
  public Demands demands() {
    return new Demands(Limits.MAX_JOB_MESSAGE_BYTES, slots, Demands.USUAL.defaultRate());
  }

  @Override
  public void addGauges(ServerMetrics metrics) {
    metrics.addGauge(
        "shield_compactions_running", "The jobs that this worker is running", this::running);
  }

  private int running() {
    return slots - room.availablePermits();
  }

  @Override
  public List<ServerServiceDefinition> servicesBehind(Gate gate) {
    return List.of(
        ServerServiceDefinition.builder(CompactionGrpc.SERVICE_NAME)
            .addMethod(
                gate.route(
                    CompactionGrpc.getGreetMethod(),
                    "greet",
                    (call, request) ->
                        GreetReply.newBuilder().setHasRoom(running() < slots).build()))
            .addMethod(gate.route(CompactionGrpc.getCompactMethod(), "compact", this::compact))
            .build());
  }

  private CompactReply compact(Call call, CompactRequest request) {
    Job job = admit(call, request.getTicket(), request.getJob().toByteArray());
    if (!room.tryAcquire()) {
      throw Status.RESOURCE_EXHAUSTED
          .withDescription("This worker is at shield.server.compactions")
          .asRuntimeException();
    }
    Context.current().addListener(ended -> job.cancel(), Runnable::run);
    try {
      byte[] result = runner.run(job, service.keysOf(request.getTicket()));
      if (result.length > Workers.MAX_BYTES) {
        throw new ShieldException(Reason.UNSUPPORTED, "The result is over the limit of 16 MiB");
      }
      call.allowed();
      return CompactReply.newBuilder().setResult(ByteString.copyFrom(result)).build();
    } finally {
      room.release();
      if (Context.current().isCancelled()) {
        endForPrimary(request.getTicket());
      }
    }
  }

  private Job admit(Call call, JobTicket ticket, byte[] bytes) {
    String store;
    try {
      store = service.check(ticket, call.host(), bytes);
    } catch (ShieldException e) {
      throw e.reason() == Reason.KEY
          ? call.denial("sent a job that the key service refuses: " + e.getMessage())
          : e;
    }
    Job job = Job.fromBytes(bytes);
    call.subject().with("store", store).with("folder", job.id()).with("bytes", job.inputBytes());
    if (!job.store().equals(store)) {
      throw call.denial("sent a job of another store than its ticket's");
    }
    for (String location : job.locations()) {
      if (!paths.cover(location)) {
        throw call.denial(
            "sent a job for %s, which is missing here or outside shield.server.paths"
                .formatted(Printable.of(location)));
      }
    }
    return job;
  }

  /** The primary may have died. */
  private void endForPrimary(JobTicket ticket) {
    try {
      service.end(ticket);
    } catch (ShieldException e) {
      LoggerFactory.getLogger(CompactionRole.class)
          .info("A cancelled job's ticket is left to expire: {}", e.getMessage());
    }
  }
}
