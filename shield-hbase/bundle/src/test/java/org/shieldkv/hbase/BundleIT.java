package org.shieldkv.hbase;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.Right;
import org.shieldkv.client.ServiceAdmin;
import org.shieldkv.server.CertificateAuthority;
import org.shieldkv.server.ShieldServer;

/** The jar, beside the libraries of an HBase. {@code examples/run hbase} runs a cluster on it. */
class BundleIT {
  private static final String BUNDLE = "target/shield-hbase-bundle.jar";

  @TempDir Path temp;

  @Test
  void noClassOfItIsInAnotherJar() throws IOException {
    Set<String> own = classesOf(BUNDLE);
    assertThat(own)
        .contains("org/shieldkv/hadoop/ShieldFileSystem.class")
        .allMatch(name -> name.startsWith("org/shieldkv/") || name.startsWith("org/rocksdb/"));
    for (String jar : hbaseClassPath().split(":", -1)) {
      assertThat(classesOf(jar)).as(jar).noneMatch(own::contains);
    }
  }

  @Test
  void hadoopsShellGetsKeysFromAKeyServiceThroughIt() throws Exception {
    CertificateAuthority authority = CertificateAuthority.create(temp.resolve("pki"));
    ShieldSettings settings =
        withCertificate(authority, "keys", List.of("127.0.0.1"))
            .key(new byte[32])
            .set("shield.server.dir", temp.resolve("server").toString())
            .set("shield.server.listen", "127.0.0.1:0")
            .set("shield.server.admins", "host")
            .build();
    ShieldServer.initialize(settings);
    try (ShieldServer server = ShieldServer.start(settings)) {
      String service = "127.0.0.1:" + server.port();
      try (ServiceAdmin admin =
          ServiceAdmin.connect(
              withCertificate(authority, "host", List.of()).service(service).build())) {
        admin.grant("host", "default", Set.of(Right.CREATE, Right.READ));
      }
      Path source = Files.writeString(temp.resolve("source"), "two tickets to Lisbon");
      String file = "shield://" + temp + "/stored";
      shell(service, "-put", source.toString(), file);

      assertThat(temp.resolve("stored")).content(ISO_8859_1).doesNotContain("Lisbon");
      assertThat(shell(service, "-cat", file)).contains("two tickets to Lisbon");
    }
  }

  private String shell(String service, String... words) throws Exception {
    Files.writeString(temp.resolve("core-site.xml"), "<configuration/>");
    List<String> command =
        new ArrayList<>(
            List.of(
                System.getProperty("java.home") + "/bin/java",
                "-cp",
                String.join(":", temp.toString(), hbaseClassPath(), BUNDLE),
                "org.apache.hadoop.fs.FsShell",
                "-Dshield.fs.underlying=file",
                "-Dshield.service=" + service,
                "-Dshield.tls.certificate=" + temp + "/pki/host.pem",
                "-Dshield.tls.key.file=" + temp + "/pki/host.key",
                "-Dshield.tls.ca=" + temp + "/pki/ca.pem"));
    command.addAll(List.of(words));
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  private static ShieldSettings.Builder withCertificate(
      CertificateAuthority authority, String name, List<String> addresses) {
    CertificateAuthority.Issued issued = authority.issue(name, addresses, Duration.ofDays(1));
    return ShieldSettings.builder()
        .tls(issued.certificate(), issued.key(), authority.certificate());
  }

  private static String hbaseClassPath() throws IOException {
    return Files.readString(Path.of("../target/hbase-classpath.txt")).strip();
  }

  private static Set<String> classesOf(String jar) throws IOException {
    try (ZipFile zip = new ZipFile(jar);
        Stream<? extends ZipEntry> entries = zip.stream()) {
      return entries
          .map(ZipEntry::getName)
          .filter(name -> name.endsWith(".class"))
          .collect(Collectors.toSet());
    }
  }
}
