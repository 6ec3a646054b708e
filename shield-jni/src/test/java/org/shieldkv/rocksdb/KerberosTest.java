package org.shieldkv.rocksdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.shieldkv.ShieldSettings;
import org.shieldkv.testing.ChildJvm;
import org.shieldkv.testing.MiniHdfs;

/** In processes of their own, since Hadoop keeps its login for a whole JVM. */
class KerberosTest extends DatabaseTestCase {
  private static final String LOOPBACK = "localhost";

  /** A KDC and a cluster that takes nobody without a ticket, until its input ends. */
  public static final class Cluster {
    public static void main(String[] arguments) throws Exception {
      // Hadoop's threads would keep a failed start alive.
      Thread.currentThread().setUncaughtExceptionHandler(ChildJvm::haltWith);
      Path folder = Path.of(arguments[0]);
      Properties properties = MiniKdc.createConf();
      properties.setProperty(MiniKdc.KDC_BIND_ADDRESS, "127.0.0.1");
      MiniKdc kdc = new MiniKdc(properties, Files.createDirectory(folder.resolve("kdc")).toFile());
      kdc.start();
      Files.copy(kdc.getKrb5conf().toPath(), folder.resolve("krb5.conf"));
      kdc.createPrincipal(folder.resolve("hdfs.keytab").toFile(), "hdfs/" + LOOPBACK);
      kdc.createPrincipal(folder.resolve("orders.keytab").toFile(), "orders");

      Configuration secure = MiniHdfs.smallBlocks();
      secure.set("hadoop.security.authentication", "kerberos");
      secure.set("dfs.block.access.token.enable", "true");
      secure.set("ignore.secure.ports.for.testing", "true");
      for (String server : List.of("namenode", "datanode")) {
        secure.set(
            "dfs." + server + ".kerberos.principal", "hdfs/" + LOOPBACK + "@" + kdc.getRealm());
        secure.set("dfs." + server + ".keytab.file", folder.resolve("hdfs.keytab").toString());
      }
      secure.set(
          "dfs.web.authentication.kerberos.principal", "hdfs/" + LOOPBACK + "@" + kdc.getRealm());
      UserGroupInformation.setConfiguration(new HdfsConfiguration(secure));
      MiniHdfs hdfs = new MiniHdfs(folder, 1, secure, false);
      hdfs.fs.mkdirs(MiniHdfs.at("/orders"), new FsPermission("700"));
      hdfs.fs.setOwner(MiniHdfs.at("/orders"), "orders", null);
      System.out.println("ready");
      System.exit(System.in.read());
    }

    private Cluster() {}
  }

  /** Tries without a login, with the wrong keytab, and with the right one. */
  public static final class Application {
    public static void main(String[] arguments) throws Exception {
      Path folder = Path.of(arguments[0]);
      ShieldSettings.Builder settings = onHdfs(folder.resolve("conf"), "/orders");
      System.out.println("anonymous: " + catchThrowable(() -> use(settings)).getMessage());
      settings
          .set("shield.hadoop.principal", "orders")
          .set("shield.hadoop.keytab", folder + "/hdfs.keytab");
      System.out.println("wrong: " + catchThrowable(() -> use(settings)).getMessage());
      settings.set("shield.hadoop.keytab", folder + "/orders.keytab");
      System.out.println("found " + use(settings) + ", then " + use(settings));
    }

    private static int use(ShieldSettings.Builder settings) throws RocksDBException {
      try (ShieldEnv shield = ShieldEnv.open(settings.build());
          Options options =
              shield.applyTo(new Options().setCreateIfMissing(true).setWriteBufferSize(65_536));
          RocksDB db =
              RocksDB.open(
                  shield.offload(options, job -> Optional.of(shield.compact(job))), "db")) {
        int found = Records.count(db);
        Records.put(db, 0, 1000);
        db.compactRange();
        assertThat(shield.statistics().offloadFailures()).isZero();
        return found;
      }
    }

    private Application() {}
  }

  @Test
  @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aKeytabLogsEveryThreadIn() throws Exception {
    Process cluster = new ChildJvm().in(folder).command(Cluster.class.getName(), folder).start();
    own(() -> cluster.destroyForcibly().waitFor());
    List<String> output = new ArrayList<>();
    while (!output.contains("ready")) {
      output.add(cluster.inputReader(UTF_8).readLine());
      assertThat(output).doesNotContainNull();
    }

    assertThat(
            new ChildJvm()
                .in(folder)
                .flag("-Djava.security.krb5.conf=" + path("krb5.conf"))
                .run(0, Application.class.getName(), folder))
        .containsPattern("anonymous: .*cannot authenticate")
        .containsPattern("wrong: .*check shield.hadoop.keytab")
        .contains("found 0, then 1000");
  }
}
