package org.shieldkv.internal.maintenance;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes a step for each of many files, on every core. The caller's thread does none of that work,
 * and tells the observer of the progress.
 */
public final class FileLoop<T> {
  /** Less work than either of these is over before another thread would pay off. */
  private static final long BYTES_PER_THREAD = 16 << 20;

  private static final int FILES_PER_THREAD = 100;

  /** It may throw to stop the work, which is as safe as any interruption. */
  public interface Observer {
    Observer NONE = (file, doneBytes, totalBytes) -> {};

    void update(String file, long doneBytes, long totalBytes);
  }

  /** Whatever it throws stops the work on all files. */
  public interface Step<T> {
    /** {@code position} takes how far into the file the step has come. */
    void take(T file, Findings findings, LongConsumer position) throws IOException;
  }

  private final List<T> files;
  private final Function<T, Object> paths;
  private final long[] sizes;
  private final Observer observer;
  private final long totalBytes;
  private final BlockingQueue<Runnable> forCaller = new LinkedBlockingQueue<>();
  private final AtomicInteger next = new AtomicInteger();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private long doneBytes;
  private int running;

  public FileLoop(
      List<T> files, Function<T, Object> paths, ToLongFunction<T> sizes, Observer observer) {
    this.files = files;
    this.paths = paths;
    this.sizes = files.stream().mapToLong(sizes).toArray();
    this.observer = observer;
    this.totalBytes = Arrays.stream(this.sizes).sum();
  }

  /** The findings are in the order of the files. */
  public Findings inParallel(Step<T> step) throws IOException {
    long useful = 1 + totalBytes / BYTES_PER_THREAD + files.size() / FILES_PER_THREAD;
    return run((int) Math.min(Runtime.getRuntime().availableProcessors(), useful), step);
  }

  public Findings inOrder(Step<T> step) throws IOException {
    return run(1, step);
  }

  private Findings run(int threads, Step<T> step) throws IOException {
    List<Findings> each = Stream.generate(Findings::new).limit(files.size()).toList();
    for (; running < Math.min(threads, files.size()); running++) {
      new Thread(() -> work(step, each), "shield-maintenance").start();
    }
    boolean interrupted = false;
    while (running > 0) {
      try {
        forCaller.take().run();
      } catch (InterruptedException e) {
        interrupted = true;
        failure.compareAndSet(null, new InterruptedIOException("The work was interrupted"));
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    Throwable thrown = failure.get();
    if (thrown instanceof IOException e) {
      throw e;
    } else if (thrown instanceof RuntimeException e) {
      throw e;
    } else if (thrown != null) {
      throw (Error) thrown;
    }
    Findings all = new Findings();
    each.forEach(all::addAll);
    return all;
  }

  private void work(Step<T> step, List<Findings> each) {
    try {
      for (int i = next.getAndIncrement(); i < files.size(); i = next.getAndIncrement()) {
        LongConsumer position = positionIn(files.get(i), sizes[i]);
        position.accept(0);
        step.take(files.get(i), each.get(i), position);
        position.accept(Long.MAX_VALUE);
      }
    } catch (IOException | RuntimeException | Error e) {
      failure.compareAndSet(null, e);
    } finally {
      forCaller.add(() -> running--);
    }
  }

  /** It waits for the observer, so that a step goes no further than that allows. */
  private LongConsumer positionIn(T file, long size) {
    AtomicLong reached = new AtomicLong();
    return position -> {
      long now = Math.max(reached.get(), Math.min(position, size));
      long gained = now - reached.getAndSet(now);
      CompletableFuture.runAsync(() -> tell(file, gained), forCaller::add).join();
      if (failure.get() != null) {
        throw new CancellationException();
      }
    };
  }

  private void tell(T file, long gained) {
    doneBytes += gained;
    try {
      if (failure.get() == null) {
        observer.update(paths.apply(file).toString(), doneBytes, totalBytes);
      }
    } catch (RuntimeException | Error e) {
      failure.compareAndSet(null, e);
    }
  }
}
