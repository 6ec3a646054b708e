package org.shieldkv.server.internal.traffic;

import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.shieldkv.server.internal.traffic.ClientConnection.Client;
import org.shieldkv.server.internal.traffic.ClientConnection.Job;
import org.shieldkv.server.internal.traffic.ClientConnection.Upload;

/**
 * Decides whose request is read and whose call runs next. While a connection's share of memory is
 * spent, its large requests are not read and its calls do not start. While its client's share is
 * spent they wait too, and that client's stalled connections are closed. While the whole is spent,
 * so are all others that hold memory and are stalled or slow. Thread-safe.
 */
public final class TrafficControl {
  /** How often {@link #sweep} is to be called. */
  public static final Duration SWEEP_INTERVAL = Duration.ofMillis(50);

  /** A connection is stalled after this long without a byte moved. */
  private static final Duration PAUSE = Duration.ofMillis(250);

  /** It is slow once one request or reply has taken this long. */
  private static final Duration SLOW_TRANSFER = Duration.ofSeconds(3);

  /** After this long, the connection is closed even if nobody waits. */
  private static final Duration LONGEST_TRANSFER = Duration.ofMinutes(2);

  /**
   * A client whose connection had to be closed goes behind the others, as if it had run this long.
   */
  private static final Duration PENALTY = Duration.ofSeconds(1);

  /** A new client starts this far behind, so that a crowd of new ones does not stop the others. */
  private static final Duration NEW_CLIENT_DELAY = Duration.ofMillis(100);

  /** A client that asks for little gets ahead of the others by at most this much. */
  private static final Duration MAX_CREDIT = Duration.ofSeconds(1);

  private static final Comparator<ClientConnection> FAIR_ORDER =
      Comparator.comparingLong(link -> link.client.usedNanos);

  private final Capacity capacity;
  private final Executor threads;
  private final Consumer<String> onClosed;
  private final ByteBudget openCalls;
  private final ByteBudget requests;
  private final ByteBudget replies;
  private final Map<String, Client> clients = new HashMap<>();
  private final Set<ClientConnection> withUploads = new LinkedHashSet<>();
  private final Set<ClientConnection> withJobs = new LinkedHashSet<>();
  private int running;
  private long workBytes;

  /** The use of the client that was served last. */
  private long clockNanos;

  /** {@code onClosed} gets the name of each client that loses a connection, and must not block. */
  public TrafficControl(Capacity capacity, Executor threads, Consumer<String> onClosed) {
    this.capacity = capacity;
    this.threads = threads;
    this.onClosed = onClosed;
    openCalls = new ByteBudget(capacity.openCallBytes());
    requests = new ByteBudget(capacity.transferBytes());
    replies = new ByteBudget(capacity.transferBytes());
  }

  /** The link ends with the connection. */
  public ClientConnection open(String name, AcceptedSocket wire) {
    ClientConnection link = join(name, wire);
    wire.whenClosed(() -> end(link));
    return link;
  }

  /** Runs the job when it is its client's turn, and there is room for it and for a reply. */
  public synchronized void submit(ClientConnection link, Job job) {
    if (!link.closed) {
      link.jobs.add(job);
      enqueue(withJobs, link);
    }
  }

  /** Counts a reply until {@link #endCall} is called with the same job. */
  public synchronized void holdReply(ClientConnection link, Job job, long bytes) {
    if (!link.closed) {
      replies.add(link, bytes);
      link.startTransfer(job);
    }
  }

  /** Drops a job that is still waiting, and gives back the bytes of its reply. */
  public synchronized void endCall(ClientConnection link, Job job, long replyBytes) {
    if (!link.closed) {
      link.jobs.remove(job);
      link.transfers.remove(job);
      replies.add(link, -replyBytes);
      dispatch();
    }
  }

  /** Closes the connections that have taken too long, or have become slow while others wait. */
  public synchronized void sweep() {
    long now = System.nanoTime();
    openCalls.holders().stream()
        .filter(link -> link.lagNanos(now) > LONGEST_TRANSFER.toNanos())
        .toList()
        .forEach(this::evict);
    dispatch();
  }

  public synchronized long bytesInTransit() {
    return openCalls.totalBytes() + requests.totalBytes() + replies.totalBytes();
  }

  /**
   * Counts bytes that the client may send without asking. Past the limit, the largest holder is
   * closed.
   */
  synchronized void holdUnasked(ClientConnection link, long bytes) {
    if (!link.closed) {
      openCalls.add(link, bytes);
      while (!openCalls.fitsTotal(0)) {
        evict(openCalls.largestHolder());
      }
    }
  }

  /** Says whether the server is waiting for the client to send more of {@code request}. */
  synchronized void await(ClientConnection link, Object request, boolean awaited) {
    if (awaited) {
      link.startTransfer(request);
    } else {
      link.transfers.remove(request);
    }
  }

  /** Starts the upload when there is room for it. */
  synchronized void askFor(ClientConnection link, Upload upload) {
    if (!link.closed) {
      link.uploads.add(upload);
      enqueue(withUploads, link);
    }
  }

