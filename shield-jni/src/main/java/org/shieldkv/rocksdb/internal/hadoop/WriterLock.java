package org.shieldkv.rocksdb.internal.hadoop;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.rocksdb.internal.storage.RemoteStorage;
import org.shieldkv.rocksdb.internal.storage.RemoteStorage.FencedException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one writer of a folder. Each change to the folder is a rename into or out of this writer's
 * token, so the NameNode itself refuses it once a successor has taken the token, however long this
 * process was paused and wherever. Thread-safe.
 */
final class WriterLock implements RemoteStorage.Lock {
  private static final Logger LOG = LoggerFactory.getLogger(WriterLock.class);
  private static final int BEATS_PER_TIMEOUT = 5;
  private static final long LONGEST_TRUST_MILLIS = 100;
  private static final String RENAMING = "to-";
  private static final String LOG_NAMES = "\\d+\\.log|MANIFEST-\\d+|WALS-\\w+|[\\d-]+\\.vlog";

  private enum State {
    HELD,
    RELEASED,
    TAKEN
  }

  private record Deleted(Path path, long dueNanos) {}

  private final HadoopClient client;
  private final Path folder;
  private final Duration timeout;
  private final Duration deleteDelay;
  private final Runnable onClose;
  private final LockTokens tokens;
  private final Queue<Deleted> deleted = new ConcurrentLinkedQueue<>();
  private volatile State state = State.HELD;
  private volatile long heldUntilNanos = System.nanoTime();
  private @Nullable Future<?> renewal;

  /** It is not held before {@link #acquire}, and must be closed even if that fails. */
  WriterLock(HadoopClient client, Path folder, HdfsConfig config, Runnable onClose) {
    this.client = client.retain();
    this.folder = folder;
    this.timeout = config.lockTimeout();
    this.deleteDelay = config.deleteDelay();
    this.onClose = onClose;
    this.tokens = new LockTokens(client, folder, timeout);
  }

  /** This and the three changes below are called inside {@link HadoopClient#ask}. */
  void acquire(@Nullable WriterLock leader) throws IOException {
    tokens.win();
    long interval = timeout.toMillis() / BEATS_PER_TIMEOUT;
    renewal = client.timer().scheduleWithFixedDelay(() -> renew(leader), 0, interval, MILLISECONDS);
    finishRenames(tokens.own());
    recoverLogs();
    requireHeld();
    client.children(tokens.own()).stream()
        .filter(child -> child.getName().startsWith(LockTokens.TAKEN))
        .forEach(this::deleteLater);
  }

  FSDataOutputStream create(Path file) throws IOException {
    if (!client.isHdfs()) {
      requireHeld();
      return client.create(file);
    }
    Path staged = inToken(LockTokens.randomName("new-"));
    FSDataOutputStream out = fenced(() -> client.create(staged));
    try {
      move(staged, file);
      return out;
    } catch (IOException e) {
      IOUtils.closeStream(out);
      throw e;
    }
  }

  void rename(Path from, Path to) throws IOException {
    Path staged = inToken(RENAMING + to.getName());
    move(from, staged);
    move(staged, to);
  }

  /** The file lives on for a while, for followers that have it open. */
  void delete(Path file) throws IOException {
    Path gone = inToken(LockTokens.randomName("gone-"));
    move(file, gone);
    deleteLater(gone);
  }

  void requireHeld() throws IOException {
    if (state == State.HELD && !client.ask(folder, () -> client.fs().exists(tokens.own()))) {
      noteTaken();
    }
    requireNotTaken();
  }

  @Override
  public long millisHeld() throws IOException {
    while (true) {
      requireNotTaken();
      long nanos = heldUntilNanos - System.nanoTime();
      if (nanos > 0 || state == State.RELEASED) {
        // The clock of a suspended machine stands still, and then only the next beat can tell.
        return Math.min(NANOSECONDS.toMillis(nanos), LONGEST_TRUST_MILLIS);
      }
      client.run(folder, this::beat);
    }
  }

