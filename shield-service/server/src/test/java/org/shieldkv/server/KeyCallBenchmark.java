package org.shieldkv.server;

import static org.shieldkv.server.Deployment.STORE;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.KeySource;

/** One call for one key over loopback, with TLS, the grant check and the audit line. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.SampleTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 3, time = 5)
@Measurement(iterations = 3, time = 3)
@Fork(1)
public class KeyCallBenchmark {
  /** More than a host keeps in memory, so that going round them never hits. */
  private static final int IDS = 10_000;

  private Deployment service;
  private KeySource host;
  private List<KeyId> ids;
  private int next;

  @Setup
  public void start() throws IOException {
    service = new Deployment(Files.createTempDirectory("shield-jmh"));
    service.serverSettings.set("shield.server.rate", "1000000");
    host = service.startNew().host("a");
    KeySource other = service.open(service.settingsOf("b").set("shield.key.spares", "255"));
    ids = Stream.generate(() -> other.issue(STORE).id()).limit(IDS).toList();
  }

  @TearDown
  public void stop() throws IOException {
    service.close();
    MoreFiles.deleteRecursively(service.folder, RecursiveDeleteOption.ALLOW_INSECURE);
  }

  @Benchmark
  public DataKey issue() {
    return host.issue(STORE);
  }

  @Benchmark
  public DataKey resolve() {
    return host.resolve(STORE, ids.get(next++ % IDS));
  }
}
