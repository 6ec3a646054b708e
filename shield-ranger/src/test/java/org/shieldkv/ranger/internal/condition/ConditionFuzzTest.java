package org.shieldkv.ranger.internal.condition;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldException;
import org.shieldkv.testing.Fuzzer;

/** Any text is a condition whose negation says the opposite, or a mistake with a position. */
@Tag("extended")
class ConditionFuzzTest {

  private static final Attributes USER = Attributes.of(Map.of("SL", "3", "DEPT", "a,b"), List.of());

  @Test
  void fuzz(@TempDir Path scratch) throws Exception {
    new Fuzzer(ConditionFuzzTest.class, scratch)
        .seed("SL >= 2.5 and not (DEPT in (a, 'b c') || x != \"y\")")
        .seed("dept not in (a) or SL < -1")
        .run(500_000);
  }

  public static void fuzzerTestOneInput(byte[] input) {
    String text = new String(input, UTF_8);
    try {
      boolean holds = Condition.parse(text).holdsFor(USER);
      assertThat(Condition.parse("not (" + text + ")").holdsFor(USER)).isEqualTo(!holds);
    } catch (ShieldException mistake) {
      assertThat(mistake).hasMessageMatching("at character \\d+, [ -~]+");
    }
  }
}
