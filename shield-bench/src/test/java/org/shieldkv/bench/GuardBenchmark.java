package org.shieldkv.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.shieldkv.ShieldSettings;
import org.shieldkv.bench.internal.trial.Organisation;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.ranger.internal.audit.Caller;
import org.shieldkv.ranger.internal.enforcement.Policies;
import org.shieldkv.server.internal.store.Backends;
import org.shieldkv.server.internal.store.Guard;
import org.shieldkv.ycsb.internal.store.GuardedValues;
import org.shieldkv.ycsb.internal.store.Values;

/**
 * What many labels and users cost the guard itself. All records are in memory, so no read from
 * storage hides it.
 */
@State(Scope.Benchmark)
@Fork(value = 1, jvmArgs = "-Xmx2g")
@OutputTimeUnit(TimeUnit.MICROSECONDS)
public class GuardBenchmark {
  private static final int USERS = 1000;
  private static final int RECORDS = 100_000;

  @Param({"1", "65536"})
  int labels;

  private final Random random = new Random(1);
  private Path folder;
  private Guard guard;
  private List<Values> users;
  private int newcomer = 1;

  @Setup
  public void load() throws Exception {
    folder = Files.createTempDirectory("shield-jmh");
    Organisation organisation = new Organisation(labels, USERS);
    ShieldSettings values =
        ShieldSettings.of(organisation.settingsIn(folder)).toBuilder()
            .key(Entropy.bytes(32))
            .build();
    guard = new Guard(values, Backends.open(values), Policies.Observer.NONE);
    organisation.createLabels(guard.callsOf(new Caller(Organisation.user(0), "")));
    users =
        IntStream.range(0, USERS)
            .<Values>mapToObj(
                user ->
                    new GuardedValues(
                        guard.callsOf(new Caller(Organisation.user(user), "")),
                        organisation::labelOf,
                        false))
            .toList();
    for (int record = 0; record < RECORDS; record++) {
      users.get(0).put(key(record), new byte[100]);
    }
  }

  @TearDown
  public void remove() throws IOException {
    guard.close();
    com.google.common.io.MoreFiles.deleteRecursively(folder);
  }

  @Benchmark
  @BenchmarkMode(Mode.SingleShotTime)
  @Warmup(iterations = 0)
  @Measurement(iterations = USERS - 1)
  public byte[] firstGetOfAUser() throws Exception {
    return get(newcomer++);
  }

  @Benchmark
  @BenchmarkMode(Mode.AverageTime)
  @Warmup(iterations = 3, time = 2)
  @Measurement(iterations = 3, time = 2)
  public byte[] getAsOneUser() throws Exception {
    return get(1);
  }

  /** With many labels, hardly any decision is one that the guard remembers. */
  @Benchmark
  @BenchmarkMode(Mode.AverageTime)
  @Warmup(iterations = 3, time = 2)
  @Measurement(iterations = 3, time = 2)
  public byte[] getAsAnyUser() throws Exception {
    return get(random.nextInt(USERS));
  }

  private byte[] get(int user) throws Exception {
    return Objects.requireNonNull(users.get(user).get(key(random.nextInt(RECORDS))));
  }

  private static byte[] key(int record) {
    return ("record" + record).getBytes(UTF_8);
  }
}
