package org.shieldkv.internal.kms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.contentOf;

import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.crypto.key.KeyProvider;
import org.apache.hadoop.crypto.key.KeyProviderFactory;
import org.apache.hadoop.crypto.key.kms.server.MiniKMS;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldSettings;
import org.shieldkv.keys.KeyId;
import org.shieldkv.keys.KeySource;
import org.shieldkv.testing.ChildJvm;
import org.shieldkv.testing.ChildProcess;

/** In processes of their own, since Hadoop keeps its login for a whole JVM. */
class KmsLoginTest {
  @TempDir Path temp;

  @Test
  @Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void theKeytabAndTheConfigurationOfTheSettingsLogIn() throws Exception {
    String java = "java=$1; shift; exec \"$java\" ";
    try (ChildProcess kms =
        new ChildJvm()
            .fromShell(
                java
                    + "--add-opens java.base/java.lang=ALL-UNNAMED \"$@\" 2>'"
                    + temp
                    + "/kms.log'")
            .start(Kms.class, temp)) {
      assertThatCode(kms::awaitOutput)
          .as(() -> contentOf(temp.resolve("kms.log").toFile()))
          .doesNotThrowAnyException();

      String output =
          new ChildJvm()
              .fromShell(java + "-Djava.security.krb5.conf='" + temp + "/krb5.conf' \"$@\"")
              .outputOf(Host.class, temp);

      assertThat(output)
          .containsPattern("no conf: SETTINGS .*check shield.hadoop.conf")
          .containsPattern("no keytab: KEY .*refused")
          .containsPattern("wrong keytab: SETTINGS .*check shield.hadoop.keytab")
          .containsPattern("no right: KEY .*not authorized")
          .contains("owner: ok");
    }
  }

  /** A KDC, and a KMS that gives keys only to the principal "orders", until its input ends. */
  public static final class Kms {
    private Kms() {}

    public static void main(String[] arguments) throws Exception {
      // Hadoop's threads would keep a failed start alive.
      Thread.currentThread()
          .setUncaughtExceptionHandler(
              (thread, failure) -> {
                failure.printStackTrace();
                System.exit(1);
              });
      Path folder = Path.of(arguments[0]);
      Properties properties = MiniKdc.createConf();
      properties.setProperty(MiniKdc.KDC_BIND_ADDRESS, "127.0.0.1");
      MiniKdc kdc = new MiniKdc(properties, Files.createDirectory(folder.resolve("kdc")).toFile());
      kdc.start();
      Files.copy(kdc.getKrb5conf().toPath(), folder.resolve("krb5.conf"));
      kdc.createPrincipal(folder.resolve("kms.keytab").toFile(), "HTTP/localhost");
      kdc.createPrincipal(folder.resolve("orders.keytab").toFile(), "orders");
      kdc.createPrincipal(folder.resolve("other.keytab").toFile(), "other");

      Path home = Files.createDirectory(folder.resolve("kms"));
      Map<String, String> kerberos = Map.of("hadoop.security.authentication", "kerberos");
      write(Files.createDirectory(folder.resolve("conf")).resolve("core-site.xml"), kerberos);
      Configuration secure = write(home.resolve("core-site.xml"), kerberos);
      write(
          home.resolve("kms-site.xml"),
          Map.of(
              "hadoop.kms.key.provider.uri", "jceks://file@" + home.resolve("kms.keystore"),
              "hadoop.kms.authentication.type", "kerberos",
              "hadoop.kms.authentication.kerberos.keytab", folder + "/kms.keytab",
              "hadoop.kms.authentication.kerberos.principal", "HTTP/localhost",
              "hadoop.kms.authentication.kerberos.name.rules", "DEFAULT"));
      write(
          home.resolve("kms-acls.xml"),
          Map.of(
              "default.key.acl.MANAGEMENT", "other",
              "default.key.acl.GENERATE_EEK", "orders",
              "default.key.acl.DECRYPT_EEK", "orders"));
      MiniKMS kms = new MiniKMS.Builder().setKmsConfDir(home.toFile()).build();
      System.setProperty("hadoop.tmp.dir", home.toString());
      kms.start();
      String uri = "kms://http@localhost:" + kms.getKMSUrl().getPort() + "/kms";
      UserGroupInformation.setConfiguration(secure);
      UserGroupInformation.loginUserFromKeytabAndReturnUGI("other", folder + "/other.keytab")
          .doAs(
              (PrivilegedExceptionAction<?>)
                  () ->
                      KeyProviderFactory.get(URI.create(uri), new Configuration())
                          .createKey("orders", new KeyProvider.Options(secure).setBitLength(256)));
      Files.writeString(folder.resolve("uri"), uri);
      System.out.println("ready");
      System.exit(System.in.read());
    }

    private static Configuration write(Path file, Map<String, String> settings) throws IOException {
      Configuration configuration = new Configuration(false);
      settings.forEach(configuration::set);
      try (Writer out = Files.newBufferedWriter(file)) {
        configuration.writeXml(out);
      }
      return configuration;
    }
  }

  /** Prints how each way of logging in ends. */
  public static final class Host {
    private Host() {}

    public static void main(String[] arguments) throws IOException {
      String folder = arguments[0];
      ShieldSettings anonymous =
          ShieldSettings.builder().kms(Files.readString(Path.of(folder, "uri")), "orders").build();
      ShieldSettings.Builder settings =
          anonymous.toBuilder()
              .set("shield.hadoop.principal", "orders")
              .set("shield.hadoop.keytab", folder + "/other.keytab");
      use("no conf", settings);
      use("no keytab", anonymous.toBuilder().set("shield.hadoop.conf", folder + "/conf"));
      use("wrong keytab", settings.set("shield.hadoop.conf", folder + "/conf"));
      use("no right", settings.set("shield.hadoop.principal", "other"));
      use(
          "owner",
          settings
              .set("shield.hadoop.principal", "orders")
              .set("shield.hadoop.keytab", folder + "/orders.keytab"));
    }

    /** It takes more keys than are spare, so that the background threads must log in too. */
    private static void use(String name, ShieldSettings.Builder settings) {
      try (KeySource writer = settings.build().openKeySource();
          KeySource reader = settings.build().openKeySource()) {
        for (int i = 0; i < 40; i++) {
          KeyId id = writer.issue("store").id();
          reader.resolve("store", id).close();
        }
        System.out.println(name + ": ok");
      } catch (ShieldException e) {
        System.out.println(name + ": " + e.reason() + " " + e.getMessage());
      }
    }
  }
}
