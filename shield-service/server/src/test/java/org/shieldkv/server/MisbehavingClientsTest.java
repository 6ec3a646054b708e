package org.shieldkv.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.testing.Waiting.eventually;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.GuardedStore;
import org.shieldkv.client.internal.rpc.Mutation;
import org.shieldkv.client.internal.rpc.StoreGrpc;
import org.shieldkv.client.internal.rpc.WriteRequest;
import org.shieldkv.client.internal.store.Connection;
import org.shieldkv.client.internal.store.StoreLimits;

/** A guarded store with a heap of 256 MiB, among clients that stall, flood and overreach. */
@Tag("extended")
class MisbehavingClientsTest extends StoreTestCase {
  private static final byte[] LARGE = new byte[1 << 20];

  private final List<SSLContext> certificates = new ArrayList<>();
  private GuardedStore good;

  @Override
  boolean rangerMayBeReal() {
    return false;
  }

  @Test
  void theServerKeepsServingAndGivesEverythingBack() throws Exception {
    Path file = temp.resolve("policies.json");
    store.ranger.admin.export().signedBy(StoreDeployment.parse(store.tlsOf("signer"))).write(file);
    store.settings.remove("shield.ranger.url");
    store.settings.put("shield.policy.file", file.toString());
    store.settings.put("shield.policy.signers", temp.resolve("pki/signer.pem").toString());
    start(10);
    Socket silent = store.closing(connect(Misbehaviour.SILENT));
    Socket silentOnStatusPort = store.closing(connect(Misbehaviour.STALLED_ON_STATUS_PORT));

    runAmong(List.of(Misbehaviour.values()), Duration.ofSeconds(2));
    assertThat(store.audit())
        .contains("\"action\":\"disconnect\",\"host\":\"bad-")
        .doesNotContain("\"disconnect\",\"host\":\"owner");
    aRequestOfMillionsOfEmptyPartsIsRefused();
    theLargestValuesWaitTheirTurn();
    anUnsignedFileLeavesThePoliciesInForce(file);

    assertThat(silent.getInputStream().readAllBytes()).isEmpty();
    assertThat(silentOnStatusPort.getInputStream().readAllBytes()).isEmpty();
    assertUnharmed();
  }

  @Test
  void aFullTableOfUnfinishedConnectionsKeepsNobodyOut() throws Exception {
    store.startWithLabels(false);
    List<Socket> sockets = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      sockets.add(store.closing(connect(Misbehaviour.STALLED_ON_STATUS_PORT)));
    }

