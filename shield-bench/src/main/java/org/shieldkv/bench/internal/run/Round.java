package org.shieldkv.bench.internal.run;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.shieldkv.bench.internal.trial.Measurement;
import org.shieldkv.bench.internal.trial.Trial;
import org.shieldkv.bench.internal.turns.TurnClock;
import org.shieldkv.bench.internal.turns.Turns;

/** Runs the trials of one round side by side, with their timed parts in {@link Turns}. */
final class Round {
  private Round() {}

  /** Returns a measurement for each trial, in order. */
  static List<Measurement> inTurns(List<Trial> trials, long turnMillis) throws IOException {
    List<Turns.Player> players = new ArrayList<>();
    for (Trial trial : trials) {
      players.add(new Turns.Player(TurnClock.in(trial.clockFile())));
    }
    List<CompletableFuture<Measurement>> results = new ArrayList<>();
    for (int i = 0; i < trials.size(); i++) {
      Trial trial = trials.get(i);
      Turns.Player player = players.get(i);
      results.add(
          CompletableFuture.supplyAsync(
                  () -> trial.measure(player::takeLine), task -> new Thread(task).start())
              .whenComplete((result, failure) -> player.ended()));
    }
    try {
      Turns.play(players, turnMillis);
      CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new)).join();
      return results.stream().map(CompletableFuture::join).toList();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The benchmark was interrupted");
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
