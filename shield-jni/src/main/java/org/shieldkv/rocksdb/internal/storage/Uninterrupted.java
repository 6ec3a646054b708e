package org.shieldkv.rocksdb.internal.storage;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.InterruptedIOException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.Stream;

/**
 * Runs what RocksDB asks of Java so that no interrupt can fail it. One thread writes for all that
 * wait behind it, and a failure there stops them all; stock RocksDB ignores interrupts. The caller
 * keeps its interrupt status.
 */
public final class Uninterrupted {
  /** Work that may block. It must not need a lock that its caller holds. */
  public interface Task<T, E extends Exception> {
    T run() throws E;
  }

  /** Nobody else knows such a thread, so nobody interrupts it. */
  private static final class CallThread extends Thread {
    CallThread(Runnable work) {
      super(work, "shield-call");
      setDaemon(true);
    }
  }

  private static final Executor THREADS =
      new ThreadPoolExecutor(
          0, Integer.MAX_VALUE, 5, SECONDS, new SynchronousQueue<>(), CallThread::new);

  private static final int MAX_CAUSES = 20;

  private Uninterrupted() {}

  /** On another thread, which costs some microseconds. */
  @SuppressWarnings("unchecked") // A task throws nothing else that is checked.
  public static <T, E extends Exception> T run(Task<T, E> task) throws E {
    if (Thread.currentThread() instanceof CallThread) {
      return task.run();
    }
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    CompletableFuture<T> outcome = new CompletableFuture<>();
    THREADS.execute(
        () -> {
          Thread.currentThread().setContextClassLoader(loader);
          try {
            outcome.complete(task.run());
          } catch (Exception | Error e) {
            outcome.completeExceptionally(e);
          }
          Thread.currentThread().setContextClassLoader(null);
        });
    Throwable failure = outcome.handle((result, thrown) -> thrown).join();
    if (failure instanceof Error error) {
      throw error;
    }
    if (failure != null) {
      throw (E) failure;
    }
    return outcome.join();
  }

  /** On this thread, for a task that an interrupt in its middle cannot fail. */
  public static <T, E extends Exception> T runHere(Task<T, E> task) throws E {
    boolean interrupted = Thread.interrupted();
    try {
      return task.run();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** On this thread, and again on another if an interrupt has failed it. That must do no harm. */
  public static <T, E extends Exception> T runHereFirst(Task<T, E> task) throws E {
    return runHere(
        () -> {
          try {
            return task.run();
          } catch (Exception e) {
            if (!Thread.currentThread().isInterrupted() && !wasInterrupted(e)) {
              throw e;
            }
            Thread.currentThread().interrupt();
            return run(task);
          }
        });
  }

  /** These two clear the status, and not all code sets it again. Subclasses are timeouts. */
  private static boolean wasInterrupted(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .limit(MAX_CAUSES)
        .anyMatch(
            e -> e instanceof InterruptedException || e.getClass() == InterruptedIOException.class);
  }
}
