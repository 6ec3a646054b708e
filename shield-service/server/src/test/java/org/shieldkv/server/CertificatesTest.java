package org.shieldkv.server;

import static io.grpc.Status.Code.UNAUTHENTICATED;
import static io.grpc.Status.Code.UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.server.Deployment.BOTH;
import static org.shieldkv.server.Deployment.DAY;
import static org.shieldkv.server.Deployment.STORE;
import static org.shieldkv.server.Deployment.assertRefused;
import static org.shieldkv.testing.Waiting.eventually;

import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContextBuilder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.keys.KeySource;

/** Who gets a connection. */
class CertificatesTest extends ServiceTestCase {
  @BeforeEach
  void start() {
    service.startNew().admin().grant("*", STORE, BOTH);
  }

  @Test
  void nobodyGetsInWithoutACertificateWithoutTlsOrWithTls12() throws Exception {
    ManagedChannel plain =
        ManagedChannelBuilder.forAddress("127.0.0.1", service.server.port()).usePlaintext().build();
    try {
      assertStatus(UNAVAILABLE, () -> issue(plain, 1));
    } finally {
      plain.shutdownNow();
    }
    assertStatus(UNAVAILABLE, () -> issue(service.connect(bareClient().build()), 1));
    assertStatus(
        UNAVAILABLE,
        () -> issue(service.connect(bareClient("admin").protocols("TLSv1.2").build()), 1));
    issue(service.connect(bareClient("admin").protocols("TLSv1.3").build()), 1);
  }

  @Test
  void aForeignCertificateOfAGrantedNameIsRefusedAndAudited() throws Exception {
    CertificateAuthority.Issued foreign =
        CertificateAuthority.create(temp.resolve("foreign")).issue("a", List.of(), DAY);
    KeySource impostor =
        service.open(
            service
                .settingsOf("a")
                .tls(foreign.certificate(), foreign.key(), service.authority.certificate()));

    assertRefused(Reason.KEY, () -> impostor.issue(STORE))
        .hasMessageContaining("refused this host's certificate");
    assertThat(service.audit())
        .anySatisfy(line -> assertThat(line.toString()).contains("connect", "CN=a", "trusted CA"));
  }

  @Test
  void aHostTrustsNoForeignServerNoOtherAddressAndNoFellowHost() {
    Path foreign = CertificateAuthority.create(temp.resolve("foreign")).certificate();
    KeySource wary = service.open(service.settingsOf("a").set("shield.tls.ca", foreign.toString()));
    assertRefused(Reason.KEY, () -> wary.issue(STORE)).hasMessageContaining("not trusted");

    for (CertificateAuthority.Issued wrong :
        List.of(
            service.authority.issue("other", List.of("other.test"), DAY),
            service.authority.issue("localhost", List.of(), DAY))) {
      service.serverSettings.tls(wrong.certificate(), wrong.key(), service.authority.certificate());
      service.restart();
      KeySource a =
          service.open(service.settingsOf("a").service("localhost:" + service.server.port()));
      assertRefused(Reason.KEY, () -> a.issue(STORE)).hasMessageContaining("not trusted");
    }
  }

  @Test
  void aCertificateStopsWorkingOnAnOpenConnectionWhenItExpiresAndARenewalNeedsNoRestart()
      throws Exception {
    Instant end = service.authority.issue("brief", List.of(), Duration.ofSeconds(4)).expires();
    ManagedChannel open = service.connect("brief");
    KeySource host = service.host("brief");
    issue(open, 1);
    host.issue(STORE);

    Thread.sleep(Math.max(0, Duration.between(Instant.now(), end).toMillis()) + 50);

    assertStatus(UNAUTHENTICATED, () -> issue(open, 1)).hasMessageContaining("expired");
    assertStatus(UNAVAILABLE, () -> issue(service.connect("brief"), 1));
    assertRefused(Reason.KEY, () -> host.issue(STORE)).hasMessageContainingAll("expired", "renew");
    service.authority.renew("brief", DAY);
    eventually(() -> host.issue(STORE));
  }

  @Test
  void theRevocationListStopsEveryCertificateOfANameButNotItsNewKey() throws Exception {
    ManagedChannel first = service.connect("a");
    issue(first, 1);
    service.authority.renew("a", DAY);
    SslContextBuilder stolen = bareClient("a");

    service.authority.revoke("a");

    eventually(
        () -> assertStatus(UNAUTHENTICATED, () -> issue(first, 1)).hasMessageContaining("revoked"));
    assertStatus(UNAVAILABLE, () -> issue(service.connect(stolen.build()), 1));
    assertRefused(Reason.CONFLICT, () -> service.authority.revoke("a"));
    service.host("a").issue(STORE);
  }

  @Test
  void theServerTakesUpItsRenewalAndRidesOutABrokenFile() throws Exception {
    Path certificate = temp.resolve("pki/server.pem");
    byte[] good = Files.readAllBytes(certificate);
    Files.writeString(certificate, "half a renewal");
    service.host("a").issue(STORE);
    Files.write(certificate, good);
    KeySource wary =
        service.open(
            service
                .settingsOf("a")
                .set("shield.tls.crl", service.authority.revocationList().toString()));
    wary.issue(STORE);
    service.authority.revoke("server");
    eventually(
        () -> assertRefused(Reason.KEY, () -> wary.issue(STORE)).hasMessageContaining("revoked"));

    service.authority.issue("server", List.of("127.0.0.1"), DAY);

    wary.issue(STORE);
  }

