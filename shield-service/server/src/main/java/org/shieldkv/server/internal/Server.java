package org.shieldkv.server.internal;

import io.grpc.ServerServiceDefinition;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.internal.tls.Credentials;
import org.shieldkv.internal.pki.Certificates;
import org.shieldkv.internal.settings.Address;
import org.shieldkv.internal.settings.RoleName;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.server.internal.audit.AuditLine;
import org.shieldkv.server.internal.audit.AuditLog;
import org.shieldkv.server.internal.calls.Gate;
import org.shieldkv.server.internal.calls.Listener;
import org.shieldkv.server.internal.compaction.CompactionRole;
import org.shieldkv.server.internal.keys.KeysRole;
import org.shieldkv.server.internal.monitoring.ServerMetrics;
import org.shieldkv.server.internal.monitoring.StatusPages;
import org.shieldkv.server.internal.role.Role;
import org.shieldkv.server.internal.store.StoreRole;

/** Opens the roles that the settings name, and serves them on one port. */
public final class Server implements AutoCloseable {
  private interface Binding<T> {
    T bind(InetSocketAddress address) throws IOException;
  }

  /** In the order in which they are to run. */
  private final Deque<Runnable> closers = new ArrayDeque<>();

  private final List<Role> roles = new ArrayList<>();
  private final ServerMetrics metrics = new ServerMetrics();
  private int port;
  private OptionalInt metricsPort = OptionalInt.empty();

  private Server() {}

  /**
   * Returns once the server listens.
   *
   * @param attested in an enclave, the TLS identity that a quote vouches for
   */
  public static Server start(ShieldSettings settings, Credentials.@Nullable Identity attested) {
    Server server = new Server();
    try {
      server.run(settings, attested);
      return server;
    } catch (RuntimeException e) {
      server.close();
      throw e;
    }
  }

  public int port() {
    return port;
  }

  public OptionalInt metricsPort() {
    return metricsPort;
  }

  @Override
  public synchronized void close() {
    while (!closers.isEmpty()) {
      closers.pop().run();
    }
  }

  private void run(ShieldSettings settings, Credentials.@Nullable Identity attested) {
    ServerConfig config = ServerConfig.of(settings);
    AuditLog audit = new AuditLog(config.auditFile());
    Credentials credentials =
        Credentials.ofServer(settings, attested, Gate.handshakeAuditor(audit, metrics));
    credentials.current().requireCurrent(Reason.SETTINGS);
    openRoles(config.roles(), settings, audit);

    Role.Demands demands =
        roles.stream().map(Role::demands).reduce(Role.Demands.USUAL, Role.Demands::and);
    Listener listener =
        new Listener(credentials, demands.longCalls(), demands.maxRequestBytes(), audit, metrics);
    closers.push(listener::close);
    int rate = config.rate().orElse(demands.defaultRate());
    Gate gate = new Gate(listener.traffic(), credentials, rate, audit, metrics);
    List<ServerServiceDefinition> services =
        roles.stream().flatMap(role -> role.servicesBehind(gate).stream()).toList();

    port =
        bind("shield.server.listen", config.listen(), socket -> listener.start(socket, services));

    roles.forEach(role -> role.addGauges(metrics));
    metrics.addGauge(
        "shield_certificate_expiry_timestamp_seconds",
        "When the server's certificate expires",
        () -> Certificates.endOf(credentials.current().own()).getEpochSecond());
    showHealth(config, () -> failingParts(audit, credentials, gate));
  }

  private void openRoles(Set<RoleName> names, ShieldSettings settings, AuditLog audit) {
    AuditLine start = new AuditLine().with("action", "start");
    for (RoleName name : names) {
      Role role =
          switch (name) {
            case KEYS -> new KeysRole(settings, audit, metrics, closers::push);
            case COMPACTION -> new CompactionRole(settings, closers::push);
            case STORE -> new StoreRole(settings, audit, closers::push);
          };
      roles.add(role);
      role.describeStart(start);
    }
    audit.recordDurably(start);
    closers.push(audit::close);
  }

  private void showHealth(ServerConfig config, Supplier<List<String>> failingParts) {
    metrics.addGauge(
        "shield_healthy", "1 if /health says ok", () -> failingParts.get().isEmpty() ? 1 : 0);
    if (config.metrics().isPresent()) {
      StatusPages pages =
          bind(
              "shield.server.metrics",
              config.metrics().get(),
              socket -> new StatusPages(socket, metrics, failingParts));
      closers.push(pages::close);
      metricsPort = OptionalInt.of(pages.port());
    }
  }

  private List<String> failingParts(AuditLog audit, Credentials credentials, Gate gate) {
    List<String> parts = new ArrayList<>();
    roles.forEach(role -> parts.addAll(role.failingParts()));
    audit.problem().ifPresent(problem -> parts.add("audit"));
    if (credentials.problem().isPresent()
        || Instant.now().isAfter(Certificates.endOf(credentials.current().own()))) {
      parts.add("tls");
    }
    if (gate.lacksMemory()) {
      parts.add("memory");
    }
    return parts;
  }

  private static <T> T bind(String setting, Address address, Binding<T> binding) {
    try {
      InetSocketAddress socket = new InetSocketAddress(address.host(), address.port());
      if (socket.isUnresolved()) {
        throw new IOException("the name does not resolve");
      }
      return binding.bind(socket);
    } catch (IOException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw new ShieldException(
          Reason.IO,
          "The server cannot listen on %s (%s); check %s"
              .formatted(address, Printable.of(String.valueOf(cause.getMessage())), setting),
          e);
    }
  }
}
