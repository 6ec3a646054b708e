package org.shieldkv.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.GuardedRecord;
import org.shieldkv.client.GuardedStore;

/** Gives each test a {@link StoreDeployment} that is not started yet. */
@Timeout(300)
abstract class StoreTestCase {
  @TempDir Path temp;
  StoreDeployment store;

  /** False for tests that have Admin misbehave. */
  boolean rangerMayBeReal() {
    return true;
  }

  @BeforeEach
  final void deploy() throws Exception {
    store = new StoreDeployment(temp, rangerMayBeReal());
  }

  @AfterEach
  final void stop() {
    store.close();
  }

  static byte[] bytes(Object text) {
    return text.toString().getBytes(UTF_8);
  }

  static void put(GuardedStore user, String key, String value, String label) {
    user.put(bytes(key), bytes(value), label);
  }

  /** Null if there is no record. */
  static String get(GuardedStore user, String key) {
    return user.get(bytes(key)).map(record -> new String(record.value(), UTF_8)).orElse(null);
  }

  static List<String> keys(Stream<GuardedRecord> records) {
    return records.map(record -> new String(record.key(), UTF_8)).toList();
  }

  static AbstractThrowableAssert<?, ? extends Throwable> assertDenied(ThrowingCallable call) {
    return Deployment.assertRefused(Reason.DENIED, call);
  }

  static void assertFails(Reason reason, String words, ThrowingCallable call) {
    Deployment.assertRefused(reason, call).hasMessageContaining(words);
  }

  final void assertDoesNotStart(String words) {
    assertThatThrownBy(() -> store.start(false))
        .isInstanceOf(StoreProcess.Refusal.class)
        .hasMessageContaining(words);
  }
}
