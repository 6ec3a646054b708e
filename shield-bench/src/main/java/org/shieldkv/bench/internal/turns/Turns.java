package org.shieldkv.bench.internal.turns;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.joining;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * Has child processes take short turns on the machine, by stopping all but one. A shared machine's
 * speed drifts by tens of percent within seconds, and this way the drift hits all of them alike.
 * Their background threads, and their own children, stop with them.
 */
public final class Turns {
  private static final String READY = "ready for turns, as process ";
  private static final long POLL_NANOS = 20_000;
  private static final String DONE = "done with turns";

  /**
   * Java cannot send these signals. At the end of its input, which comes however this process ends,
   * the shell lets the children go on, so that they can exit.
   */
  private static final String SIGNALLER =
      """
      trap '' HUP INT PIPE TERM
      while read -r signal processes; do kill -s "$signal" $processes; echo; done
      kill -s CONT $*
      """;

  /** The parent's view of one child. */
  public static final class Player {
    private final TurnClock clock;
    private final CompletableFuture<String> process = new CompletableFuture<>();
    private final CountDownLatch done = new CountDownLatch(1);
    private long stoppedAtNanos;

    public Player(TurnClock clock) {
      this.clock = clock;
    }

    /** Takes a line of the child's output, and returns whether it was meant for this class. */
    public boolean takeLine(String line) {
      if (line.matches(READY + "[1-9]\\d*( [1-9]\\d*)*")) {
        process.complete(line.substring(READY.length()));
      } else if (line.equals(DONE)) {
        done.countDown();
      }
      return line.startsWith(READY) || line.equals(DONE);
    }

    /** To be called when the child has ended, however it did. */
    public void ended() {
      done.countDown();
      process.complete("");
    }
  }

  private final Writer commands;
  private final BufferedReader answers;

  private Turns(Process shell) {
    this.commands = shell.outputWriter(US_ASCII);
    this.answers = shell.inputReader(US_ASCII);
  }

  /** In the child: waits for its first turn. */
  public static void begin(TurnClock clock) {
    ProcessHandle self = ProcessHandle.current();
    System.out.println(
        READY
            + Stream.concat(Stream.of(self), self.children())
                .map(each -> Long.toString(each.pid()))
                .collect(joining(" ")));
    while (clock.stoppedNanos() == 0) {
      LockSupport.parkNanos(MILLISECONDS.toNanos(1));
    }
  }

  /** In the child: gives up its turns. It goes on when all others have. */
  public static void end() {
    System.out.println(DONE);
  }

  /** Waits until all have begun, and returns when all have ended. */
  public static void play(List<Player> players, long turnMillis)
      throws IOException, InterruptedException {
    players.forEach(player -> player.process.join());
    List<Player> playing = new ArrayList<>(players);
    playing.removeIf(player -> player.done.getCount() == 0);
    List<String> command = new ArrayList<>(List.of("sh", "-c", SIGNALLER, "sh"));
    playing.forEach(player -> command.add(player.process.join()));
    Process shell =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
    Turns turns = new Turns(shell);
    try (turns.commands;
        turns.answers) {
      turns.rotate(playing, turnMillis);
    } finally {
      shell.onExit().join();
    }
  }

  private void rotate(List<Player> playing, long turnMillis)
      throws IOException, InterruptedException {
    for (Player player : playing) {
      stop(player);
    }
    while (!playing.isEmpty()) {
      Player player = playing.remove(0);
      player.clock.addStop(Math.max(1, System.nanoTime() - player.stoppedAtNanos));
      signal("CONT", player);
      if (!player.done.await(turnMillis, MILLISECONDS)) {
        playing.add(player);
      }
      stop(player);
    }
  }

  private void stop(Player player) throws IOException {
    signal("STOP", player);
    // On a busy machine the signal can take milliseconds to arrive.
    while (Stream.of(player.process.join().split(" ", -1)).anyMatch(Turns::isRunning)) {
      LockSupport.parkNanos(POLL_NANOS);
    }
    player.stoppedAtNanos = System.nanoTime();
  }

  private static boolean isRunning(String process) {
    try {
      String stat = Files.readString(Path.of("/proc", process, "stat"));
      return "RSD".indexOf(stat.charAt(stat.lastIndexOf(')') + 2)) >= 0;
    } catch (IOException ended) {
      return false;
    }
  }

  private void signal(String name, Player player) throws IOException {
    commands.write(name + " " + player.process.join() + "\n");
    commands.flush();
    if (answers.readLine() == null) {
      throw new IOException("The shell that stops and continues the contenders has ended");
    }
  }
}
