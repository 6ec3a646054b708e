package org.shieldkv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.Refusals.assertRefused;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings.Issuer;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.testing.ChildJvm;

class ShieldSettingsTest {
  private static final String SECRET = "hunter2Zq";

  @TempDir Path folder;

  private static ShieldSettings of(String name, Object value) {
    Properties properties = new Properties();
    properties.put(name, value);
    return ShieldSettings.of(properties);
  }

  private ShieldSettings load(String text) throws IOException {
    return load(text.getBytes(UTF_8));
  }

  private ShieldSettings load(byte[] bytes) throws IOException {
    return ShieldSettings.load(Files.write(folder.resolve("shield.properties"), bytes));
  }

  @Test
  void theDefaultsAreTheSafeOnes() {
    ShieldSettings settings = ShieldSettings.builder().build();

    assertThat(settings.store()).isEqualTo("default");
    assertThat(settings.cipher()).isEqualTo(Cipher.AES_256_GCM);
    assertThat(settings.readsPlaintext()).isFalse();
    assertThat(SettingValues.of(settings).get(Setting.SALVAGE).orElse(false)).isFalse();
    assertThat(SettingValues.of(settings).get(Setting.MAPS_WAL).orElse(true)).isTrue();
    assertThat(SettingValues.of(settings).get(Setting.KEYRING)).isEmpty();
    assertThat(SettingValues.of(settings).get(Setting.MAX_KEY_AGE)).isEmpty();
    assertThat(SettingValues.of(settings).get(Setting.NATIVE_DIR)).isEmpty();
    assertRefused(Reason.SETTINGS, settings::openKeySource).hasMessageContaining("No key source");
  }

  @Test
  void aFileAndTheBuilderSayTheSameThings() throws IOException {
    ShieldSettings loaded =
        load(
            """
            shield.keyring=ring
            shield.passphrase.env=PASS
            shield.key.file=key
            shield.key.source=key
            shield.key.revoked=%s, \\
                %s
            shield.key.max.age=90d
            shield.store=Orders
            shield.cipher=chacha20-poly1305
            shield.plaintext=read
            shield.wal.writer=write
            shield.wal.buffer.bytes=64K
            shield.wal.buffer.time=2s
            shield.encrypt.threads=4
            shield.encrypt.batch.bytes=1m
            shield.salvage=true
            shield.native.dir=/opt/lib
            recordcount=1000
            """
                .formatted("AB".repeat(16), "01".repeat(16)));
    ShieldSettings built =
        ShieldSettings.builder()
            .keyring(folder.resolve("ring"))
            .passphraseEnv("PASS")
            .keyFile(folder.resolve("key"))
            .issuer(Issuer.KEY)
            .revokedKeys(List.of("01".repeat(16), "ab".repeat(16)))
            .maxKeyAge(Duration.ofDays(90))
            .store("Orders")
            .cipher(Cipher.CHACHA20_POLY1305)
            .readsPlaintext(true)
            .mapsWal(false)
            .walBufferBytes(65_536)
            .walBufferTime(Duration.ofSeconds(2))
            .encryptThreads(4)
            .encryptBatchBytes(1 << 20)
            .salvage(true)
            .nativeDir(Path.of("/opt/lib"))
            .build();

    assertThat(loaded).hasToString(built.toString());
    assertThat(loaded.cipher()).isEqualTo(Cipher.CHACHA20_POLY1305);
    assertThat(
            List.of(
                loaded.readsPlaintext(),
                SettingValues.of(loaded).get(Setting.MAPS_WAL).orElse(true),
                SettingValues.of(loaded).get(Setting.SALVAGE).orElse(false)))
        .containsExactly(true, false, true);
    assertThat(SettingValues.of(loaded).get(Setting.NATIVE_DIR)).contains(Path.of("/opt/lib"));
    assertThat(SettingValues.of(loaded.toBuilder().store("other").build()).get(Setting.KEYRING))
        .isEqualTo(SettingValues.of(loaded).get(Setting.KEYRING));
    assertThat(loaded.store()).isEqualTo("Orders");
  }

  @ParameterizedTest
  @CsvSource({
    "shield.wal.buffer.bytes, 17m",
    "shield.wal.buffer.bytes, -1",
    "shield.wal.buffer.bytes, 18014398509481984k",
    "shield.wal.buffer.time, 0ms",
    "shield.wal.buffer.time, 10",
    "shield.wal.buffer.time, 61s",
    "shield.encrypt.threads, 0",
    "shield.encrypt.threads, 65",
    "shield.encrypt.batch.bytes, 2047"
  })
  void aNumberOutsideItsRangeIsRefusedByName(String name, String value) {
    assertRefused(Reason.SETTINGS, () -> of(name, value)).hasMessageContaining(name);
  }

