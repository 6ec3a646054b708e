package org.shieldkv.internal.anchor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.Refusals.assertRefused;
import static org.shieldkv.testing.Waiting.await;
import static org.shieldkv.testing.Waiting.eventually;

import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;

/** On {@code swtpm}, and skipped where that is not installed. */
class TpmAnchorTest extends AnchorContract {
  private static final int INDEX = 0x01348400;

  private Process tpm;

  @BeforeEach
  void start() throws Exception {
    Files.createDirectories(temp.resolve("chip"));
    Files.deleteIfExists(socket());
    try {
      tpm =
          new ProcessBuilder(
                  "swtpm",
                  "socket",
                  "--tpm2",
                  "--tpmstate",
                  "dir=" + temp.resolve("chip"),
                  "--server",
                  "type=unixio,path=" + socket(),
                  "--flags",
                  "not-need-init,startup-clear")
              .redirectErrorStream(true)
              .redirectOutput(temp.resolve("swtpm.log").toFile())
              .start();
    } catch (IOException e) {
      Assumptions.abort("swtpm is not installed");
    }
    await(
        () -> {
          assertThat(tpm.isAlive()).as(Files.readString(temp.resolve("swtpm.log"))).isTrue();
          return Files.exists(socket());
        });
    eventually(() -> SocketChannel.open(UnixDomainSocketAddress.of(socket())).close());
  }

  @AfterEach
  void stop() {
    if (tpm != null) {
      tpm.destroyForcibly().onExit().join();
    }
  }

  private Path socket() {
    return temp.resolve("socket");
  }

  private Path records() {
    return temp.resolve("anchor/records");
  }

  @Override
  ShieldSettings.Builder settings() {
    return ShieldSettings.builder()
        .anchor("tpm://" + temp.resolve("anchor"))
        .set("shield.anchor.mode", "periodic")
        .set("shield.anchor.tpm.device", socket().toString());
  }

  @Override
  List<String> auditTrail() throws IOException {
    return Files.readAllLines(temp.resolve("anchor/audit.log"));
  }

  @Test
  void recordsOutlastAPowerCutOfTheTpm() throws Exception {
    Anchor anchor = addTo(open(), 2);
    stop();
    assertRefused(Reason.UNAVAILABLE, () -> anchor.read(SLOT));
    start();

    assertThat(addTo(anchor, 1).read(SLOT)).hasSize(3);
  }

  @Test
  void anOlderEditedOrMissingFileIsARollbackUntilItIsRepaired() throws Exception {
    Anchor anchor = addTo(open(), 1);
    byte[] old = Files.readAllBytes(records());
    addTo(anchor, 1);
    byte[] edited = Files.readAllBytes(records());
    edited[edited.length - 33] ^= 1;

    Files.write(records(), old);
    assertRefused(Reason.ROLLBACK, () -> anchor.read(SLOT))
        .hasMessageContaining("but found that for");
    Files.write(records(), edited);
    assertRefused(Reason.ROLLBACK, () -> anchor.read(SLOT)).hasMessageContaining("did not make");
    Files.delete(records());
    assertRefused(Reason.ROLLBACK, () -> anchor.replace(SLOT, NONE, bytes("new")));

    anchor.repair(SLOT);
    assertThat(addTo(anchor, 3).read(SLOT)).hasSize(3);
    Files.write(records(), old);
    assertRefused(Reason.ROLLBACK, () -> anchor.read(SLOT));
  }

  @Test
  void aCrashBeforeTheCounterMovesIsNoAlarmAndItsFileCannotUndoALaterUpdate() throws Exception {
    Anchor anchor = addTo(open(), 1);
    byte[] settled = Files.readAllBytes(records());
    byte[] key = new byte[32];
    try (Tpm chip = new Tpm(socket(), NONE, Duration.ofSeconds(10))) {
      chip.read(INDEX + 1, key.length).orElseThrow().get(key);
    }
    byte[] pending =
        TpmRecords.open(settled, key).orElseThrow().next().with(SLOT, bytes("lost")).seal(key);

    Files.write(records(), pending);
    assertThat(anchor.read(SLOT)).isEqualTo(bytes("lost"));
    Files.write(records(), settled);
    addTo(anchor, 1);
    byte[] newest = Files.readAllBytes(records());
    Files.write(records(), pending);
    assertRefused(Reason.ROLLBACK, () -> anchor.read(SLOT));

    Files.write(records(), TpmRecords.open(newest, key).orElseThrow().next().seal(key));
    assertThat(addTo(anchor, 1).read(SLOT)).hasSize(3);
  }

  @Test
  void aPasswordKeepsOthersOutAndAnotherIndexIsAnotherAnchor() throws Exception {
    Path password = Files.writeString(temp.resolve("password"), "open sesame\n");
    addTo(open(settings().set("shield.anchor.password.file", password.toString())), 1);

    Anchor stranger = open();
    assertRefused(Reason.SETTINGS, () -> stranger.read(SLOT)).hasMessageContaining("password");
    Anchor elsewhere = open(settings().set("shield.anchor.tpm.index", "0x01000010"));
    assertRefused(Reason.ROLLBACK, () -> elsewhere.read(SLOT));
  }

  @Test
  void anOrdinaryFileIsNeverTakenForTheDevice() throws Exception {
    Path file = Files.writeString(temp.resolve("notes"), "mine");
    Anchor anchor = open(settings().set("shield.anchor.tpm.device", file.toString()));

    assertRefused(Reason.SETTINGS, () -> anchor.read(SLOT));
    assertThat(file).hasContent("mine");
  }
}
