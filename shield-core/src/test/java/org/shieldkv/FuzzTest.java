package org.shieldkv;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.Jazzer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.internal.format.FileFuzzTarget;
import org.shieldkv.internal.keyring.KeyringFuzzTarget;
import org.shieldkv.internal.keys.TextFuzzTarget;
import org.shieldkv.proofs.ProofFuzzTarget;
import org.shieldkv.proofs.ProofVectors;

/** Runs Jazzer, seeded, on each parser of bytes that come from outside. */
class FuzzTest {
  @TempDir Path scratch;

  private void fuzz(Class<?> target, Path seeds) throws Exception {
    int runs = "long".equals(System.getProperty("shield.test.mode")) ? 500_000 : 2000;
    String output =
        ChildJvm.run(
            "java=$1; shift; exec \"$java\" -Djava.io.tmpdir='" + scratch + "' \"$@\"",
            Jazzer.class,
            "--target_class=" + target.getName(),
            "--instrumentation_includes=org.shieldkv.**",
            // Traced, their loops would take nine tenths of the time.
            "--instrumentation_excludes=org.shieldkv.internal.settings.SettingNames:org.shieldkv.internal.format.Samples",
            "--custom_hook_includes=org.shieldkv.**",
            "--reproducer_path=target",
            "-artifact_prefix=target/",
            "-seed=1",
            "-runs=" + runs,
            Files.createDirectory(scratch.resolve("corpus")),
            seeds);

    // libFuzzer runs an input again if it suspects a leak, and counts that too.
    assertThat(Integer.parseInt(output.replaceFirst("(?s).*Done (\\d+) runs.*", "$1")))
        .isGreaterThanOrEqualTo(runs);
  }

  @Test
  void storedFiles() throws Exception {
    fuzz(FileFuzzTarget.class, Path.of("src/test/vectors"));
  }

  @Test
  void proofsAndDigests() throws Exception {
    Path seeds = Files.createDirectory(scratch.resolve("seeds"));
    new ProofVectors().writeTo(seeds);
    fuzz(ProofFuzzTarget.class, seeds);
  }

  @Test
  void keyrings() throws Exception {
    fuzz(KeyringFuzzTarget.class, Path.of("src/test/fixtures"));
  }

  @Test
  void settingsPassphrasesAndKeys() throws Exception {
    Path seeds = Files.createDirectory(scratch.resolve("seeds"));
    Files.writeString(seeds.resolve("hex"), "ab".repeat(32) + "\r\n");
    Files.writeString(seeds.resolve("base64"), "\ufeff" + "A".repeat(43) + "=\n");
    Files.writeString(
        seeds.resolve("settings"),
        """
        # a comment
        shield.keyring = ~/ring
        shield.passphrase.env: PASS\\u0041
        shield.store=caf\\
          é
        shield.key.max.age=90d
        shield.wal.buffer.bytes=64k
        shield.key.revoked=00112233445566778899aabbccddeeff
        """);

    fuzz(TextFuzzTarget.class, seeds);
  }
}