  @Test
  void aFileMeansTheSameHoweverItWasSaved() throws IOException {
    String text = "shield.store=Café\n# note\nshield.plaintext=read";
    for (byte[] variant :
        List.of(
            text.getBytes(UTF_8),
            (text + "\n").replace("\n", "\r\n").getBytes(UTF_8),
            ("\ufeff" + text).getBytes(UTF_8),
            ("\ufeff" + text).getBytes(UTF_16LE),
            ("\ufeff" + text).getBytes(UTF_16BE),
            "  SHIELD.Store = Cafe\u0301\u00a0\t\n\nshield.plaintext:  READ \n".getBytes(UTF_8),
            (text + "\nshield.store=Caf\\u00e9").getBytes(UTF_8))) {
      assertThat(load(variant).store()).isEqualTo("Café");
      assertThat(load(variant).readsPlaintext()).isTrue();
    }
  }

  @Test
  void aFileThatCannotBeUnderstoodSaysWhy() {
    assertRefused(Reason.SETTINGS, () -> load("shield.store=Café".getBytes(ISO_8859_1)))
        .hasMessageContaining("UTF-8");
    assertRefused(Reason.SETTINGS, () -> load("shield.store=a".getBytes(UTF_16LE)))
        .hasMessageContaining("byte order mark");
    assertRefused(Reason.SETTINGS, () -> load("shield.store=a\n\nSHIELD.STORE=b"))
        .hasMessageContainingAll("line 3", "twice");
    assertRefused(Reason.SETTINGS, () -> load("#".repeat((1 << 20) + 1)))
        .hasMessageContaining("larger than");
    assertRefused(Reason.SETTINGS, () -> ShieldSettings.load(folder.resolve("no\nne")))
        .hasMessageContainingAll("no\\u000ane", "no such file");
    assertRefused(Reason.SETTINGS, () -> ShieldSettings.load(folder))
        .hasMessageContaining("directory");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "shield.keyrign=x | did you mean shield.keyring?",
        "shield.passphrase_file=x | did you mean shield.passphrase.file?",
        "keyring=x | did you mean shield.keyring?",
        "sheild.store=x | did you mean shield.store?",
        "SHIELD_KEY_FILE=x | did you mean shield.key.file?",
        "shield.store=a # b | its own line",
        "shield.store=\"a\" | in quotes",
        "shield.store= | is empty",
        "shield.store=a\\tb | control characters",
        "shield.store=\\ud800 | lost in decoding",
        "shield.keyring=C:\\users | backslash",
        "shield.salvage=yes | true or false",
        "shield.key.max.age=90 | like 90d",
        "shield.key.max.age=0s | from 1s",
        "shield.key.max.age=9999999999d | to 36500d",
        "shield.key.env=$KEY | without a $"
      })
  void aMistakeNamesItsLineAndItsRemedy(String line, String remedy) {
    assertRefused(Reason.SETTINGS, () -> load("shield.cipher=aes-256-gcm\n" + line))
        .hasMessageContainingAll("line 2", remedy);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "%s",
        "%s and more=words",
        "shield.%s",
        "shield.passphrase=%s",
        "shield.passphrase-%s",
        "passphrase: %s",
        "shield.key=%s",
        "shield.cipher=%s",
        "shield.key.revoked=%s",
        "shield.key.env=%s",
        "shield.key.file=%s",
        "shield.key.file=a/%s/b"
      })
  void aSecretInTheWrongPlaceIsNeverRepeated(String line) {
    assertRefused(Reason.SETTINGS, () -> load(line.formatted(SECRET)).openKeySource().close())
        .hasNoCause()
        .message()
        .doesNotContainIgnoringCase(SECRET);
  }

  @Test
  void anInlineSecretIsRefusedWithTheRemedy() {
    assertRefused(Reason.SETTINGS, () -> of("shield.passphrase", SECRET))
        .hasMessageContainingAll("shield.passphrase.file", "shield.passphrase.env");
    assertRefused(Reason.SETTINGS, () -> of("shield.key", SECRET))
        .hasMessageContainingAll("shield.key.file", "shield.key.env");
  }

  @Test
  void toStringShowsNoSecret() {
    ShieldSettings settings =
        ShieldSettings.builder().passphrase(SECRET.toCharArray()).keyEnv(SECRET).store("s").build();

    assertThat(settings.toString()).contains("shield.store=s").doesNotContain(SECRET);
  }

  @Test
  void propertiesBringTheirDefaultsAndMayHoldAnythingElse() {
    Properties defaults = new Properties();
    defaults.setProperty("shield.store", "inherited");
    defaults.setProperty("shield.salvage", "true");
    Properties properties = new Properties(defaults);
    properties.setProperty("shield.salvage", "false");
    properties.putAll(Map.of("keyring", "another program's", 7, 8));

    assertThat(ShieldSettings.of(properties).store()).isEqualTo("inherited");
    assertThat(SettingValues.of(ShieldSettings.of(properties)).get(Setting.SALVAGE).orElse(false))
        .isFalse();
    assertThat(SettingValues.of(ShieldSettings.of(properties)).get(Setting.KEYRING)).isEmpty();
  }

  @Test
  void noPropertyIsLostInSilence() throws IOException {
    Properties marked = new Properties();
    marked.load(new ByteArrayInputStream("\ufeffshield.store=first".getBytes(UTF_8)));

    assertThat(ShieldSettings.of(marked).store()).isEqualTo("first");
    assertRefused(Reason.SETTINGS, () -> of("shield.keyring", folder))
        .hasMessageContaining("String");
    assertRefused(Reason.SETTINGS, () -> of("shield.stor", "x"))
        .hasMessage("Unknown setting shield.stor; did you mean shield.store?");
  }

  @ParameterizedTest
  @CsvSource({"90d,PT2160H", "12H,PT12H", "30 m,PT30M", "45s,PT45S"})
  void agesHaveAUnit(String text, Duration age) {
    assertThat(SettingValues.of(of("shield.key.max.age", text)).get(Setting.MAX_KEY_AGE))
        .contains(age);
  }

  @Test
  void aStoreNameIsLimitedInBytesAfterNormalisation() {
    assertThat(of("shield.store", "e\u0301".repeat(64)).store()).isEqualTo("é".repeat(64));
    assertRefused(Reason.SETTINGS, () -> of("shield.store", "é".repeat(64) + "x"))
        .hasMessageContaining("not 129");
  }

  @Test
  void contradictionsAreRefused() {
    assertRefused(Reason.SETTINGS, () -> load("shield.keyring=a\nshield.key.file=b"))
        .hasMessageContaining("shield.key.source");
    assertRefused(Reason.SETTINGS, () -> load("shield.key.env=A\nshield.key.file=b"))
        .hasMessageContaining("remove one");
    assertRefused(Reason.SETTINGS, () -> load("shield.passphrase.env=A\nshield.passphrase.file=b"))
        .hasMessageContaining("remove one");
  }

  @Test
  void pathsStartFromTheFileAsItWasNamed() throws IOException {
    Path real = Files.createDirectory(folder.resolve("..data")).resolve("conf");
    Files.writeString(real, "shield.keyring=keys/ring");
    Path link = Files.createSymbolicLink(folder.resolve("conf"), real);

    assertThat(SettingValues.of(ShieldSettings.load(link)).get(Setting.KEYRING))
        .contains(folder.resolve("keys/ring"));
  }

  @Test
  void aTildeIsTheHomeFolder() throws Exception {
    Path file = Files.writeString(folder.resolve("conf"), "shield.keyring=~/ring");

    assertThat(
            new ChildJvm()
                .fromShell("HOME=/home/me exec \"$@\"")
                .outputOf(PrintKeyring.class, file))
        .isEqualTo("/home/me/ring");
  }

  @Test
  void aPathThatTheLocaleCannotEncodeNamesTheLocale() throws Exception {
    Path file = Files.writeString(folder.resolve("conf"), "shield.keyring=clé");

    assertThat(
            new ChildJvm().fromShell("LC_ALL=POSIX exec \"$@\"").outputOf(PrintKeyring.class, file))
        .contains("ShieldException", "line 1", "LC_ALL=C.UTF-8");
  }

  static final class PrintKeyring {
    private PrintKeyring() {}

    public static void main(String[] arguments) {
      System.out.println(
          SettingValues.of(ShieldSettings.load(Path.of(arguments[0])))
              .get(Setting.KEYRING)
              .orElseThrow());
    }
  }
}
