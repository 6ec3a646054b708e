package org.shieldkv.ranger.internal.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.apache.ranger.audit.destination.AuditDestination;
import org.apache.ranger.audit.model.AuditEventBase;
import org.apache.ranger.audit.model.AuthzAuditEvent;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** In the settings here, D stands for Ranger's prefix of destinations, and P for its provider's. */
@Timeout(120)
class AuditPipelineTest {
  private static final String FILE = "D.file=true D.file.dir=DIR/file ";
  private static final String MOCK = "D.mock=true D.mock.classname=" + Mock.class.getName() + " ";
  private static final String SHORT_WAIT = "xasecure.audit.shutdown.hook.max.wait.seconds=1 ";

  @TempDir Path temp;
  private final List<String> errors = new CopyOnWriteArrayList<>();
  private final Remote remote = new Remote();

  /** What is behind the mock destination. */
  private static final class Remote {
    final CountDownLatch called = new CountDownLatch(1);
    final List<AuditEventBase> received = new CopyOnWriteArrayList<>();
    volatile CountDownLatch gate = new CountDownLatch(0);
    volatile boolean broken;
  }

  /** Like a network client, it fails when it is interrupted. */
  public static final class Mock extends AuditDestination {
    @Override
    public boolean log(Collection<AuditEventBase> events) {
      Remote remote = (Remote) props.get(Remote.class.getName());
      remote.called.countDown();
      try {
        remote.gate.await();
        Thread.sleep(1);
      } catch (InterruptedException e) {
        return false;
      }
      if (remote.broken) {
        throw new IllegalStateException("no route");
      }
      return remote.received.addAll(events);
    }
  }

  @AfterEach
  void releaseTheDestination() {
    remote.gate.countDown();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "D.file.queue=none",
        "D.file.queue=async D.file.async.queue.size=20",
        "D.file.batch.queue.size=2",
        "D.file.batch.batch.interval.ms=3600000",
        "D.file.batch.filespool.dir=DIR/spool",
        "P.summary.enabled=true P.summary.interval.ms=3600000",
        "P.summary.enabled=true P.queue.size=20 D.file.batch.queue.size=2",
      })
  void aCloseAtAnyMomentLosesNothing(String more) throws Exception {
    for (int run = 0; run < 40; run++) {
      Path folder = temp.resolve("run" + run);
      int count = run % 2 == 0 ? 3 : 100;
      try (AuditPipeline pipeline = start(folder, FILE + "D.file.batch.batch.size=7 " + more)) {
        offer(pipeline, count);
        Thread.sleep(run % 3);
      }
      assertThat(lines(folder.resolve("file"))).hasSize(count).doesNotHaveDuplicates();
    }
    assertThat(errors).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "D.mock.queue=none", "D.mock.batch.queue.size=2", "P.summary.enabled=true"})
  void everyDestinationGetsEveryEventAndNoInterrupt(String more) throws Exception {
    for (int run = 1; run <= 20; run++) {
      Path folder = temp.resolve("run" + run);
      try (AuditPipeline pipeline =
          start(folder, FILE + MOCK + "D.mock.batch.batch.size=2 " + more)) {
        offer(pipeline, 10);
        Thread.sleep(run % 4);
      }
      assertThat(lines(folder.resolve("file"))).hasSize(10);
      assertThat(remote.received).hasSize(10 * run);
    }
    assertThat(errors).isEmpty();
  }

  @Test
  void anInterruptedThreadStillWaitsForItsEvents() throws Exception {
    try (AuditPipeline pipeline = start(temp, MOCK + "D.mock.batch.batch.size=1")) {
      offer(pipeline, 20);
      Thread.currentThread().interrupt();
    }
    assertThat(Thread.interrupted()).isTrue();
    assertThat(remote.received).hasSize(20);
  }

  @Test
  void aDestinationThatHangsIsReportedAndTheOtherFinishes() throws Exception {
    remote.gate = new CountDownLatch(1);
    try (AuditPipeline pipeline = start(temp, MOCK + FILE + SHORT_WAIT)) {
      offer(pipeline, 3);
    }
    assertThat(errors).singleElement().asString().contains("mock did not finish in 1 s");
    assertThat(lines(temp.resolve("file"))).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"batch", "async", "none"})
  void aDestinationThatFailsIsReportedOnce(String queue) throws Exception {
    remote.broken = true;
    try (AuditPipeline pipeline = start(temp, MOCK + "D.mock.queue=" + queue)) {
      offer(pipeline, 50);
    }
    assertThat(errors).singleElement().asString().contains("mock refuses events", "no route");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "D.mock.batch.filespool.dir=DIR",
        "D.mock.batch.queuetype=filequeue D.mock.batch.filequeue.filespool.dir=DIR",
        "P.filecache.is.enabled=true P.filecache.filespool.dir=DIR"
      })
  void aSpoolHoldsWhatADestinationDidNotTake(String spool) throws Exception {
    remote.broken = true;
    // A thread of Ranger's may rewrite its index after the close, while JUnit deletes its folders.
    Path folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "spool");
    try (AuditPipeline pipeline = start(folder, MOCK + spool)) {
      offer(pipeline, 50);
    }
    assertThat(lines(folder)).hasSize(50);
    assertThat(errors).noneMatch(error -> error.contains("did not finish"));
  }

  @Test
  void aFullQueueHoldsUpNoRequestAndItsLossesAreCounted() throws Exception {
    remote.gate = new CountDownLatch(1);
    try (AuditPipeline pipeline = start(temp, MOCK + "D.mock.queue=none P.async.queue.size=4")) {
      offer(pipeline, 1);
      remote.called.await();
      offer(pipeline, 10);
      remote.gate.countDown();
    }
    assertThat(remote.received).hasSize(5);
    assertThat(errors).hasSize(2).last().asString().startsWith("6 audit events");
  }

  @Test
  void anEventAfterTheCloseIsReported() throws Exception {
    AuditPipeline pipeline = start(temp, FILE);
    pipeline.close();
    offer(pipeline, 1);
    pipeline.close();
    assertThat(errors).singleElement().asString().contains("after the audit was closed");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "D.file.queue=bacth",
        "D.file.classname=no.Such",
        "P.async.queue.size=0",
        "P.filecache.is.enabled=true",
        "xasecure.audit.is.enabled=false"
      })
  void settingsThatWouldLoseEveryEventAreRefused(String more) {
    assertThatThrownBy(() -> start(temp, FILE + more)).hasMessageStartingWith("The settings ");
  }

  private AuditPipeline start(Path folder, String words) throws IOException {
    Properties settings = new Properties();
    settings.load(
        new StringReader(
            words
                .replace(' ', '\n')
                .replace("D.", "xasecure.audit.destination.")
                .replace("P.", "xasecure.audit.provider.")
                .replace("DIR", folder.toString())));
    settings.put(Remote.class.getName(), remote);
    return new AuditPipeline(settings, "The settings", errors::add);
  }

  @SuppressWarnings("JavaUtilDate") // Ranger's type.
  private static void offer(AuditPipeline pipeline, int count) {
    for (int i = 0; i < count; i++) {
      AuthzAuditEvent event = new AuthzAuditEvent();
      event.setUser("user" + i);
      event.setEventTime(new Date());
      pipeline.offer(event);
    }
  }

  private static List<String> lines(Path folder) throws IOException {
    List<String> lines = new ArrayList<>();
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.filter(path -> path.toString().endsWith(".log")).toList()) {
        lines.addAll(Files.readAllLines(file));
      }
    }
    return lines;
  }
}
