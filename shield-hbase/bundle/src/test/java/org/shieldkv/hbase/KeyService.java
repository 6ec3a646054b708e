package org.shieldkv.hbase;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.Right;
import org.shieldkv.client.ServiceAdmin;
import org.shieldkv.server.CertificateAuthority;
import org.shieldkv.server.ShieldServer;

/** A real key service on loopback, which can stop and come back at the same address. */
final class KeyService implements AutoCloseable {
  private final Path pki;
  private final CertificateAuthority authority;
  private final ShieldSettings settings;
  private final String address;
  private ShieldServer server;

  KeyService(Path folder) {
    pki = folder.resolve("pki");
    authority = CertificateAuthority.create(pki);
    settings =
        withCertificate("keys", List.of("127.0.0.1"))
            .key(new byte[32])
            .set("shield.server.dir", folder.resolve("server").toString())
            .set("shield.server.listen", "127.0.0.1:0")
            .set("shield.server.admins", "host")
            .build();
    ShieldServer.initialize(settings);
    server = ShieldServer.start(settings);
    address = "127.0.0.1:" + server.port();
    try (ServiceAdmin admin =
        ServiceAdmin.connect(withCertificate("host", List.of()).service(address).build())) {
      admin.grant("host", "default", Set.of(Right.CREATE, Right.READ));
    }
  }

  /** Each is {@code NAME=VALUE}. */
  List<String> hostSettings() {
    return List.of(
        "shield.service=" + address,
        "shield.tls.certificate=" + pki.resolve("host.pem"),
        "shield.tls.key.file=" + pki.resolve("host.key"),
        "shield.tls.ca=" + pki.resolve("ca.pem"));
  }

  void stop() {
    server.close();
  }

  void start() {
    server = ShieldServer.start(settings.toBuilder().set("shield.server.listen", address).build());
  }

  @Override
  public void close() {
    stop();
  }

  private ShieldSettings.Builder withCertificate(String name, List<String> addresses) {
    CertificateAuthority.Issued issued = authority.issue(name, addresses, Duration.ofDays(1));
    return ShieldSettings.builder()
        .tls(issued.certificate(), issued.key(), authority.certificate());
  }
}
