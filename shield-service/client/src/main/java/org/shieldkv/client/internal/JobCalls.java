package org.shieldkv.client.internal;

import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.List;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.internal.rpc.CheckJobRequest;
import org.shieldkv.client.internal.rpc.JobKey;
import org.shieldkv.client.internal.rpc.JobTicket;
import org.shieldkv.client.internal.rpc.JobsGrpc;
import org.shieldkv.client.internal.rpc.OpenJobRequest;
import org.shieldkv.client.internal.rpc.ResolveInputRequest;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.KeySource;

/** The calls of the service {@code Jobs} in {@code jobs.proto}. Thread-safe. */
public final class JobCalls implements AutoCloseable {
  private final Replicas replicas;

  public JobCalls(ShieldSettings settings) {
    replicas = new Replicas(settings);
  }

  public JobTicket open(
      String store, String worker, List<KeyId> inputs, byte[] job, Duration lifetime) {
    OpenJobRequest.Builder request =
        OpenJobRequest.newBuilder()
            .setStore(store)
            .setWorker(worker)
            .setDigest(digest(job))
            .setLifetimeSeconds(lifetime.toSeconds());
    inputs.forEach(id -> request.addInputFingerprints(ByteString.fromHex(id.fingerprint())));
    return replicas.call(JobsGrpc.getOpenMethod(), request.build());
  }

  /** Fails unless {@code primary} has opened this very job for this host. Returns its store. */
  public String check(JobTicket ticket, String primary, byte[] job) {
    CheckJobRequest.Builder request =
        CheckJobRequest.newBuilder().setTicket(ticket).setPrimary(primary).setDigest(digest(job));
    return replicas.call(JobsGrpc.getCheckMethod(), request.build()).getStore();
  }

  /** The keys of one job. It keeps none. */
  public KeySource keysOf(JobTicket ticket) {
    return new KeySource() {
      @Override
      public DataKey issue(String store) {
        JobKey key = replicas.call(JobsGrpc.getIssueOutputMethod(), ticket);
        return ServiceKeys.toKey(key.getId(), key.getSecret());
      }

      @Override
      public DataKey resolve(String store, KeyId id) {
        ResolveInputRequest request =
            ResolveInputRequest.newBuilder()
                .setTicket(ticket)
                .setId(ByteString.copyFrom(id.toBytes()))
                .build();
        return ServiceKeys.toKey(
            id, replicas.call(JobsGrpc.getResolveInputMethod(), request).getSecret());
      }
    };
  }

  /** Returns whether the worker is still trusted. It works on an interrupted thread too. */
  public boolean end(JobTicket ticket) {
    boolean interrupted = Thread.interrupted();
    try {
      return replicas.call(JobsGrpc.getEndMethod(), ticket).getWorkerIsTrusted();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public void close() {
    replicas.close();
  }

  private static ByteString digest(byte[] job) {
    return ByteString.copyFrom(Sha256.digest(job));
  }
}
