package org.shieldkv.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.shieldkv.server.Deployment.assertRefused;
import static org.shieldkv.testing.Waiting.eventually;

import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteOptions;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.Right;
import org.shieldkv.internal.anchor.Anchor;
import org.shieldkv.internal.anchor.AnchorConfig;
import org.shieldkv.internal.anchor.AuditEvent;
import org.shieldkv.internal.anchor.Slot;
import org.shieldkv.rocksdb.ShieldEnv;

/** The key service as an anchor. */
class AnchorsTest extends ServiceTestCase {
  private static final Slot SLOT = new Slot(Deployment.STORE, "db");

  private ShieldSettings anchoredOn(String host) {
    return service
        .settingsOf(host)
        .store(Deployment.STORE)
        .anchor("service")
        .set("shield.service.timeout", "2s")
        .build();
  }

  private static RocksDB open(ShieldEnv shield, Options options, Path folder)
      throws RocksDBException {
    return RocksDB.open(shield.applyTo(options.setCreateIfMissing(true), "db"), folder.toString());
  }

  @Test
  void aDatabaseOutlastsARestartOfTheServiceAndAnotherHostCannotStartAfresh() throws Exception {
    service.startNew();
    try (ShieldEnv a = ShieldEnv.open(anchoredOn("a"));
        ShieldEnv b = ShieldEnv.open(anchoredOn("b"));
        Options options = new Options().setBgerrorResumeRetryInterval(10_000);
        WriteOptions synced = new WriteOptions().setSync(true)) {
      assertRefused(Reason.SETTINGS, () -> a.applyTo(options)).hasMessageContaining("needs a name");
      try (RocksDB db = open(a, options, temp.resolve("a"))) {
        db.put(synced, new byte[1], new byte[1]);
        service.server.close();
        assertThatThrownBy(() -> db.put(synced, new byte[2], new byte[1]))
            .hasMessageContaining("SHIELD[unavailable]");
        service.restart();
        eventually(() -> db.put(synced, new byte[2], new byte[1]));
      }

      assertThatThrownBy(() -> open(b, options, temp.resolve("b")))
          .hasMessageContaining("SHIELD[rollback]");
      assertThat(b.anchorOf(temp.resolve("a").toString()).named("db").accept("Moved\nto b").epoch())
          .isEqualTo(2);
      try (RocksDB db = open(b, options, temp.resolve("a"))) {
        assertThat(db.get(new byte[2])).hasSize(1);
      }
    }

    assertThat(service.audit())
        .filteredOn(line -> line.get("action").getAsString().startsWith("anchor"))
        .singleElement()
        .asString()
        .contains("\"anchor-accept\"", "\"host\":\"b\"", "\"name\":\"db\"", "Moved");
  }

  @Test
  void readingNeedsOneRightAndWritingBoth() {
    service.startNew().admin().grant("reader", Deployment.STORE, Set.of(Right.READ));
    AuditEvent event = AuditEvent.here(AuditEvent.Action.RELEASE, "", "");
    try (Anchor writer = anchorOf("a");
        Anchor reader = anchorOf("reader");
        Anchor stranger = anchorOf("stranger")) {
      assertThat(writer.replace(SLOT, new byte[0], new byte[3])).isTrue();

      assertThat(reader.read(SLOT)).hasSize(3);
      assertRefused(Reason.KEY, () -> reader.replace(SLOT, new byte[3], new byte[0]));
      assertRefused(Reason.KEY, () -> reader.audit(SLOT, event));
      assertRefused(Reason.KEY, () -> stranger.read(SLOT));
      assertRefused(Reason.KEY, () -> writer.read(new Slot("another", "db")));
      assertRefused(Reason.ARGUMENT, () -> writer.read(new Slot(Deployment.STORE, "a\nb")));
      assertRefused(Reason.ARGUMENT, () -> writer.replace(SLOT, new byte[3], new byte[4001]));
      service.admin().revokeHost("a");
      assertRefused(Reason.KEY, () -> writer.replace(SLOT, new byte[3], new byte[4]));
    }
  }

  @Test
  void aHostMakesOnlySoManyRecordsAlsoAfterARestart() {
    service.serverSettings.set("shield.server.anchor.records", "2");
    service.startNew();
    byte[] none = {};
    Slot second = new Slot(Deployment.STORE, "second");
    Slot third = new Slot(Deployment.STORE, "third");
    try (Anchor a = anchorOf("a");
        Anchor b = anchorOf("b")) {
      assertThat(a.replace(SLOT, none, new byte[1])).isTrue();
      assertThat(a.replace(SLOT, none, new byte[1])).isFalse();
      assertThat(a.replace(second, none, new byte[1])).isTrue();
      service.restart();

      assertRefused(Reason.CONFLICT, () -> a.replace(third, none, new byte[1]))
          .hasMessageContaining("shield.server.anchor.records");
      assertThat(a.replace(SLOT, new byte[1], new byte[2])).isTrue();
      assertThat(b.replace(new Slot(Deployment.STORE, "own"), none, new byte[1])).isTrue();
      assertThat(a.replace(second, new byte[9], none)).isFalse();
      assertRefused(Reason.CONFLICT, () -> a.replace(third, none, new byte[1]));
      assertThat(b.release(second, AuditEvent.here(AuditEvent.Action.RELEASE, "", ""))).isTrue();
      assertThat(a.replace(third, none, new byte[1])).isTrue();
    }
  }

  private Anchor anchorOf(String host) {
    return AnchorConfig.of(anchoredOn(host)).openAnchor().orElseThrow();
  }
}
