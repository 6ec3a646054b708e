package org.shieldkv.bench.internal.trial;

import java.io.Closeable;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldSettings;
import org.shieldkv.rocksdb.internal.engine.JobRunner;
import org.shieldkv.rocksdb.internal.offload.Job;
import org.shieldkv.server.ShieldServer;
import org.shieldkv.ycsb.internal.process.JobProcess;

/**
 * The process that runs the compactions of one trial. SHIELD's is the server in its compaction
 * role. The unencrypted one runs the same jobs, which come over a socket in the trial's private
 * folder.
 */
final class TrialWorker implements Closeable {
  private static final String READY = "ready ";
  private static final int SLOTS = 4;

  private final Trial trial;
  private final ProcessHandle process;
  private final int port;

  TrialWorker(Trial trial) throws IOException {
    this.trial = trial;
    CompletableFuture<String> ready = new CompletableFuture<>();
    StringBuilder said = new StringBuilder();
    Thread parent =
        new Thread(
            () -> {
              try {
                JobProcess.run(
                    TrialWorker.class,
                    Trial.JVM_OPTIONS,
                    trial,
                    line -> {
                      if (line.startsWith(READY)) {
                        ready.complete(line);
                      } else if (!ready.isDone()) {
                        said.append(line).append(' ');
                      }
                    });
              } finally {
                ready.complete("");
              }
            });
    parent.setDaemon(true);
    parent.start();
    String[] words = ready.join().split(" ", -1);
    if (words.length == 1) {
      throw new IOException("The compaction worker did not start: " + said);
    }
    process = ProcessHandle.of(Long.parseLong(words[1])).orElseThrow();
    port = Integer.parseInt(words[2]);
  }

  /** For {@code shield.compaction.workers}. */
  String address() {
    return "127.0.0.1:" + port;
  }

  /** Sends a job to the unencrypted worker. */
  Optional<byte[]> runUnencrypted(Job job) throws IOException {
    try (SocketChannel channel = SocketChannel.open(socketOf(trial))) {
      Channels.newOutputStream(channel).write(job.toBytes());
      channel.shutdownOutput();
      return Optional.of(Channels.newInputStream(channel).readAllBytes());
    }
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    Trial trial = JobProcess.request(Trial.class);
    ShieldSettings settings = DatabaseOpener.settings(trial).build();
    if (trial.contender().isShield()) {
      ShieldServer server =
          ShieldServer.start(
              settings.toBuilder()
                  .set("shield.server.roles", "compaction")
                  .set("shield.server.listen", "0")
                  .set("shield.server.paths", trial.keys().getOrDefault("shield.storage", ""))
                  .set("shield.server.compactions", Integer.toString(SLOTS))
                  .set("shield.server.audit.file", Path.of(trial.folder(), "audit.log").toString())
                  .build());
      sayReady(server.port());
      new CountDownLatch(1).await();
    }
    Files.deleteIfExists(socketOf(trial).getPath());
    try (JobRunner runner = new JobRunner(settings);
        ServerSocketChannel server =
            ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(socketOf(trial))) {
      sayReady(0);
      while (server.isOpen()) {
        SocketChannel channel = server.accept();
        new Thread(() -> serve(runner, channel)).start();
      }
    }
  }

  private static void serve(JobRunner runner, SocketChannel channel) {
    try (channel) {
      Job job = Job.fromBytes(Channels.newInputStream(channel).readAllBytes());
      Channels.newOutputStream(channel).write(runner.run(job, null));
    } catch (IOException | ShieldException e) {
      // The trial counts the failure, unless it has closed its database.
      System.err.println(e.getMessage());
    }
  }

  private static void sayReady(int port) {
    System.out.println(READY + ProcessHandle.current().pid() + " " + port);
  }

  private static UnixDomainSocketAddress socketOf(Trial trial) {
    return UnixDomainSocketAddress.of(Path.of(trial.folder(), "worker"));
  }
}
