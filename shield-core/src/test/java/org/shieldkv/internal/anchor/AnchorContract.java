package org.shieldkv.internal.anchor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldSettings;

/** What every kind of anchor does. */
@Timeout(120)
abstract class AnchorContract {
  static final Slot SLOT = new Slot("store", "db");
  static final byte[] NONE = {};

  @TempDir Path temp;
  private final List<Anchor> opened = new CopyOnWriteArrayList<>();

  abstract ShieldSettings.Builder settings() throws Exception;

  /** The lines that were audited for {@link #SLOT}. */
  abstract List<String> auditTrail() throws Exception;

  /** Each is like another process. */
  final Anchor open(ShieldSettings.Builder settings) {
    Anchor anchor = AnchorConfig.of(settings.build()).openAnchor().orElseThrow();
    opened.add(anchor);
    return anchor;
  }

  final Anchor open() throws Exception {
    return open(settings());
  }

  @AfterEach
  final void closeAnchors() {
    opened.forEach(Anchor::close);
  }

  static byte[] bytes(Object text) {
    return text.toString().getBytes(UTF_8);
  }

  @Test
  final void aRecordIsReplacedOnlyByWhoeverKnowsIt() throws Exception {
    Anchor first = open();
    Anchor second = open();
    byte[] largest = new byte[Anchor.MAX_RECORD_BYTES];
    assertThat(first.read(SLOT)).isEmpty();
    assertThat(first.replace(SLOT, bytes("guess"), bytes("a"))).isFalse();

    assertThat(first.replace(SLOT, NONE, bytes("a"))).isTrue();
    assertThat(second.replace(SLOT, NONE, bytes("b"))).isFalse();
    assertThat(first.replace(SLOT, bytes("a"), bytes("c"))).isTrue();
    assertThat(second.replace(SLOT, bytes("c"), largest)).isTrue();
    assertThat(first.replace(SLOT, bytes("c"), bytes("d"))).isFalse();

    assertThat(open().read(SLOT)).isEqualTo(largest);
    assertThat(first.read(new Slot("store", "DB"))).isEmpty();
    assertThat(first.read(new Slot("other", "db"))).isEmpty();
  }

  @Test
  final void racingWritersLoseNoUpdate() throws Exception {
    List<Callable<Object>> writers = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      Anchor anchor = open();
      writers.add(() -> addTo(anchor, 10));
    }
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      for (Future<Object> writer : threads.invokeAll(writers)) {
        writer.get();
      }
    } finally {
      threads.shutdown();
    }

    assertThat(open().read(SLOT)).hasSize(40);
  }

  /** Makes the record longer, a byte at a time. */
  static Anchor addTo(Anchor anchor, int count) {
    for (int added = 0; added < count; ) {
      byte[] record = anchor.read(SLOT);
      added += anchor.replace(SLOT, record, new byte[record.length + 1]) ? 1 : 0;
    }
    return anchor;
  }

  @Test
  final void aReleaseIsAuditedAndFencesTheOldWriterForGood() throws Exception {
    Anchor old = addTo(open(), 2);
    Anchor operator = open();
    AuditEvent event = AuditEvent.here(AuditEvent.Action.RELEASE, "a \"quote\"\n\\", "");

    assertThat(operator.release(SLOT, event)).isTrue();
    assertThat(operator.release(SLOT, event)).isFalse();
    assertThat(operator.replace(SLOT, NONE, bytes("new"))).isTrue();
    assertThat(operator.replace(SLOT, bytes("new"), bytes("newer"))).isTrue();

    assertThat(old.replace(SLOT, new byte[2], new byte[3])).isFalse();
    assertThat(auditTrail())
        .singleElement()
        .asString()
        .contains("\"action\":\"anchor-release\"", "\"reason\":\"a \\\"quote\\\"\\\\u000a\\\\\"");
  }
}
