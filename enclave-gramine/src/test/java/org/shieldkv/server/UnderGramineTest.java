package org.shieldkv.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.shieldkv.ShieldException;
import org.shieldkv.enclave.internal.Image;
import org.shieldkv.internal.crypto.Sha256;

/** The server's own tests of the guarded store, with each server under {@code gramine-direct}. */
@EnabledIfSystemProperty(named = "shield.test.gramine", matches = "true")
class UnderGramineTest {
  @BeforeAll
  static void launchUnderGramine() {
    StoreProcess.gramine = UnderGramineTest::launcher;
  }

  @Nested
  class Access extends AccessTest {}

  @Nested
  class StoreDurability extends StoreDurabilityTest {}

  @Nested
  class ValueLogStore extends ValueLogStoreTest {}

  @Nested
  class Proofs extends ProofsTest {}

  @Nested
  class Sealed extends SealedTest {}

  @Nested
  class RangerKeys extends RangerKeysTest {}

  @Nested
  class Downloads extends DownloadsTest {}

  private static ProcessBuilder launcher(Path settings) throws IOException {
    Path folder =
        settings.resolveSibling(
            "image-" + HexFormat.of().formatHex(Sha256.digest(Files.readAllBytes(settings)), 0, 8));
    if (Files.notExists(folder)) {
      try {
        new Image(folder).build(new Image.Recipe(settings, Image.ownClassPath(), false, 4, null));
      } catch (ShieldException e) {
        throw new StoreProcess.Refusal(e.getMessage());
      }
    }
    return new Image(folder).launcher(9);
  }
}
