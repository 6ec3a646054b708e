package org.shieldkv.examples.kafka;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.KeyValueStore;
import org.shieldkv.kafka.ShieldConfigSetter;

/** Counts each patient's visits in an encrypted state store, and goes on after a restart. */
public final class VisitCount {
  private static final String PATIENT = "patient/1042";
  private static final String TOPIC = "visits";

  private VisitCount() {}

  /** Takes an empty folder to work in. */
  public static void main(String[] args) throws Exception {
    Path folder = Path.of(args[0]);
    Path state = folder.resolve("state");
    byte[] key = new byte[32];
    new SecureRandom().nextBytes(key);
    Path keyFile = Files.writeString(folder.resolve("key"), HexFormat.of().formatHex(key));

    try (Broker broker = new Broker(folder)) {
      Properties properties = new Properties();
      properties.put(StreamsConfig.APPLICATION_ID_CONFIG, "clinic");
      properties.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, broker.address);
      properties.put(StreamsConfig.STATE_DIR_CONFIG, state.toString());
      // So that the restart does not wait for the first instance's session to end.
      properties.put("group.instance.id", "only");

      // These two are all that encryption takes.
      properties.put(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, ShieldConfigSetter.class);
      properties.put("shield.key.file", keyFile.toString());

      check(countAfter(3, broker, properties) == 3, "The topology counts three visits");
      check(countAfter(2, broker, properties) == 5, "After a restart, it goes on from its store");
    }
    List<String> files = contentsOf(state);
    check(
        files.stream().anyMatch(content -> content.contains(".sst"))
            && files.stream().noneMatch(content -> content.contains(PATIENT)),
        "No file of the store shows the patient");
  }

  /** Sends so many visits, and runs the application until it has counted them. */
  private static long countAfter(int visits, Broker broker, Properties properties)
      throws Exception {
    try (Producer<String, String> producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", broker.address),
            new StringSerializer(),
            new StringSerializer())) {
      for (int i = 0; i < visits; i++) {
        producer.send(new ProducerRecord<>(TOPIC, PATIENT, "seen")).get();
      }
    }
    BlockingQueue<Long> counts = new LinkedBlockingQueue<>();
    StreamsBuilder topology = new StreamsBuilder();
    topology.stream(TOPIC, Consumed.with(Serdes.String(), Serdes.String()))
        .groupByKey()
        // Without a changelog, the store is the only place that the counts can come back from.
        .count(
            Materialized.<String, Long, KeyValueStore<Bytes, byte[]>>as("counts")
                .withLoggingDisabled()
                .withCachingDisabled())
        .toStream()
        .foreach((patient, count) -> counts.add(count));
    try (KafkaStreams streams = new KafkaStreams(topology.build(), properties)) {
      streams.start();
      long count = 0;
      for (int i = 0; i < visits; i++) {
        count = Objects.requireNonNull(counts.poll(2, TimeUnit.MINUTES), "No visit was counted");
      }
      return count;
    }
  }

  private static List<String> contentsOf(Path folder) throws IOException {
    List<String> contents = new ArrayList<>();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        contents.add(file.getFileName() + Files.readString(file, ISO_8859_1));
      }
    }
    return contents;
  }

  private static void check(boolean holds, String claim) {
    if (!holds) {
      throw new IllegalStateException("Not so: " + claim);
    }
    System.out.println("ok: " + claim);
  }
}
