package org.shieldkv.bench.internal.run;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.Right;
import org.shieldkv.client.ServiceAdmin;
import org.shieldkv.server.CertificateAuthority;
import org.shieldkv.server.ShieldServer;

/** A throw-away key service in this process, which its one host can reach through a delay. */
final class DistantService implements Closeable {
  private static final Duration ROUND_TRIP = Duration.ofMillis(20);
  private static final String NAME = "bench";

  private final Map<String, String> hostSettings = new HashMap<>();
  private final ShieldServer server;
  private final DelayingProxy proxy;

  DistantService(Path folder, Path instanceKey) throws IOException {
    CertificateAuthority authority = CertificateAuthority.create(folder);
    CertificateAuthority.Issued issued =
        authority.issue(NAME, List.of("127.0.0.1"), Duration.ofDays(30));
    hostSettings.put("shield.tls.certificate", issued.certificate().toString());
    hostSettings.put("shield.tls.key.file", issued.key().toString());
    hostSettings.put("shield.tls.ca", authority.certificate().toString());
    ShieldSettings settings =
        withTls()
            .keyFile(instanceKey)
            .set("shield.server.dir", folder.resolve("state").toString())
            .set("shield.server.listen", "0")
            .set("shield.server.admins", NAME)
            .build();
    ShieldServer.initialize(settings);
    server = ShieldServer.start(settings);
    proxy = new DelayingProxy(server.port(), ROUND_TRIP);
    String address = "127.0.0.1:" + proxy.port();
    try (ServiceAdmin admin = ServiceAdmin.connect(withTls().service(address).build())) {
      admin.grant(NAME, ServiceAdmin.EVERY, Set.of(Right.values()));
    }
  }

  Map<String, String> hostSettings(boolean delayed) {
    Map<String, String> settings = new HashMap<>(hostSettings);
    settings.put("shield.service", "127.0.0.1:" + (delayed ? proxy.port() : server.port()));
    return settings;
  }

  @Override
  public void close() throws IOException {
    proxy.close();
    server.close();
  }

  private ShieldSettings.Builder withTls() {
    Properties properties = new Properties();
    properties.putAll(hostSettings);
    return ShieldSettings.of(properties).toBuilder();
  }
}
