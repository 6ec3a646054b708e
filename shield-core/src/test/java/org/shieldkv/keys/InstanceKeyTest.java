package org.shieldkv.keys;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.Refusals.assertRefused;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.testing.ChildJvm;

class InstanceKeyTest {
  private static final byte[] MARK = "\ufeff".getBytes(UTF_8);

  @TempDir Path folder;

  private static String instanceOf(ShieldSettings.Builder settings) {
    try (KeySource source = settings.build().openKeySource()) {
      return KeyOrigin.of(Keys.issue(source)).instance();
    }
  }

  private static String instanceOf(byte[] key) {
    return instanceOf(ShieldSettings.builder().key(key));
  }

  private String instanceOfFile(byte[]... parts) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Stream.of(parts).forEach(bytes::writeBytes);
    Path file = Files.write(folder.resolve("key"), bytes.toByteArray());
    return instanceOf(ShieldSettings.builder().keyFile(file));
  }

  @Test
  void everySpellingOfAKeyIsTheSameKey() throws IOException {
    byte[] key = Keys.random(1);
    key[0] = (byte) 0xFB;
    key[1] = (byte) 0xFF;
    String hex = HexFormat.of().formatHex(key);
    for (String text :
        List.of(
            hex,
            hex.toUpperCase(Locale.ROOT),
            hex.substring(0, 60) + "\n" + hex.substring(60),
            Base64.getEncoder().encodeToString(key),
            Base64.getUrlEncoder().withoutPadding().encodeToString(key))) {
      for (Charset charset : List.of(UTF_8, UTF_16LE, UTF_16BE)) {
        assertThat(instanceOfFile(("\ufeff " + text + "\r\n").getBytes(charset)))
            .isEqualTo(instanceOfFile(text.getBytes(UTF_8)))
            .isEqualTo(instanceOf(key));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"'',''", "'',0a", "'',0d", "'',0d0a", "efbbbf,0a", "fffe,''", "feff,0a00", "20,20"})
  void aRawKeyIsNeverMisreadWhateverItsOwnEnds(String head, String tail) throws IOException {
    byte[] key = Keys.random(2);
    ByteBuffer.wrap(key)
        .put(HexFormat.of().parseHex(head))
        .put(key.length - tail.length() / 2, HexFormat.of().parseHex(tail));

    for (byte[] mark : List.of(new byte[0], MARK)) {
      for (String ending : List.of("", "\n", "\r\n")) {
        assertThat(instanceOfFile(mark, key, ending.getBytes(UTF_8))).isEqualTo(instanceOf(key));
      }
    }
  }

  static Stream<String> notKeys() {
    return Stream.of(
        "",
        "z".repeat(31) + "\n",
        "z".repeat(30) + "\r\n",
        "z".repeat(31) + "\r\n",
        "\ufeff" + "z".repeat(29),
        "é".repeat(15) + "z\n",
        "ab".repeat(16),
        "ab".repeat(31) + "a",
        "ab".repeat(31) + "az",
        "z".repeat(42) + "==",
        "z".repeat(44),
        "\0".repeat(31),
        "\0".repeat(33));
  }

  @ParameterizedTest
  @MethodSource("notKeys")
  void whatIsNot256BitsIsRefusedWithoutBeingRepeated(String text) {
    assertRefused(Reason.SETTINGS, () -> instanceOfFile(text.getBytes(UTF_8)))
        .hasMessageContainingAll("shield.key.file", "not 256 bits")
        .hasMessageNotContainingAny("zzz", "abab")
        .hasNoCause();
  }

  @Test
  void aKeyInCodeIsCopiedAndMustHave32Bytes() {
    byte[] key = Keys.random(3);
    ShieldSettings.Builder builder = ShieldSettings.builder().key(key);
    Arrays.fill(key, (byte) 0);

    assertThat(instanceOf(builder)).isEqualTo(instanceOf(Keys.random(3)));
    assertRefused(Reason.SETTINGS, () -> builder.key(new byte[16]));
  }

  @Test
  void aKeyComesFromAVariable() throws Exception {
    String script = "KEY=" + HexFormat.of().formatHex(Keys.random(4)) + " exec \"$@\"";

    assertThat(new ChildJvm().fromShell(script).outputOf(PrintInstance.class))
        .isEqualTo(instanceOf(Keys.random(4)));
  }

  static final class PrintInstance {
    private PrintInstance() {}

    public static void main(String[] arguments) {
      System.out.println(instanceOf(ShieldSettings.builder().keyEnv("KEY")));
    }
  }
}