  /** Gives back all that a request has held. */
  synchronized void endRequest(
      ClientConnection link, Object request, long unaskedBytes, @Nullable Upload upload) {
    if (!link.closed) {
      link.transfers.remove(request);
      openCalls.add(link, -unaskedBytes);
      if (upload != null && !link.uploads.remove(upload)) {
        requests.add(link, -upload.bytes());
        dispatch();
      }
    }
  }

  private synchronized ClientConnection join(String name, AcceptedSocket wire) {
    // A client keeps its penalties when it connects again.
    clients.values().removeIf(client -> client.links == 0 && client.usedNanos <= clockNanos);
    Client client =
        clients.computeIfAbsent(
            name, first -> new Client(name, clockNanos + NEW_CLIENT_DELAY.toNanos()));
    client.links++;
    return new ClientConnection(wire, client);
  }

  private synchronized void end(ClientConnection link) {
    forget(link);
    dispatch();
  }

  private void enqueue(Set<ClientConnection> queue, ClientConnection link) {
    link.client.usedNanos = Math.max(link.client.usedNanos, clockNanos - MAX_CREDIT.toNanos());
    queue.add(link);
    dispatch();
  }

  private void dispatch() {
    while (startUpload() || startJob()) {
      // Each start changes whose turn it is.
    }
  }

  private boolean startUpload() {
    withUploads.removeIf(link -> link.uploads.isEmpty());
    ClientConnection link = next(withUploads, requests, each -> each.uploads.element().bytes());
    if (link == null) {
      return false;
    }
    Upload upload = link.uploads.remove();
    requests.add(link, upload.bytes());
    link.wire.channel().eventLoop().execute(upload.start());
    return true;
  }

  private boolean startJob() {
    withJobs.removeIf(link -> link.jobs.isEmpty());
    // The size of a reply is not known yet, so the jobs that are running may pass the limit.
    ClientConnection link = running < capacity.threads() ? next(withJobs, replies, each -> 0) : null;
    if (link == null
        || (running > 0 && workBytes + link.jobs.element().workBytes() > capacity.workBytes())) {
      return false;
    }
    Job job = link.jobs.remove();
    running++;
    workBytes += job.workBytes();
    clockNanos = Math.max(clockNanos, link.client.usedNanos);
    // Its client's other connections come first next time.
    withJobs.remove(link);
    withJobs.add(link);
    threads.execute(() -> run(link, job));
    return true;
  }

  private void run(ClientConnection link, Job job) {
    long start = System.nanoTime();
    try {
      job.work().run();
    } finally {
      finish(link, job, System.nanoTime() - start);
    }
  }

  private synchronized void finish(ClientConnection link, Job job, long nanos) {
    running--;
    workBytes -= job.workBytes();
    link.client.usedNanos += nanos;
    dispatch();
  }

  /** The link whose turn it is, if there is room for what it needs. */
  private @Nullable ClientConnection next(Set<ClientConnection> queue, ByteBudget budget, ToLongFunction<ClientConnection> need) {
    Set<Client> full = new HashSet<>();
    while (true) {
      ClientConnection first = null;
      for (ClientConnection link : queue) {
        if ((first == null || FAIR_ORDER.compare(link, first) < 0)
            && !full.contains(link.client)
            && budget.fitsLink(link, need.applyAsLong(link))) {
          first = link;
        }
      }
      if (first == null) {
        return null;
      }
      Client client = first.client;
      long bytes = need.applyAsLong(first);
      if (!budget.fitsClient(first, bytes)) {
        // It keeps only itself waiting, so a transfer that moves may take its time.
        if (!evictSlowest(budget, link -> link.client.equals(client), false)) {
          full.add(client);
        }
      } else if (budget.fitsTotal(bytes)) {
        return first;
      } else if (!evictSlowest(budget, link -> true, true)) {
        return null;
      }
    }
  }

  private boolean evictSlowest(ByteBudget budget, Predicate<ClientConnection> among, boolean evenIfMoving) {
    long now = System.nanoTime();
    List<ClientConnection> holders = budget.holders().stream().filter(among).toList();
    // One that holds little is not worth closing for a short pause.
    long much = holders.stream().mapToLong(budget::bytesOf).sum() / Math.max(1, 2 * holders.size());
    Optional<ClientConnection> slowest =
        holders.stream()
            .filter(link -> evenIfMoving || link.isStalled(PAUSE))
            .filter(
                link ->
                    link.lagNanos(now) > SLOW_TRANSFER.toNanos()
                        || (link.isStalled(PAUSE) && budget.bytesOf(link) >= much))
            .max(Comparator.comparingLong(link -> link.lagNanos(now)));
    slowest.ifPresent(this::evict);
    return slowest.isPresent();
  }

  private void evict(ClientConnection link) {
    link.client.usedNanos = Math.max(link.client.usedNanos, clockNanos + PENALTY.toNanos());
    forget(link);
    link.wire.close();
    onClosed.accept(link.client.name);
  }

  private void forget(ClientConnection link) {
    if (!link.closed) {
      link.closed = true;
      link.client.links--;
      link.jobs.clear();
      link.uploads.clear();
      withJobs.remove(link);
      withUploads.remove(link);
      List.of(openCalls, requests, replies).forEach(budget -> budget.forget(link));
    }
  }
}
