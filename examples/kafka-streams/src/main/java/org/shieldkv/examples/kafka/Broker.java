package org.shieldkv.examples.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;

/** A throw-away Kafka cluster of one node, on loopback. */
final class Broker implements AutoCloseable {
  final String address;
  private final KafkaRaftServer server;

  Broker(Path folder) throws IOException {
    String controller;
    try (ServerSocket first = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
        ServerSocket second = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      address = "127.0.0.1:" + first.getLocalPort();
      controller = "127.0.0.1:" + second.getLocalPort();
    }
    String settings =
        """
        process.roles=broker,controller
        node.id=1
        listeners=PLAINTEXT://%s,CONTROLLER://%s
        controller.listener.names=CONTROLLER
        controller.quorum.voters=1@%s
        log.dirs=%s
        offsets.topic.replication.factor=1
        offsets.topic.num.partitions=1
        group.initial.rebalance.delay.ms=0
        """
            .formatted(address, controller, controller, folder.resolve("broker"));
    Path file = Files.writeString(folder.resolve("broker.properties"), settings);
    StorageTool.execute(
        new String[] {"format", "--config", file.toString(), "--cluster-id=" + Uuid.randomUuid()},
        new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
    Properties properties = new Properties();
    properties.load(new StringReader(settings));
    server = new KafkaRaftServer(KafkaConfig.fromProps(properties, false), Time.SYSTEM);
    server.startup();
  }

  @Override
  public void close() {
    server.shutdown();
    server.awaitShutdown();
  }
}