  private void requireNotTaken() throws FencedException {
    if (state == State.TAKEN) {
      throw new FencedException(
          Printable.of(folder)
              + ": another writer has taken the database over, as this one gave no sign of life; close it");
    }
  }

  @Override
  public void close() throws IOException {
    if (renewal != null) {
      renewal.cancel(false);
    }
    try {
      client.run(folder, this::release);
    } finally {
      onClose.run();
      client.release();
    }
  }

  private synchronized void release() throws IOException {
    boolean held = client.fs().exists(tokens.own());
    state = held ? State.RELEASED : State.TAKEN;
    if (held) {
      finishRenames(tokens.own());
      client.fs().delete(tokens.own(), true);
      try {
        client.fs().delete(tokens.own().getParent(), false);
      } catch (IOException anotherContends) {
        // The folder is then that one's to remove.
      }
    }
  }

  private synchronized void noteTaken() {
    if (state == State.HELD) {
      state = State.TAKEN;
      LOG.error(
          "Another writer has taken {} over; this one can only be closed", Printable.of(folder));
    }
  }

  /** They are listed after the takeover, which has stopped the predecessor from adding any. */
  private void recoverLogs() throws IOException {
    List<FileStatus> logs =
        Stream.of(client.fs().listStatus(folder))
            .filter(file -> file.getPath().getName().matches(LOG_NAMES))
            .toList();
    // After a pause of this process, they could be a successor's.
    requireHeld();
    try {
      client.recoverLeases(logs.stream().map(HadoopClient::lastingPath).toList());
    } catch (FileNotFoundException routersKnowNoIds) {
      requireHeld();
      client.recoverLeases(logs.stream().map(FileStatus::getPath).toList());
    }
  }

  /** Where a rename is not atomic, this is what brings back a missing CURRENT. */
  private void finishRenames(Path token) throws IOException {
    for (Path child : client.children(token)) {
      String name = child.getName();
      if (name.startsWith(LockTokens.TAKEN)) {
        finishRenames(child);
      } else if (name.startsWith(RENAMING) && name.length() > RENAMING.length()) {
        client.rename(child, new Path(folder, name.substring(RENAMING.length())));
      }
    }
  }

  private void renew(@Nullable WriterLock leader) {
    try {
      if (leader != null) {
        leader.requireHeld();
      }
      client.run(folder, this::beatAndPurge);
    } catch (FencedException e) {
      // That has been logged.
    } catch (IOException | RuntimeException | Error e) {
      // The timer would not call again after a failure.
      LOG.warn("The writer's lock could not be renewed: {}", Printable.of(e));
    }
  }

  private synchronized void beat() throws IOException {
    long start = System.nanoTime();
    if (state == State.HELD && tokens.beat()) {
      heldUntilNanos = start + timeout.toNanos();
    } else {
      noteTaken();
    }
  }

  private synchronized void beatAndPurge() throws IOException {
    beat();
    long end = System.nanoTime() + timeout.toNanos() / BEATS_PER_TIMEOUT;
    for (Deleted next = deleted.peek();
        state == State.HELD
            && next != null
            && next.dueNanos() - System.nanoTime() <= 0
            && end - System.nanoTime() > 0;
        next = deleted.peek()) {
      client.fs().delete(next.path(), true);
      deleted.remove();
    }
  }

  private void deleteLater(Path path) {
    deleted.add(new Deleted(path, System.nanoTime() + deleteDelay.toNanos()));
  }

  private Path inToken(String name) {
    return new Path(tokens.own(), name);
  }

  private void move(Path from, Path to) throws IOException {
    fenced(HadoopCalls.asOperation(() -> client.rename(from, to)));
  }

  private <T> T fenced(HadoopCalls.Operation<T> operation) throws IOException {
    try {
      return operation.run();
    } catch (FileNotFoundException e) {
      requireHeld();
      throw e;
    }
  }
}
