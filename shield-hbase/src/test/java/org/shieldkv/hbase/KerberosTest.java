package org.shieldkv.hbase;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.security.PrivilegedExceptionAction;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.crypto.key.KeyProvider;
import org.apache.hadoop.crypto.key.KeyProviderFactory;
import org.apache.hadoop.crypto.key.kms.server.MiniKMS;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.tool.BulkLoadHFiles;
import org.apache.hadoop.hbase.util.CommonFSUtils;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.hadoop.Hdfs;
import org.shieldkv.testing.ChildJvm;
import org.shieldkv.testing.ChildProcess;

/** Hadoop keeps its login for the whole process, so each party has its own. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
@Tag("slow")
class KerberosTest {
  private static final TableName TABLE = TableName.valueOf("orders");
  private static final String SERVICE = "hbase/localhost";

  @TempDir File temp;

  /** A KDC, a KMS, HDFS and HBase. It bulk-loads as a user who has no right at the KMS. */
  public static final class Servers {
    public static void main(String[] arguments) throws Exception {
      ChildJvm.haltOnFailure();
      File folder = new File(arguments[0]);
      File keytab = new File(folder, "keytab");
      Properties properties = MiniKdc.createConf();
      properties.setProperty(MiniKdc.KDC_BIND_ADDRESS, "127.0.0.1");
      MiniKdc kdc =
          new MiniKdc(properties, Files.createDirectory(folder.toPath().resolve("kdc")).toFile());
      kdc.start();
      kdc.createPrincipal(keytab, SERVICE, "HTTP/localhost", "loader", "analyst");

      Configuration secure = secure(keytab, kdc.getRealm());
      UserGroupInformation.setConfiguration(secure);
      UserGroupInformation.loginUserFromKeytab(SERVICE, keytab.toString());
      String kms = startKms(folder, keytab, secure);
      Hdfs hdfs = new Hdfs(folder, 1, secure);
      Configuration site = Cluster.site(hdfs);
      site.unset("shield.key.file");
      site.set("shield.kms", kms);
      site.set("shield.kms.key", "hbase");
      Cluster cluster = new Cluster(hdfs, site, 1);
      cluster.create(TABLE.getNameAsString());
      Rows.put(cluster.connection, TABLE, 0, 100);
      cluster.flush(TABLE);

      hdfs.fs.setPermission(new Path("/"), new FsPermission("777"));
      as("loader", keytab, () -> bulkLoad(site, new Path(hdfs.uri("hdfs") + "/load")));
      Rows.assertAll(cluster.connection, TABLE, 200);
      assertThat(hdfs.plainFilesUnder("/load")).isEmpty();
      for (Path file : cluster.storeFiles(TABLE, Cluster.STOCK)) {
        assertThat(new String(hdfs.stored(file), ISO_8859_1)).doesNotContain(Rows.VALUE_PREFIX);
      }
      cluster.compact(TABLE, true);
      Rows.assertAll(cluster.connection, TABLE, 200);

      hdfs.fs.setPermission(new Path("/hbase/data"), new FsPermission("755"));
      Credentials tokens = new Credentials();
      as(
          "analyst",
          keytab,
          () -> CommonFSUtils.getRootDirFileSystem(site).addDelegationTokens("hbase", tokens));
      write(site, new File(folder, "site.xml"));
      tokens.writeTokenStorageFile(new Path(folder.toURI() + "tokens"), site);
      System.out.println("ready " + cluster.storeFiles(TABLE, Cluster.STOCK).get(0));
      Runtime.getRuntime().halt(System.in.read());
    }

    private static Object bulkLoad(Configuration site, Path source) throws IOException {
      Rows.writeHFiles(site, source, "part", 100, 200);
      return BulkLoadHFiles.create(site).bulkLoad(TABLE, source);
    }

    private static Configuration secure(File keytab, String realm) {
      Configuration secure = new Configuration();
      secure.set("hadoop.security.authentication", "kerberos");
      secure.set("hbase.security.authentication", "kerberos");
      secure.setBoolean("dfs.block.access.token.enable", true);
      secure.setBoolean("ignore.secure.ports.for.testing", true);
      secure.set("dfs.web.authentication.kerberos.principal", "HTTP/localhost@" + realm);
      for (String server :
          List.of("dfs.namenode", "dfs.datanode", "hbase.master", "hbase.regionserver")) {
        secure.set(server + ".kerberos.principal", SERVICE + "@" + realm);
        secure.set(server + ".keytab.file", keytab.toString());
      }
      return secure;
    }

    private static String startKms(File folder, File keytab, Configuration secure)
        throws Exception {
      File home = Files.createDirectory(folder.toPath().resolve("kms")).toFile();
      Configuration kms = new Configuration(false);
      kms.set("hadoop.kms.key.provider.uri", "jceks://file@" + home + "/keys.jceks");
      kms.set("hadoop.kms.authentication.type", "kerberos");
      kms.set("hadoop.kms.authentication.kerberos.keytab", keytab.toString());
      kms.set("hadoop.kms.authentication.kerberos.principal", "HTTP/localhost");
      kms.set("hadoop.kms.authentication.kerberos.name.rules", "DEFAULT");
      kms.set("hadoop.security.authentication", "kerberos");
      write(kms, new File(home, "kms-site.xml"));
      write(secure, new File(home, "core-site.xml"));
      Configuration rights = new Configuration(false);
      for (String right : List.of("MANAGEMENT", "READ", "GENERATE_EEK", "DECRYPT_EEK")) {
        rights.set(
            "default.key.acl." + right, right.equals("MANAGEMENT") ? "hbase" : "hbase,analyst");
      }
      write(rights, new File(home, "kms-acls.xml"));
      MiniKMS server = new MiniKMS.Builder().setKmsConfDir(home).build();
      server.start();
      String uri = "kms://http@" + server.getKMSUrl().getAuthority() + server.getKMSUrl().getPath();
      KeyProviderFactory.get(URI.create(uri), secure)
          .createKey("hbase", new KeyProvider.Options(secure).setBitLength(256));
      return uri;
    }

    private static void as(String user, File keytab, PrivilegedExceptionAction<Object> action)
        throws Exception {
      UserGroupInformation.loginUserFromKeytabAndReturnUGI(user, keytab.toString()).doAs(action);
    }

    private static void write(Configuration configuration, File file) throws IOException {
      try (OutputStream out = new FileOutputStream(file)) {
        configuration.writeXml(out);
      }
    }

    private Servers() {}
  }

  /** Like a job's task, it has no ticket. It reads an HFile with the tokens of the given kinds. */
  public static final class Task {
    public static void main(String[] arguments) throws Exception {
      ChildJvm.haltOnFailure();
      Configuration site = new Configuration(false);
      site.addResource(new Path(arguments[0] + "site.xml"));
      UserGroupInformation.setConfiguration(site);
      Path file = new Path(arguments[1]);
      for (String kind : List.of("none", "HDFS_DELEGATION_TOKEN", "kms-dt")) {
        Credentials.readTokenStorageFile(new Path(arguments[0] + "tokens"), site)
            .getAllTokens()
            .stream()
            .filter(token -> token.getKind().toString().equals(kind))
            .forEach(UserGroupInformation.getLoginUser()::addToken);
        try (FileSystem fs = FileSystem.newInstance(file.toUri(), site);
            HFile.Reader reader = HFile.createReader(fs, file, site)) {
          System.out.println("with " + kind + ": " + reader.getEntries() + " cells");
        } catch (IOException e) {
          System.out.println("with " + kind + ": " + e.getMessage());
        }
      }
      Runtime.getRuntime().halt(0);
    }

    private Task() {}
  }

  @Test
  void aSecureBulkLoadIsEncryptedAndATaskReadsWithItsTokens() throws Exception {
    try (ChildProcess servers = ChildJvm.likeThisOne().start(Servers.class, temp)) {
      String file = servers.await("ready ");
      List<String> realm =
          List.of("-Djava.security.krb5.realm=EXAMPLE.COM", "-Djava.security.krb5.kdc=127.0.0.1");
      try (ChildProcess task =
          ChildJvm.likeThisOne()
              .flag(realm.toArray(String[]::new))
              .start(Task.class, temp.toURI(), file)) {
        assertThat(task.await("with none: ")).contains("cannot authenticate");
        assertThat(task.await("with HDFS_DELEGATION_TOKEN: ")).contains("The KMS");
        assertThat(task.await("with kms-dt: ")).isEqualTo("200 cells");
      }
    }
  }
}