  @Test
  void filesWorkHoweverAnEditorSavedThem() throws Exception {
    ShieldSettings.Builder settings = service.settingsOf("a");
    List<Path> files =
        List.of(
            temp.resolve("pki/a.pem"),
            temp.resolve("pki/a.key"),
            Files.copy(service.authority.certificate(), temp.resolve("ca")));
    settings.set("shield.tls.ca", files.get(2).toString());
    for (Path file : files) {
      Files.writeString(
          file,
          "\uFEFFBag Attributes: none\r\n  " + Files.readString(file).replace("\n", " \r\n  "));
    }
    service.open(settings).issue(STORE);

    for (Path file : files) {
      Files.writeString(file, Files.readString(file).substring(1), UTF_16);
    }
    service.open(settings).issue(STORE);
  }

  @Test
  void wrongFilesAreNamed() throws Exception {
    service.settingsOf("b");
    ShieldSettings a = service.settingsOf("a").build();
    Path cut =
        Files.writeString(
            temp.resolve("cut"), Files.readString(temp.resolve("pki/a.pem")).substring(0, 300));
    Map<String, List<String>> mistakes =
        Map.of(
            "does not belong", List.of("shield.tls.key.file", "pki/b.key"),
            "no line says BEGIN PRIVATE KEY", List.of("shield.tls.key.file", "pki/a.pem"),
            "no whole block", List.of("shield.tls.certificate", cut.toString()),
            "no such file", List.of("shield.tls.ca", "missing"),
            "X509 CRL", List.of("shield.tls.crl", "pki/ca.pem"));

    mistakes.forEach(
        (hint, setting) ->
            assertRefused(
                    Reason.SETTINGS,
                    a.toBuilder()
                            .set(setting.get(0), temp.resolve(setting.get(1)).toString())
                            .build()
                        ::openKeySource)
                .hasMessageContaining(hint));
    assertRefused(
            Reason.SETTINGS, ShieldSettings.builder().service("127.0.0.1").build()::openKeySource)
        .hasMessageContaining("shield.tls.certificate");
  }

  /** An RSA root and an intermediate, and hosts with each kind of key, all made by OpenSSL. */
  @Test
  void anOperatorsOwnPkiWorks() throws Exception {
    Path own = Files.createDirectory(temp.resolve("own"));
    String script =
        """
        sign() { name=$1 by=$2 subject=$3; shift 3
          openssl req -x509 -config /dev/null -days 1 -key $name.key -CA $by.pem -CAkey $by.key -subj "$subject" "$@" -out $name.pem
          [ $by = root ] || cat $by.pem >> $name.pem; }
        openssl req -x509 -config /dev/null -days 1 -newkey rsa:2048 -nodes -keyout root.key -subj /CN=Root \\
          -addext basicConstraints=critical,CA:TRUE -out root.pem
        for name in middle ec twice; do openssl ecparam -genkey -name secp384r1 -out $name.key; done
        openssl genrsa -traditional -out rsa.key 2048
        openssl genpkey -algorithm ed25519 -out ed.key
        openssl pkey -in ed.key -aes256 -passout pass:secret -out locked.key
        sign middle root /CN=Middle -addext basicConstraints=critical,CA:TRUE
        sign ec middle '/O=Example/CN=DB One'
        sign rsa middle /O=Example -addext subjectAltName=DNS:db2.example.com
        sign ed root /O=Example -addext subjectAltName=URI:spiffe://example.com/db3
        sign twice middle /CN=db4/CN=admin
        cp twice.key star.key
        sign star middle '/CN=*'
        cat ../pki/ca.pem root.pem > both.pem
        """;
    Process openssl =
        new ProcessBuilder("sh", "-ec", script)
            .directory(own.toFile())
            .redirectErrorStream(true)
            .start();
    String said = new String(openssl.getInputStream().readAllBytes(), UTF_8);
    assertThat(openssl.waitFor()).as(said).isZero();
    service.serverSettings.set("shield.tls.ca", own.resolve("both.pem").toString());
    service.restart();

    for (String name : List.of("ec", "rsa", "ed")) {
      ownHost(name, name).issue(STORE);
    }

    assertThat(service.audit())
        .filteredOn(line -> line.has("keys"))
        .map(line -> line.get("host").getAsString())
        .containsExactly("db one", "db2.example.com", "spiffe://example.com/db3");
    assertRefused(Reason.KEY, () -> ownHost("twice", "twice").issue(STORE));
    assertRefused(Reason.KEY, () -> ownHost("star", "star").issue(STORE));
    assertRefused(Reason.SETTINGS, () -> ownHost("ed", "locked"))
        .hasMessageContaining("under a password");
  }

  private KeySource ownHost(String certificate, String key) {
    return service.open(
        service
            .settingsOf("a")
            .tls(
                temp.resolve("own/" + certificate + ".pem"),
                temp.resolve("own/" + key + ".key"),
                service.authority.certificate()));
  }

  private SslContextBuilder bareClient() {
    return GrpcSslContexts.forClient().trustManager(service.authority.certificate().toFile());
  }

  private SslContextBuilder bareClient(String name) {
    return bareClient()
        .keyManager(
            temp.resolve("pki/" + name + ".pem").toFile(),
            temp.resolve("pki/" + name + ".key").toFile());
  }
}
