package org.shieldkv.client.internal;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.ShieldSettings.Issuer;
import org.shieldkv.client.internal.rpc.JobTicket;
import org.shieldkv.client.internal.tls.Credentials;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.keysource.KeySourcesConfig;
import org.shieldkv.internal.offload.Workers;
import org.shieldkv.internal.offload.WorkersConfig;
import org.shieldkv.keys.KeyId;

/** Gives each job to the worker that has the fewest of ours. */
public final class WorkerPool implements Workers {
  /** What makes {@code shield.compaction.workers} work once this jar is on the class path. */
  public static final class PoolProvider implements Provider {
    @Override
    public Workers connect(ShieldSettings settings) {
      return new WorkerPool(settings);
    }
  }

  private final Duration callTimeout;
  private final Duration jobTimeout;
  private final JobCalls service;
  private final List<Worker> workers;

  private WorkerPool(ShieldSettings settings) {
    callTimeout = ServiceConfig.of(settings, "shield.compaction.workers").timeout();
    KeySourcesConfig keys = KeySourcesConfig.of(settings);
    boolean serviceIssues =
        keys.issuer().map(Issuer.SERVICE::equals).orElse(keys.application().isEmpty());
    if (!serviceIssues) {
      throw new ShieldException(
          Reason.SETTINGS,
          "Workers write tables under the key service's keys; set shield.key.source=service, or remove shield.compaction.workers");
    }
    WorkersConfig config = WorkersConfig.of(settings);
    jobTimeout = config.timeout();
    Credentials credentials = Credentials.ofClient(settings);
    service = new JobCalls(settings);
    workers = config.workers().stream().map(address -> new Worker(address, credentials)).toList();
  }

  @Override
  public Optional<byte[]> run(String store, List<KeyId> inputKeys, byte[] job) {
    if (inputKeys.stream().anyMatch(id -> KeyOrigin.of(id).type() != KeyOrigin.SERVICE)) {
      return Optional.empty();
    }
    for (Worker worker : candidates()) {
      try {
        Optional<byte[]> result =
            worker
                .greet(callTimeout)
                .map(name -> open(store, name, inputKeys, job))
                .flatMap(ticket -> runOn(worker, ticket, job));
        if (result.isPresent()) {
          return result;
        }
      } catch (ShieldException e) {
        if (!Thread.currentThread().isInterrupted()) {
          worker.backOff();
        }
        throw e;
      }
    }
    return Optional.empty();
  }

  @Override
  public void close() {
    workers.forEach(Worker::close);
    service.close();
  }

  private List<Worker> candidates() {
    Map<Worker, Integer> jobs = new HashMap<>();
    workers.stream()
        .filter(worker -> !worker.isBackingOff())
        .forEach(worker -> jobs.put(worker, worker.jobs()));
    List<Worker> candidates = new ArrayList<>(jobs.keySet());
    Collections.shuffle(candidates);
    candidates.sort(Comparator.comparing(jobs::get));
    return candidates;
  }

  private JobTicket open(String store, String worker, List<KeyId> inputKeys, byte[] job) {
    Duration lifetime = jobTimeout.plus(callTimeout);
    try {
      return service.open(store, worker, inputKeys, job, lifetime);
    } catch (ShieldException e) {
      // Only a refusal can be about this worker.
      if (e.reason() != Reason.KEY && !Thread.currentThread().isInterrupted()) {
        workers.forEach(Worker::backOff);
      }
      throw e;
    }
  }

  private Optional<byte[]> runOn(Worker worker, JobTicket ticket, byte[] job) {
    Optional<byte[]> result;
    try {
      result = worker.compact(ticket, job, jobTimeout);
    } catch (ShieldException e) {
      try {
        service.end(ticket);
      } catch (ShieldException expiresInstead) {
        e.addSuppressed(expiresInstead);
      }
      throw e;
    }
    if (!service.end(ticket)) {
      throw worker.failure("it was revoked, or lost its grant, during the job");
    }
    return result;
  }
}
