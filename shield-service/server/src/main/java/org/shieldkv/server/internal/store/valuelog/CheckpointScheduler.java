package org.shieldkv.server.internal.store.valuelog;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.server.internal.store.valuelog.files.LogPosition;
import org.shieldkv.server.internal.store.valuelog.index.Index;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides when to make a checkpoint and when to collect, and does both on one thread. */
final class CheckpointScheduler {
  private static final Logger LOG = LoggerFactory.getLogger(CheckpointScheduler.class);
  private static final Duration TICK = Duration.ofSeconds(1);
  private static final Duration LONGEST_INTERVAL = Duration.ofMinutes(5);

  /** With fewer bytes written in a tick, the store is idle. */
  private static final int IDLE_BYTES = 64 << 10;

  /** A due checkpoint waits until the collector has read this many times what writers wrote. */
  private static final int COLLECTOR_SHARE = 4;

  private static final double THOROUGH_GARBAGE = 0.01;

  private final WritePath writePath;
  private final Checkpointer checkpointer;
  private final GarbageCollector collector;
  private final Index index;
  private final ReentrantLock lock = new ReentrantLock(true);
  private final Thread thread = new Thread(this::loop, "shield-checkpoints");
  private final LongAdder written = new LongAdder();
  private volatile boolean stopping;
  private long writtenAtCheckpoint;
  private long collectedSinceCheckpoint;
  private long checkpointAtNanos = System.nanoTime();

  CheckpointScheduler(
      WritePath writePath, Checkpointer checkpointer, GarbageCollector collector, Index index) {
    this.writePath = writePath;
    this.checkpointer = checkpointer;
    this.collector = collector;
    this.index = index;
  }

  void start() {
    thread.setDaemon(true);
    thread.start();
  }

  void noteWritten(long bytes) {
    written.add(bytes);
    if (writePath.fill() >= WritePath.DUE) {
      LockSupport.unpark(thread);
    }
  }

  void checkpoint() {
    underLock(
        () -> {
          writtenAtCheckpoint = written.sum();
          collectedSinceCheckpoint = 0;
          checkpointer.run(writePath.freeze(), collector.takeEmptied());
          checkpointAtNanos = System.nanoTime();
        });
  }

  /** Collects all the garbage that there is now. A log that cannot be read fails it. */
  void collectAll() {
    underLock(
        () -> {
          writePath.endLog();
          checkpoint();
          LogPosition start = checkpointer.position();
          collector.startAfresh(start);
          while (collector.collect(start, THOROUGH_GARBAGE) >= 0) {
            if (writePath.fill() >= WritePath.DUE) {
              checkpoint();
            }
          }
          checkpoint();
          index.compact();
        });
  }

  /** Ends with a checkpoint, so that the next start has nothing to replay. */
  void stop() {
    stopping = true;
    LockSupport.unpark(thread);
    Uninterruptibles.joinUninterruptibly(thread);
    try {
      underLock(
          () -> {
            if (writePath.isSound() && (writePath.fill() > 0 || collector.hasEmptied())) {
              checkpoint();
            }
            // No later call may reach the index.
            writePath.fail(new ShieldException(Reason.CLOSED, "The store is closed"));
          });
    } catch (ShieldException e) {
      LOG.warn("The store closes without a checkpoint: {}", e.getMessage());
    }
  }

  private void loop() {
    long tickAtNanos = System.nanoTime();
    long writtenAtTick = 0;
    boolean idle = false;
    while (!stopping && writePath.isSound()) {
      if (System.nanoTime() - tickAtNanos >= TICK.toNanos()) {
        idle = written.sum() - writtenAtTick < IDLE_BYTES;
        tickAtNanos = System.nanoTime();
        writtenAtTick = written.sum();
      }
      if (!tryStep(idle)) {
        LockSupport.parkNanos(TICK.toNanos());
      }
    }
  }

  /** Returns whether there may be more to do. */
  private boolean tryStep(boolean idle) {
    lock.lock();
    try {
      return step(idle);
    } catch (ShieldException e) {
      LOG.warn(
          "{}: {}",
          writePath.isSound() ? "A value log is not collected" : "The store has failed",
          e.getMessage());
    } catch (RuntimeException | Error e) {
      LOG.warn("{}", writePath.fail(e).getMessage());
    } finally {
      lock.unlock();
    }
    return true;
  }

  private boolean step(boolean idle) {
    boolean due = writePath.fill() >= WritePath.DUE;
    boolean mayCollect =
        !due
            || (writePath.fill() < 1
                && collectedSinceCheckpoint
                    < COLLECTOR_SHARE * (written.sum() - writtenAtCheckpoint));
    int collected =
        mayCollect
            ? collector.collect(
                checkpointer.position(),
                idle ? GarbageCollector.IDLE_GARBAGE : GarbageCollector.BUSY_GARBAGE)
            : -1;
    if (collected >= 0) {
      collectedSinceCheckpoint += collected;
      return true;
    }
    boolean overdue = System.nanoTime() - checkpointAtNanos > LONGEST_INTERVAL.toNanos();
    if (due || (idle && collector.hasEmptied()) || (overdue && writePath.fill() > 0)) {
      checkpoint();
      return true;
    }
    return false;
  }

  private void underLock(Runnable work) {
    lock.lock();
    try {
      work.run();
    } finally {
      lock.unlock();
    }
  }
}
