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

  /** A request of 8 MiB queues as if its client had run a second longer, so small ones get past. */
  private static final long QUEUE_NANOS_PER_BYTE = 128;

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

  /** The connection is forgotten when its socket closes. */
  public ClientConnection open(String name, AcceptedSocket socket) {
    ClientConnection connection = join(name, socket);
    socket.whenClosed(() -> end(connection));
    return connection;
  }

  /** Runs the job when it is its client's turn, and there is room for it and for a reply. */
  public synchronized void submit(ClientConnection connection, Job job) {
    if (!connection.closed) {
      connection.jobs.add(job);
      enqueue(withJobs, connection);
    }
  }

  /** Counts a reply until {@link #endCall} is called with the same job. */
  public synchronized void holdReply(ClientConnection connection, Job job, long bytes) {
    if (!connection.closed) {
      replies.add(connection, bytes);
      connection.startTransfer(job);
    }
  }

  /** Drops a job that is still waiting, and gives back the bytes of its reply. */
  public synchronized void endCall(ClientConnection connection, Job job, long replyBytes) {
    if (!connection.closed) {
      connection.jobs.remove(job);
      connection.transfers.remove(job);
      replies.add(connection, -replyBytes);
      dispatch();
    }
  }

  /** Closes the connections that have taken too long, or have become slow while others wait. */
  public synchronized void sweep() {

    openCalls.holders().stream()
        .filter(connection -> connection.lagNanos() > LONGEST_TRANSFER.toNanos())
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
  synchronized void holdUnasked(ClientConnection connection, long bytes) {
    if (!connection.closed) {
      openCalls.add(connection, bytes);
      while (!openCalls.fitsTotal(0)) {
        evict(openCalls.largestHolder());
      }
    }
  }

  /** Says whether the server is waiting for the client to send more of {@code request}. */
  synchronized void await(ClientConnection connection, Object request, boolean awaited) {
    if (awaited) {
      connection.startTransfer(request);
    } else {
      connection.transfers.remove(request);
    }
  }

  /** Starts the upload when there is room for it. */
  synchronized void askFor(ClientConnection connection, Upload upload) {
    if (!connection.closed) {
      connection.uploads.add(upload);
      enqueue(withUploads, connection);
    }
  }

  /** Gives back all that a request has held. */
  synchronized void endRequest(
      ClientConnection connection, Object request, long unaskedBytes, @Nullable Upload upload) {
    if (!connection.closed) {
      connection.transfers.remove(request);
      openCalls.add(connection, -unaskedBytes);
      if (upload != null && !connection.uploads.remove(upload)) {
        requests.add(connection, -upload.bytes());
        dispatch();
      }
    }
  }

  private synchronized ClientConnection join(String name, AcceptedSocket socket) {
    // A client keeps its penalties when it connects again.
    clients.values().removeIf(client -> client.connections == 0 && client.usedNanos <= clockNanos);
    Client client =
        clients.computeIfAbsent(
            name, first -> new Client(name, clockNanos + NEW_CLIENT_DELAY.toNanos()));
    client.connections++;
    return new ClientConnection(socket, client);
  }

  private synchronized void end(ClientConnection connection) {
    forget(connection);
    List.of(openCalls, requests, replies).forEach(budget -> budget.noteClosed(connection));
    dispatch();
  }

  private void enqueue(Set<ClientConnection> queue, ClientConnection connection) {
    connection.client.usedNanos =
        Math.max(connection.client.usedNanos, clockNanos - MAX_CREDIT.toNanos());
    queue.add(connection);
    dispatch();
  }

  private void dispatch() {
    while (startUpload() || startJob()) {
      // Each start changes whose turn it is.
    }
  }

  private boolean startUpload() {
    withUploads.removeIf(connection -> connection.uploads.isEmpty());
    ClientConnection connection =
        next(withUploads, requests, each -> each.uploads.element().bytes());
    if (connection == null) {
      return false;
    }
    Upload upload = connection.uploads.remove();
    requests.add(connection, upload.bytes());
    connection.socket.channel().eventLoop().execute(upload.start());
    return true;
  }

  private boolean startJob() {
    withJobs.removeIf(connection -> connection.jobs.isEmpty());
    // The size of a reply is not known yet, so the jobs that are running may pass the limit.
    ClientConnection connection =
        running < capacity.threads() ? next(withJobs, replies, each -> 0) : null;
    if (connection == null
        || (running > 0
            && workBytes + connection.jobs.element().workBytes() > capacity.workBytes())) {
      return false;
    }
    Job job = connection.jobs.remove();
    running++;
    workBytes += job.workBytes();
    clockNanos = Math.max(clockNanos, connection.client.usedNanos);
    // Its client's other connections come first next time.
    withJobs.remove(connection);
    withJobs.add(connection);
    threads.execute(() -> run(connection, job));
    return true;
  }

  private void run(ClientConnection connection, Job job) {
    long start = System.nanoTime();
    try {
      job.work().run();
    } finally {
      finish(connection, job, System.nanoTime() - start);
    }
  }

  private synchronized void finish(ClientConnection connection, Job job, long nanos) {
    running--;
    workBytes -= job.workBytes();
    connection.client.usedNanos += nanos;
    dispatch();
  }

  /** The connection whose turn it is, if there is room for what it needs. */
  private @Nullable ClientConnection next(
      Set<ClientConnection> queue, ByteBudget budget, ToLongFunction<ClientConnection> need) {
    Set<Client> full = new HashSet<>();
    while (true) {
      ClientConnection first = null;
      long firstTurn = 0;
      for (ClientConnection connection : queue) {
        long turn =
            connection.client.usedNanos + QUEUE_NANOS_PER_BYTE * need.applyAsLong(connection);
        if ((first == null || turn < firstTurn)
            && !full.contains(connection.client)
            && budget.fitsConnection(connection, need.applyAsLong(connection))) {
          first = connection;
          firstTurn = turn;
        }
      }
      if (first == null) {
        return null;
      }
      Client client = first.client;
      long bytes = need.applyAsLong(first);
      if (!budget.fitsClient(first, bytes)) {
        // It keeps only itself waiting, so a transfer that moves may take its time.
        if (!evictSlowest(budget, connection -> connection.client.equals(client), false)) {
          full.add(client);
        }
      } else if (budget.fitsTotal(bytes)) {
        return budget.fitsNow(bytes) ? first : null;
      } else if (!evictSlowest(budget, connection -> true, true)) {
        return null;
      }
    }
  }

  private boolean evictSlowest(
      ByteBudget budget, Predicate<ClientConnection> among, boolean evenIfMoving) {

    List<ClientConnection> holders = budget.holders().stream().filter(among).toList();
    // One that holds little is not worth closing for a short pause.
    long much = holders.stream().mapToLong(budget::bytesOf).sum() / Math.max(1, 2 * holders.size());
    Optional<ClientConnection> slowest =
        holders.stream()
            .filter(connection -> evenIfMoving || connection.isStalled(PAUSE))
            .filter(
                connection ->
                    connection.lagNanos() > SLOW_TRANSFER.toNanos()
                        || (connection.isStalled(PAUSE) && budget.bytesOf(connection) >= much))
            .max(Comparator.comparingLong(ClientConnection::lagNanos));
    slowest.ifPresent(this::evict);
    return slowest.isPresent();
  }

  private void evict(ClientConnection connection) {
    connection.client.usedNanos =
        Math.max(connection.client.usedNanos, clockNanos + PENALTY.toNanos());
    forget(connection);
    connection.socket.close();
    onClosed.accept(connection.client.name);
  }

  private void forget(ClientConnection connection) {
    if (!connection.closed) {
      connection.closed = true;
      connection.client.connections--;
      connection.jobs.clear();
      connection.uploads.clear();
      withJobs.remove(connection);
      withUploads.remove(connection);
      List.of(openCalls, requests, replies).forEach(budget -> budget.forget(connection));
    }
  }
}
