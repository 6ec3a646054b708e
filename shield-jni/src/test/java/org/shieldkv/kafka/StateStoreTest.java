package org.shieldkv.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.RETURNS_DEEP_STUBS;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.internals.InternalProcessorContext;
import org.apache.kafka.streams.processor.internals.metrics.StreamsMetricsImpl;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kafka Streams' own RocksDB store, which never asks an iterator for its status. */
class StateStoreTest {
  private static final int RECORDS = 2000;

  @TempDir Path temp;
  @AutoClose private final Metrics metrics = new Metrics();

  private KeyValueStore<Bytes, byte[]> open() throws Exception {
    Path key = Files.writeString(temp.resolve("key"), "ab".repeat(32));
    InternalProcessorContext<?, ?> context =
        mock(InternalProcessorContext.class, RETURNS_DEEP_STUBS);
    when(context.metrics()).thenReturn(new StreamsMetricsImpl(metrics, "client", Time.SYSTEM));
    when(context.taskId()).thenReturn(new TaskId(0, 0));
    when(context.stateDir()).thenReturn(temp.toFile());
    when(context.appConfigs())
        .thenReturn(
            Map.of(
                StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG,
                ShieldConfigSetter.class,
                StreamsConfig.METRICS_RECORDING_LEVEL_CONFIG,
                "INFO",
                "shield.key.file",
                key,
                "shield.jmx",
                "false"));
    KeyValueStore<Bytes, byte[]> store = Stores.persistentKeyValueStore("store").get();
    store.init(context, store);
    return store;
  }

  private int countAll() throws Exception {
    KeyValueStore<Bytes, byte[]> store = open();
    int count = 0;
    try (KeyValueIterator<Bytes, byte[]> all = store.all()) {
      for (; all.hasNext(); all.next()) {
        count++;
      }
    } finally {
      store.close();
    }
    return count;
  }

  @Test
  void allThrowsAtDamageAndDoesNotEndEarly() throws Exception {
    KeyValueStore<Bytes, byte[]> store = open();
    Random random = new Random(1);
    for (int i = 0; i < RECORDS; i++) {
      byte[] bytes = new byte[32];
      random.nextBytes(bytes);
      store.put(Bytes.wrap(bytes), bytes);
    }
    store.close();
    assertThat(countAll()).isEqualTo(RECORDS);

    try (Stream<Path> files = Files.walk(temp)) {
      for (Path table : files.filter(file -> file.toString().endsWith(".sst")).toList()) {
        byte[] stored = Files.readAllBytes(table);
        if (stored.length > RECORDS * 32) {
          stored[stored.length / 3] ^= 1;
          Files.write(table, stored);
        }
      }
    }

    assertThatThrownBy(this::countAll).hasMessageContaining("SHIELD[damaged]");
  }
}
