package org.shieldkv.keys;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.keyring.Argon2Cost;
import org.shieldkv.internal.keyring.KeyringFile;
import org.shieldkv.testing.ChildJvm;
import org.shieldkv.testing.ChildProcess;

@Timeout(120)
class KeyringRaceTest {

  @TempDir Path folder;

  private static <T> List<T> race(int threads, Callable<T> task) throws Exception {
    CyclicBarrier start = new CyclicBarrier(threads);
    Callable<T> together =
        () -> {
          start.await();
          return task.call();
        };
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      List<T> results = new ArrayList<>();
      for (Future<T> result : pool.invokeAll(Collections.nCopies(threads, together))) {
        results.add(result.get());
      }
      return results;
    } finally {
      pool.shutdown();
    }
  }

  @Test
  void ofRacingCreatorsExactlyOneWins() throws Exception {
    for (int round = 0; round < 10; round++) {
      ShieldSettings settings = Keys.settings(folder.resolve(round + "/ring"));

      List<String> outcomes =
          race(
              6,
              () -> {
                try (KeyringFile created = KeyringFile.create(settings, Argon2Cost.FOR_TESTS)) {
                  return created.read(contents -> contents.id());
                } catch (ShieldException e) {
                  return e.reason().name();
                }
              });

      try (Keyring keyring = Keyring.open(settings)) {
        assertThat(outcomes).containsOnly("CONFLICT", keyring.id()).containsOnlyOnce(keyring.id());
      }
    }
  }

  @Test
  void processesAndThreadsThatRotateAtOnceLoseNoKey() throws Exception {
    Path file = folder.resolve("ring");
    ShieldSettings settings = Keys.create(Keys.settings(file));

    List<String> outputs = race(3, () -> new ChildJvm().outputOf(Rotate.class, file, 10));

    List<String> ids = outputs.stream().flatMap(String::lines).toList();
    assertThat(ids).hasSize(60);
    try (Keyring keyring = Keyring.open(settings)) {
      assertThat(keyring.versions()).hasSize(61);
      for (String id : ids) {
        assertThat(Keys.resolve(keyring, KeyId.of(HexFormat.of().parseHex(id)))).hasSize(32);
      }
    }
  }

  @Test
  void aWriterThatIsKilledLeavesAKeyringThatOpensAndChanges() throws Exception {
    Path file = folder.resolve("ring");
    ShieldSettings settings = Keys.create(Keys.settings(file));
    Random random = new Random(5);
    try (Keyring running = Keyring.open(settings)) {
      for (int round = 0; round < 3; round++) {
        KeyId id;
        try (ChildProcess child = new ChildJvm().start(Rotate.class, file, 500)) {
          child.awaitOutput();
          Thread.sleep(random.nextInt(50));
          id = Keys.issue(running);
        }

        try (Keyring reopened = Keyring.open(settings)) {
          assertThat(Keys.resolve(reopened, id)).isEqualTo(Keys.resolve(running, id));
          reopened.rotate();
        }
        assertThat(Keys.names(folder)).containsExactly("ring", "ring.lock");
      }
    }
  }

  /** Rotates from two threads with a keyring each, and prints an id after each rotation. */
  static final class Rotate {
    private Rotate() {}

    public static void main(String[] arguments) throws Exception {
      race(
          2,
          () -> {
            try (Keyring keyring = Keyring.open(Keys.settings(Path.of(arguments[0])))) {
              for (int i = Integer.parseInt(arguments[1]); i > 0; i--) {
                keyring.rotate();
                System.out.println(HexFormat.of().formatHex(Keys.issue(keyring).toBytes()));
              }
              return keyring.id();
            }
          });
    }
  }
}
