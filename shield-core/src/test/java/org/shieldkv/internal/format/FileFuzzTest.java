package org.shieldkv.internal.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldException;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.keys.KeyId;
import org.shieldkv.testing.Fuzzer;

/** Whatever is made of the vectors is refused, or reads as the start of their content. */
@Tag("extended")
class FileFuzzTest {
  @Test
  void fuzz(@TempDir Path scratch) throws Exception {
    new Fuzzer(FileFuzzTest.class, scratch)
        .seedsIn(Path.of("src/test/vectors"))
        // Traced, its loops would take nine tenths of the time.
        .option("--instrumentation_excludes=" + Samples.class.getName())
        .run(500_000);
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    MemoryFile file = new MemoryFile("LOG");
    file.bytes = input;
    if (input.length > 0) {
      KeyId id = KeyId.of(Arrays.copyOf(input, Math.min(input.length, KeyId.MAX_BYTES)));
      assertThat(KeyOrigin.of(id).toString()).isNotEmpty();
    }
    try {
      Verification verification = file.verify();
      byte[] content = file.readAll();
      assertThat(content).isEqualTo(Samples.content(0, content.length));
      assertThat(verification.contentBytes()).isEqualTo(content.length);
      assertThat(file.length()).isGreaterThanOrEqualTo(content.length);
    } catch (ShieldException refusal) {
      assertThat(refusal).hasMessageContaining("LOG");
    }
  }
}
