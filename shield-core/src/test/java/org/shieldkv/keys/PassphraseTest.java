package org.shieldkv.keys;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.Refusals.assertRefused;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.testing.ChildJvm;

@Timeout(60)
class PassphraseTest {
  @TempDir Path folder;

  private ShieldSettings.Builder ring() {
    return ShieldSettings.builder().keyring(folder.resolve("ring"));
  }

  private String createWith(String passphrase) {
    return idOf(Keys.create(ring().passphrase(passphrase.toCharArray()).build()));
  }

  private String openWith(byte[] file) throws IOException {
    return idOf(ring().passphraseFile(Files.write(folder.resolve("pass"), file)).build());
  }

  private static String idOf(ShieldSettings settings) {
    try (Keyring keyring = Keyring.open(settings)) {
      return keyring.id();
    }
  }

  @Test
  void aPassphraseMeansTheSameHoweverItWasSaved() throws IOException {
    String id = createWith(" café\r\nau lait\n");

    for (Charset charset : List.of(UTF_8, UTF_16LE, UTF_16BE)) {
      assertThat(openWith("\ufeffcafe\u0301\r\nau lait\r\n".getBytes(charset))).isEqualTo(id);
    }
    assertThat(openWith("\tcafé\nau lait\u00a0".getBytes(UTF_8))).isEqualTo(id);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Café au lait", "café  au lait", "cafe au lait", "café"})
  void anyOtherDifferenceCounts(String other) {
    createWith("café au lait");

    assertRefused(Reason.KEY, () -> openWith(other.getBytes(UTF_8)))
        .hasMessageContainingAll("wrong passphrase", "shield.passphrase.file")
        .hasMessageNotContaining(other);
  }

  @Test
  void emptyOversizedAndMalformedPassphrasesAreRefused() {
    createWith("x".repeat(4096));

    assertRefused(Reason.SETTINGS, () -> openWith("\ufeff \r\n".getBytes(UTF_8)))
        .hasMessageContaining("is empty");
    assertRefused(Reason.SETTINGS, () -> openWith("café".getBytes(ISO_8859_1)))
        .hasMessageContaining("UTF-8");
    assertRefused(Reason.SETTINGS, () -> openWith("x".repeat(4097).getBytes(UTF_8)))
        .hasMessageContaining("4096");
    assertRefused(Reason.SETTINGS, () -> openWith(new byte[100_000]))
        .hasMessageContaining("larger than");
    assertRefused(Reason.SETTINGS, () -> ring().passphrase(new char[0]));
    assertRefused(Reason.SETTINGS, () -> ring().passphrase(new char[] {0xD800}));
    assertRefused(Reason.SETTINGS, () -> idOf(ring().build()))
        .hasMessageContaining("needs a passphrase");
  }

  @ParameterizedTest
  @ValueSource(strings = {"POSIX", "C.UTF-8"})
  void aVariableBeyondAsciiMeansTheSameInEveryLocale(String locale) throws Exception {
    String id = createWith("café");
    String script = "LC_ALL=" + locale + " PASS=$(printf 'caf\\303\\251') exec \"$@\"";

    assertThat(new ChildJvm().fromShell(script).outputOf(PrintId.class, folder.resolve("ring")))
        .isEqualTo(id);
  }

  @Test
  void aPipeIsReadOnceAndNeverWaitedOnAgain() throws Exception {
    ShieldSettings direct = Keys.create(Keys.settings(folder.resolve("ring")));
    Path pipe = folder.resolve("pipe");
    assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor()).isZero();
    CompletableFuture<Keyring> opening =
        CompletableFuture.supplyAsync(() -> Keyring.open(ring().passphraseFile(pipe).build()));
    Files.writeString(pipe, Keys.PASSPHRASE + "\n");

    try (Keyring piped = opening.join();
        Keyring admin = Keyring.open(direct)) {
      admin.rotate();
      assertThat(Keys.version(Keys.issue(piped))).isEqualTo(2);

      admin.changePassphrase("new".toCharArray());
      assertRefused(Reason.KEY, () -> Keys.issue(piped)).hasMessageContaining("restart");
    }
  }

  static final class PrintId {
    private PrintId() {}

    public static void main(String[] arguments) {
      System.out.println(
          idOf(
              ShieldSettings.builder()
                  .keyring(Path.of(arguments[0]))
                  .passphraseEnv("PASS")
                  .build()));
    }
  }
}
