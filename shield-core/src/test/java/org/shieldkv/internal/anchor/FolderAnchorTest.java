package org.shieldkv.internal.anchor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.Refusals.assertRefused;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.testing.ChildJvm;
import org.shieldkv.testing.ChildProcess;

class FolderAnchorTest extends AnchorContract {
  @Override
  ShieldSettings.Builder settings() {
    return ShieldSettings.builder().anchor("file://" + temp.resolve("anchor"));
  }

  @Override
  List<String> auditTrail() throws IOException {
    return Files.readAllLines(temp.resolve("anchor/audit.log"));
  }

  /** One of the processes that race. */
  public static final class Racer {
    private Racer() {}

    public static void main(String[] arguments) {
      addTo(FolderAnchor.open(Path.of(arguments[0]), Duration.ofMinutes(1)), 300);
    }
  }

  @Test
  void racingProcessesLoseNoUpdate() throws Exception {
    try (ChildProcess one = new ChildJvm().start(Racer.class, temp.resolve("anchor"));
        ChildProcess other = new ChildJvm().start(Racer.class, temp.resolve("anchor"))) {
      assertThat(one.output() + other.output()).isEmpty();
    }

    assertThat(open().read(SLOT)).hasSize(600);
  }

  @Test
  void aTornWriteLeavesTheRecordBeforeItAndTwoAreDamage() throws Exception {
    Anchor anchor = addTo(open(), 4);
    Path file = temp.resolve("anchor").resolve(SLOT.digest());
    byte[] pages = Files.readAllBytes(file);

    pages[4096 + 600] ^= 1;
    Files.write(file, pages);
    anchor.repair(SLOT);
    assertThat(anchor.read(SLOT)).hasSize(3);

    pages[600] ^= 1;
    Files.write(file, pages);
    assertRefused(Reason.DAMAGED, () -> anchor.read(SLOT));
    anchor.repair(SLOT);
    assertThat(anchor.read(SLOT)).isEmpty();
  }

  @Test
  void aFolderThatIsGoneIsAnOutageAndNotAnEmptyAnchor() throws Exception {
    Anchor anchor = addTo(open(), 1);
    Files.move(temp.resolve("anchor"), temp.resolve("unmounted"));

    assertRefused(Reason.UNAVAILABLE, () -> anchor.read(SLOT));
    assertRefused(Reason.UNAVAILABLE, () -> anchor.replace(SLOT, NONE, bytes("a")));
  }
}
