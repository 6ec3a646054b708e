package org.shieldkv.internal.kms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.shieldkv.Refusals.assertRefused;

import java.io.File;
import java.io.Writer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.crypto.key.KeyProvider;
import org.apache.hadoop.crypto.key.KeyProviderFactory;
import org.apache.hadoop.crypto.key.kms.server.MiniKMS;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.keys.KeyBytes;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.internal.keysource.ConfiguredKeySource;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.KeySource;

/** Against Hadoop's own KMS, which lets nobody read a master key here. */
class KmsTest {
  @TempDir static Path home;
  private static MiniKMS kms;
  private static String uri;
  private static KeyProvider operator;

  @BeforeAll
  static void startKms() throws Exception {
    write(
        "kms-acls.xml",
        Map.of(
            "hadoop.kms.acl.GET", " ",
            "default.key.acl.MANAGEMENT", "*",
            "default.key.acl.READ", "*",
            "default.key.acl.GENERATE_EEK", "*",
            "default.key.acl.DECRYPT_EEK", "*",
            "key.acl.forbidden.MANAGEMENT", "*"));
    kms = new MiniKMS.Builder().setKmsConfDir(home.toFile()).build();
    // By default, every KMS on the machine unpacks itself into one folder.
    System.setProperty("hadoop.tmp.dir", home.toString());
    try {
      kms.start();
    } finally {
      System.clearProperty("hadoop.tmp.dir");
    }
    uri = "kms://http@" + kms.getKMSUrl().getAuthority() + kms.getKMSUrl().getPath();
    operator = KeyProviderFactory.get(URI.create(uri), new Configuration());
    for (String name : List.of("orders", "other", "rolled", "forbidden", "short")) {
      operator.createKey(
          name,
          new KeyProvider.Options(new Configuration())
              .setBitLength(name.equals("short") ? 128 : 256));
    }
  }

  @AfterAll
  static void stopKms() throws Exception {
    operator.close();
    kms.stop();
  }

  @Test
  void keysAreFreshAndResolveInAnotherProcess() {
    List<DataKey> keys = new ArrayList<>();
    try (KeySource source = settings("orders").build().openKeySource()) {
      while (keys.size() < 20) {
        keys.add(source.issue("store"));
      }
    }

    assertThat(keys).map(key -> Arrays.toString(secret(key))).doesNotHaveDuplicates();
    try (KeySource source = settings("orders").build().openKeySource()) {
      keys.forEach(
          key -> assertThat(secret(source.resolve("store", key.id()))).isEqualTo(secret(key)));
    }
  }

  @Test
  void noChangedIdResolvesThoughTheKmsWrapsWithoutATag() {
    byte[] id = issue("orders").id().toBytes();
    try (KeySource source = settings("orders").build().openKeySource()) {
      for (int at = 0; at < id.length; at++) {
        byte[] changed = id.clone();
        changed[at] ^= 1;
        KeyId cut = KeyId.of(Arrays.copyOf(id, Math.max(1, at)));
        assertRefused(Reason.KEY, () -> source.resolve("store", KeyId.of(changed)));
        assertRefused(Reason.KEY, () -> source.resolve("store", cut));
      }
      assertRefused(Reason.KEY, () -> source.resolve("another", KeyId.of(id)))
          .hasMessageContaining("store \"another\"");
      assertRefused(Reason.KEY, () -> source.resolve("store", issue("other").id()))
          .hasMessageContaining("another KMS key");
    }
  }

  @Test
  void aRolledKeyIsANewMasterVersionAndTheOldOneStillResolves() throws Exception {
    DataKey before = issue("rolled");
    operator.rollNewVersion("rolled");

    assertThat(KeyOrigin.of(before.id()).masterVersion()).hasValue(0);
    assertThat(KeyOrigin.of(issue("rolled").id()).masterVersion()).hasValue(1);
    try (KeySource source = settings("rolled").build().openKeySource()) {
      assertThat(secret(source.resolve("store", before.id()))).isEqualTo(secret(before));
    }
  }

