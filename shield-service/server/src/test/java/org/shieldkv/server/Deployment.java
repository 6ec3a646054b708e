package org.shieldkv.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.grpc.ManagedChannel;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.Right;
import org.shieldkv.client.ServiceAdmin;
import org.shieldkv.client.internal.tls.Credentials;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.keys.KeyBytes;
import org.shieldkv.keys.DataKey;
import org.shieldkv.keys.KeySource;

/** A real server on loopback, with its authority, an administrator and hosts. */
final class Deployment implements AutoCloseable {
  static final String STORE = "orders";
  static final Set<Right> BOTH = Set.of(Right.CREATE, Right.READ);
  static final Duration DAY = Duration.ofDays(1);

  final Path folder;
  final CertificateAuthority authority;
  final ShieldSettings.Builder serverSettings;

  /** The one that was started last, where new hosts and administrators go. */
  ShieldServer server;

  private final Deque<Runnable> closers = new ArrayDeque<>();

  Deployment(Path folder) {
    this.folder = folder;
    authority = CertificateAuthority.create(folder.resolve("pki"));
    authority.issue("server", List.of("127.0.0.1"), DAY);
    serverSettings =
        tlsOf("server")
            .key(Entropy.bytes(DataKey.BYTES))
            .set("shield.tls.crl", authority.revocationList().toString())
            .set("shield.server.listen", "0")
            .set("shield.server.metrics", "0")
            .set("shield.server.audit.file", folder.resolve("audit.log").toString())
            .set("shield.server.admins", "admin, deputy");
  }

  /**
   * Starts a new service in a folder, in which hosts "a" and "b" may do all with {@link #STORE}.
   */
  Deployment startNew() {
    ShieldServer.initialize(
        serverSettings.set("shield.server.dir", folder.resolve("state").toString()).build());
    start();
    grantBoth();
    return this;
  }

  void grantBoth() {
    ServiceAdmin admin = admin();
    admin.grant("a", STORE, BOTH);
    admin.grant("b", STORE, BOTH);
  }

  ShieldServer start() {
    server = ShieldServer.start(serverSettings.build());
    closers.push(server::close);
    return server;
  }

  /** On the same port. */
  void restart() {
    server.close();
    serverSettings.set("shield.server.listen", Integer.toString(server.port()));
    start();
  }

  ServiceAdmin admin() {
    return admin("admin");
  }

  ServiceAdmin admin(String name) {
    ServiceAdmin admin = ServiceAdmin.connect(settingsOf(name).build());
    closers.push(admin::close);
    return admin;
  }

  /** Without spares, so that each new key is a call. */
  ShieldSettings.Builder settingsOf(String host) {
    return tlsOf(host).service(addressOf(server)).set("shield.key.spares", "0");
  }

  /** A new process of a host. */
  KeySource host(String name) {
    return open(settingsOf(name));
  }

  KeySource open(ShieldSettings.Builder settings) {
    KeySource source = settings.build().openKeySource();
    closers.push(source::close);
    return source;
  }

  /** One connection, with nothing of our client on it but TLS. */
  ManagedChannel connect(String host) {
    return connect(Credentials.ofClient(tlsOf(host).build()).context());
  }

  ManagedChannel connect(SslContext tls) {
    ManagedChannel channel =
        NettyChannelBuilder.forAddress("127.0.0.1", server.port()).sslContext(tls).build();
    closers.push(channel::shutdownNow);
    return channel;
  }

  List<JsonObject> audit() throws IOException {
    return Files.readAllLines(folder.resolve("audit.log")).stream()
        .map(line -> JsonParser.parseString(line).getAsJsonObject())
        .toList();
  }

  @Override
  public void close() {
    closers.forEach(Runnable::run);
  }

  static String addressOf(ShieldServer server) {
    return "127.0.0.1:" + server.port();
  }

  static byte[] secret(DataKey key) {
    return KeyBytes.use(key, byte[]::clone);
  }

  static void assertResolves(KeySource source, DataKey key) {
    assertThat(secret(source.resolve(STORE, key.id()))).isEqualTo(secret(key));
  }

  static AbstractThrowableAssert<?, ? extends Throwable> assertRefused(
      Reason reason, ThrowingCallable call) {
    return assertThatThrownBy(call)
        .isInstanceOf(ShieldException.class)
        .satisfies(e -> assertThat(((ShieldException) e).reason()).as("%s", e).isEqualTo(reason));
  }

  private ShieldSettings.Builder tlsOf(String name) {
    Path pki = folder.resolve("pki");
    if (Files.notExists(pki.resolve(name + ".pem"))) {
      authority.issue(name, List.of(), DAY);
    }
    return ShieldSettings.builder()
        .tls(pki.resolve(name + ".pem"), pki.resolve(name + ".key"), authority.certificate());
  }
}
