package org.shieldkv.bench.internal.turns;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ycsb.internal.process.JobProcess;

class TurnsTest {
  private static final long WORK_NANOS = 300_000_000;

  @TempDir Path temp;

  private final List<Turns.Player> players = new ArrayList<>();

  /** Spins for a time on its own clock, and prints when that was on the machine's. */
  static final class Spinner {
    public static void main(String[] args) throws Exception {
      String file = JobProcess.request(String.class);
      if (file.endsWith("quits")) {
        return;
      }
      TurnClock clock = TurnClock.in(Path.of(file));
      Turns.begin(clock);
      long first = System.nanoTime();
      long start = clock.nanoTime();
      while (clock.nanoTime() - start < WORK_NANOS) {
        Thread.onSpinWait();
      }
      System.out.println(first + "\n" + System.nanoTime());
      Turns.end();
    }
  }

  @Test
  void childrenAlternateAndTheirClocksCountOnlyTheirOwnTurns() throws Exception {
    CompletableFuture<List<Long>> one = start("one");
    CompletableFuture<List<Long>> other = start("other");
    CompletableFuture<List<Long>> quitter = start("quits");

    Turns.play(players, 20);

    List<Long> a = one.join();
    List<Long> b = other.join();
    assertThat(Math.max(a.get(0), b.get(0))).isLessThan(Math.min(a.get(1), b.get(1)));
    assertThat(Math.max(a.get(1), b.get(1)) - Math.min(a.get(0), b.get(0)))
        .isGreaterThanOrEqualTo(2 * WORK_NANOS);
    assertThat(quitter.join()).isEmpty();
  }

  private CompletableFuture<List<Long>> start(String name) throws Exception {
    Path file = temp.resolve(name);
    Turns.Player player = new Turns.Player(TurnClock.in(file));
    players.add(player);
    return CompletableFuture.supplyAsync(
            () -> {
              List<String> lines = new ArrayList<>();
              int exitCode =
                  JobProcess.run(
                      Spinner.class,
                      List.of(),
                      file.toString(),
                      line -> {
                        if (!player.takeLine(line)) {
                          lines.add(line);
                        }
                      });
              assertThat(exitCode).as("%s", lines).isZero();
              return lines.stream().map(Long::valueOf).toList();
            },
            task -> new Thread(task).start())
        .whenComplete((times, failure) -> player.ended());
  }
}