  @Test
  void aPreviousKmsKeyStillResolvesDuringAMove(@TempDir Path folder) throws Exception {
    DataKey old = issue("other");
    Path previous =
        Files.writeString(folder.resolve("old"), "shield.kms=" + uri + "\nshield.kms.key=other");

    try (KeySource source =
        settings("orders")
            .set("shield.key.previous", previous.toString())
            .build()
            .openKeySource()) {
      assertThat(secret(source.resolve("store", old.id()))).isEqualTo(secret(old));
      assertThat(KeyOrigin.of(source.issue("store").id()))
          .isEqualTo(KeyOrigin.of(issue("orders").id()));
    }
  }

  @Test
  void aKeyOfAnotherKmsUnderTheSameNameIsNotTakenForTheActiveOne() {
    KeyId ours = issue("orders").id();
    byte[] theirs = ours.toBytes();
    // As another master key would have wrapped the seed.
    theirs[KeyOrigin.VERSIONED_PREFIX_BYTES + KmsKeyId.IV_BYTES] ^= 1;

    try (ConfiguredKeySource source =
        ConfiguredKeySource.openWithoutSpares(settings("orders").build())) {
      assertThat(source.underActiveMaster("store")).accepts(ours).rejects(KeyId.of(theirs));
    }
  }

  @Test
  void eachMistakeIsNamed() {
    assertRefused(Reason.SETTINGS, () -> issue("short")).hasMessageContaining("-size 256");
    assertRefused(Reason.KEY, () -> issue("missing")).hasMessageContaining("shield.kms.key");
    assertRefused(Reason.KEY, () -> issue("forbidden")).hasMessageContaining("not authorized");
    assertRefused(
            Reason.SETTINGS,
            ShieldSettings.builder().kms("http://127.0.0.1/kms", "orders").build()::openKeySource)
        .hasMessageContaining("kms://https@");
    assertRefused(
            Reason.SETTINGS, ShieldSettings.builder().set("shield.kms", uri).build()::openKeySource)
        .hasMessageContaining("shield.kms.key");
  }

  @Test
  void anOutageIsToldFromARefusalAndAWarmHostGetsThroughIt(@TempDir Path cache) throws Exception {
    ShieldSettings.Builder warm =
        settings("orders").cacheDir(cache).cachePassphrase("horse".toCharArray());
    DataKey key;
    try (KeySource source = warm.build().openKeySource()) {
      key = source.issue("store");
    }

    // A socket that is bound and does not listen refuses connections, and keeps the port ours.
    try (Socket closed = new Socket()) {
      closed.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      warm.kms("kms://http@localhost:" + closed.getLocalPort() + "/kms", "orders");
      try (KeySource source = warm.build().openKeySource()) {
        assertThat(secret(source.resolve("store", key.id()))).isEqualTo(secret(key));
        assertRefused(Reason.UNAVAILABLE, () -> source.issue("store"))
            .hasMessageContaining("cannot be reached");
      }
    }
  }

  @Test
  void aMissingHadoopIsNamed() throws Exception {
    List<URL> rest = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (!new File(entry).getName().startsWith("hadoop")) {
        rest.add(new File(entry).toURI().toURL());
      }
    }
    try (URLClassLoader loader =
        new URLClassLoader(rest.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      Runnable open =
          loader
              .loadClass(OpenKms.class.getName())
              .asSubclass(Runnable.class)
              .getConstructor()
              .newInstance();

      assertThatThrownBy(open::run).hasMessageContaining("org.apache.hadoop:hadoop-common");
    }
  }

  /** Runs in a class loader without Hadoop. */
  public static final class OpenKms implements Runnable {
    @Override
    public void run() {
      ShieldSettings.builder()
          .kms("kms://http@127.0.0.1/kms", "key")
          .build()
          .openKeySource()
          .close();
    }
  }

  private static ShieldSettings.Builder settings(String keyName) {
    return ShieldSettings.builder().kms(uri, keyName);
  }

  private static DataKey issue(String keyName) {
    try (KeySource source =
        settings(keyName).set("shield.key.spares", "0").build().openKeySource()) {
      return source.issue("store");
    }
  }

  private static byte[] secret(DataKey key) {
    return KeyBytes.use(key, byte[]::clone);
  }

  private static void write(String name, Map<String, String> settings) throws Exception {
    Configuration configuration = new Configuration(false);
    settings.forEach(configuration::set);
    try (Writer out = Files.newBufferedWriter(home.resolve(name))) {
      configuration.writeXml(out);
    }
  }
}