    assertThat(store.page("health")).isEqualTo("ok\n");
    sockets.get(0).setSoTimeout(5000);
    assertThat(sockets.get(0).getInputStream().read()).isEqualTo(-1);
  }

  /** It also prints the latencies of the good client. */
  @Test
  @Tag("slow")
  @Timeout(1800)
  void twoHundredOfEachKind() throws Exception {
    store.settings.remove("shield.policy.poll");
    start(200);
    runAmong(List.of(), Duration.ofSeconds(10));
    for (Misbehaviour kind : Misbehaviour.values()) {
      runAmong(List.of(kind), Duration.ofSeconds(20));
    }
    runAmong(List.of(Misbehaviour.values()), Duration.ofSeconds(40));
    assertUnharmed();
  }

  private void start(int badClients) throws Exception {
    store.settings.put("shield.server.users", "CN=bad-.* -> bob; CN=(.*) -> $1");
    // Without the optimising compiler, the JDK has no fast AES.
    good = store.startWithLabels(true, "-Xmx256m", "-XX:TieredStopAtLevel=4");
    good.put(bytes(Misbehaviour.LARGE_KEY), LARGE, "open");
    for (int i = 0; i < badClients; i++) {
      certificates.add(
          RawClient.tlsOf(
              store.authority.issue("bad-" + i, List.of(), Deployment.DAY),
              store.authority.certificate()));
    }
  }

  /**
   * Each bad certificate misbehaves in each of these ways, and connects again a second after it is
   * cut off.
   */
  private void runAmong(List<Misbehaviour> kinds, Duration time) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    AtomicInteger connections = new AtomicInteger();
    for (Misbehaviour kind : kinds) {
      for (SSLContext tls : certificates) {
        threads.execute(() -> misbehave(kind, tls, sockets, connections));
      }
    }
    try {
      List<Long> millis = new ArrayList<>();
      double mostBytes = 0;
      for (long end = System.nanoTime() + time.toNanos();
          System.nanoTime() < end
              || (kinds.contains(Misbehaviour.STALLED_WRITER)
                  && !store.audit().contains("disconnect"));
          Thread.sleep(20)) {
        millis.add(millisOf(() -> put(good, "small", "v", "open")));
        millis.add(millisOf(() -> assertThat(get(good, "small")).isEqualTo("v")));
        millis.add(
            millisOf(
                () ->
                    assertThat(good.get(bytes(Misbehaviour.LARGE_KEY)).orElseThrow().value())
                        .hasSameSizeAs(LARGE)));
        millis.add(millisOf(() -> good.put(bytes("upload"), new byte[256 << 10], "open")));
        assertThat(store.page("health")).isEqualTo("ok\n");
        mostBytes = Math.max(mostBytes, store.gauge("shield_transit_bytes"));
      }
      Collections.sort(millis);
      System.out.printf(
          "%s: %s connections; %s good calls, median %s ms, p99 %s ms, slowest %s ms; up to %.0f MiB in transit%n",
          kinds,
          connections,
          millis.size(),
          millis.get(millis.size() / 2),
          millis.get(millis.size() * 99 / 100),
          millis.get(millis.size() - 1),
          mostBytes / (1 << 20));
    } finally {
      threads.shutdownNow();
      do {
        for (Socket socket : sockets) {
          socket.close();
        }
      } while (!threads.awaitTermination(100, TimeUnit.MILLISECONDS));
    }
    eventually(() -> assertThat(store.gauge("shield_transit_bytes")).isZero());
  }

  private void misbehave(
      Misbehaviour kind, SSLContext tls, Set<Socket> sockets, AtomicInteger connections) {
    try {
      while (true) {
        try (Socket socket = connect(kind)) {
          sockets.removeIf(Socket::isClosed);
          sockets.add(socket);
          connections.incrementAndGet();
          kind.run(socket, tls);
        } catch (IOException cutOff) {
          // It tries again.
        }
        Thread.sleep(1000);
      }
    } catch (InterruptedException ended) {
      // The run is over.
    }
  }

  private void aRequestOfMillionsOfEmptyPartsIsRefused() {
    WriteRequest request =
        WriteRequest.newBuilder()
            .addAllMutations(Collections.nCopies(8_000_000, Mutation.getDefaultInstance()))
            .build();
    try (Connection raw = new Connection(StoreDeployment.parse(store.settingsOf("bob")))) {
      assertFails(
          Reason.ARGUMENT, "100,000 fields", () -> raw.call(StoreGrpc.getWriteMethod(), request));
    }
  }

  private void theLargestValuesWaitTheirTurn() throws Exception {
    byte[] largest = new byte[StoreLimits.MAX_VALUE_BYTES];
    good.put(bytes("largest"), largest, "open");
    Callable<Integer> reader = () -> good.get(bytes("largest")).orElseThrow().value().length;
    Callable<Integer> writer =
        () -> {
          good.put(bytes("largest"), largest, "open");
          return largest.length;
        };
    ExecutorService threads = Executors.newCachedThreadPool();
    for (Future<Integer> result :
        threads.invokeAll(
            Stream.concat(
                    Collections.nCopies(20, reader).stream(),
                    Collections.nCopies(10, writer).stream())
                .toList())) {
      assertThat(result.get()).isEqualTo(largest.length);
    }
    threads.shutdown();
  }

  private void anUnsignedFileLeavesThePoliciesInForce(Path file) throws Exception {
    Path signed = Files.copy(file, temp.resolve("signed"));
    String filled =
        Files.readString(file).replaceFirst("\"policies\" : \\[", "$0" + "{},".repeat(4_000_000));
    Files.move(
        Files.writeString(temp.resolve("next"), filled), file, StandardCopyOption.ATOMIC_MOVE);

    eventually(() -> assertThat(store.audit()).contains("a quarter of the heap"));
    assertThat(store.page("health")).isEqualTo("failing: policies\n");
    assertThat(get(good, "small")).isEqualTo("v");
    Files.move(signed, file, StandardCopyOption.ATOMIC_MOVE);
  }

  private void assertUnharmed() throws Exception {
    eventually(() -> assertThat(store.page("health")).isEqualTo("ok\n"));
    eventually(() -> assertThat(store.gauge("shield_transit_bytes")).isZero());
    eventually(() -> assertThat(store.gauge("shield_connections")).isEqualTo(1));
    assertThat(store.server.output())
        .doesNotContain("OutOfMemoryError", "OutOfDirectMemoryError", "LEAK");
  }

  private Socket connect(Misbehaviour kind) throws IOException {
    String port =
        store.settings.get(
            kind == Misbehaviour.STALLED_ON_STATUS_PORT
                ? "shield.server.metrics"
                : "shield.server.listen");
    return new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(port));
  }

  private static long millisOf(Runnable call) {
    long start = System.nanoTime();
    call.run();
    return Duration.ofNanos(System.nanoTime() - start).toMillis();
  }
}
