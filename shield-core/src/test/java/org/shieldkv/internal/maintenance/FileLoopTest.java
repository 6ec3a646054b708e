package org.shieldkv.internal.maintenance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class FileLoopTest {
  private static final List<Integer> FILES = IntStream.range(0, 500).boxed().toList();

  private static FileLoop<Integer> loop(FileLoop.Observer observer) {
    return new FileLoop<>(FILES, file -> file, file -> 10, observer);
  }

  @Test
  @Timeout(60)
  void filesAreWorkedOnTogetherAndReportedInTheirOrder() throws IOException {
    assumeTrue(Runtime.getRuntime().availableProcessors() > 1);
    CompletableFuture<Integer> lastIsDone = new CompletableFuture<>();

    Findings findings =
        loop(FileLoop.Observer.NONE)
            .inParallel(
                (file, own, position) -> {
                  if (file == 0) {
                    lastIsDone.join();
                  }
                  own.leave(file);
                  if (file == FILES.size() - 1) {
                    lastIsDone.complete(file);
                  }
                });

    assertThat(findings.remaining()).isEqualTo(FILES.stream().map(String::valueOf).toList());
  }

  @Test
  void noStepStartsOnceTheObserverHasThrown() {
    AtomicInteger steps = new AtomicInteger();
    AtomicInteger updates = new AtomicInteger();
    RuntimeException stop = new IllegalStateException();
    FileLoop<Integer> loop =
        loop(
            (file, done, total) -> {
              if (updates.incrementAndGet() == 20) {
                throw stop;
              }
            });

    assertThatThrownBy(() -> loop.inParallel((file, own, position) -> steps.incrementAndGet()))
        .isSameAs(stop);

    assertThat(updates).hasValue(20);
    assertThat(steps).hasValueLessThan(20);
  }

  @Test
  void aFailedStepIsWhatTheCallerGets() {
    IOException full = new IOException("The disk is full");
    FileLoop.Step<Integer> step =
        (file, own, position) -> {
          if (file == 77) {
            throw full;
          }
        };

    assertThatThrownBy(() -> loop(FileLoop.Observer.NONE).inParallel(step)).isSameAs(full);
  }

  @Test
  void anInterruptStopsTheWorkAndIsKept() {
    Thread.currentThread().interrupt();

    assertThatThrownBy(() -> loop(FileLoop.Observer.NONE).inParallel((file, own, position) -> {}))
        .isInstanceOf(InterruptedIOException.class);

    assertThat(Thread.interrupted()).isTrue();
  }
}
