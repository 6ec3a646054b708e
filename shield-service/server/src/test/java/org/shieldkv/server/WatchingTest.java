package org.shieldkv.server;

import static io.grpc.Status.Code.PERMISSION_DENIED;
import static io.grpc.Status.Code.UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.server.Deployment.STORE;
import static org.shieldkv.server.Deployment.assertRefused;
import static org.shieldkv.server.Deployment.assertResolves;
import static org.shieldkv.server.Deployment.secret;
import static org.shieldkv.testing.Waiting.eventually;

import io.grpc.ManagedChannel;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Base64;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.internal.rpc.AdminGrpc;
import org.shieldkv.client.internal.rpc.Change;
import org.shieldkv.keys.DataKey;

/** The audit log, metrics and health. */
class WatchingTest extends ServiceTestCase {
  @Test
  void everyDecisionIsALineThatNamesWhoWhatAndWhyButNoSecret() throws Exception {
    DataKey key = service.startNew().host("a").issue(STORE);
    assertResolves(service.host("b"), key);
    assertRefused(Reason.KEY, () -> assertResolves(service.host("c"), key));
    service.admin().revokeKey(key.id().fingerprint());
    assertRefused(Reason.KEY, () -> assertResolves(service.host("b"), key));
    Change forging = Change.newBuilder().setRevokeHost("x\"}\n{\"host\":\"admin").build();
    assertStatus(
        PERMISSION_DENIED, () -> AdminGrpc.newBlockingStub(service.connect("c")).apply(forging));

    assertThat(service.audit())
        .map(
            line ->
                Stream.of("host", "action", "change", "outcome")
                    .filter(line::has)
                    .map(name -> line.get(name).getAsString())
                    .toList())
        .map(words -> String.join(" ", words))
        .filteredOn(line -> !line.equals("admin describe allowed"))
        .containsExactly(
            "start",
            "admin change grant allowed",
            "admin change grant allowed",
            "a issue allowed",
            "b resolve allowed",
            "c resolve denied",
            "admin change revoke-key allowed",
            "b resolve denied",
            "c change revoke-host denied");
    assertThat(service.audit().get(service.audit().size() - 2).toString())
        .contains(key.id().fingerprint(), STORE, "127.0.0.1", "is revoked", "\"time\"");
    assertThat(temp.resolve("audit.log"))
        .content()
        .doesNotContain(
            HexFormat.of().formatHex(secret(key)), Base64.getEncoder().encodeToString(secret(key)));
  }

  @Test
  void theLogIsFollowedWhenRotatedAndNoKeyLeavesWhileItCannotBeWritten() throws Exception {
    ManagedChannel a = service.startNew().connect("a");
    Path log = temp.resolve("audit.log");
    Files.move(log, temp.resolve("audit.log.1"));
    Files.createDirectory(log);

    eventually(
        () -> assertStatus(UNAVAILABLE, () -> issue(a, 1)).hasMessageContaining("audit log"));
    assertThat(get("/health")).isEqualTo("503 failing: audit\n");

    Files.delete(log);
    Files.writeString(log, "{\"torn\":");
    assertThat(get("/health")).isEqualTo("200 ok\n");
    issue(a, 1);
    assertThat(Files.readAllLines(log))
        .hasSize(3)
        .last()
        .asString()
        .startsWith("{\"time\"")
        .contains("issue");
  }

  @Test
  void metricsCountKeysAndRequestsAndShowNoName() throws Exception {
    issue(service.startNew().connect("a"), 7);
    assertStatus(PERMISSION_DENIED, () -> issue(service.connect("stranger"), 1));

    assertThat(get("/metrics"))
        .contains(
            "shield_keys_total{action=\"issue\",outcome=\"allowed\"} 7.0",
            "shield_requests_total{action=\"issue\",outcome=\"denied\"} 1.0",
            "shield_request_duration_seconds_count{action=\"change\"}",
            "shield_state_generation 3.0",
            "shield_healthy 1.0")
        .doesNotContain("stranger", STORE);
    assertThat(get("/other")).startsWith("404");
  }

  @Test
  void aBrokenRevocationListShowsInTheHealthCheckUntilItIsMendedHoweverQuietly() throws Exception {
    service.startNew();
    Path list = service.authority.revocationList();
    byte[] good = Files.readAllBytes(list);

    FileTime broken = Files.getLastModifiedTime(Files.write(list, new byte[good.length]));

    eventually(() -> assertThat(get("/health")).isEqualTo("503 failing: tls\n"));
    Files.setLastModifiedTime(Files.write(list, good), broken);
    eventually(() -> assertThat(get("/health")).isEqualTo("200 ok\n"));
  }

  @Test
  void aStoppedServerHasFreedItsPorts() throws Exception {
    service.startNew();
    service.serverSettings.set(
        "shield.server.metrics", "" + service.server.metricsPort().orElseThrow());
    for (int i = 0; i < 10; i++) {
      service.restart();
    }
    assertThat(get("/health")).isEqualTo("200 ok\n");
  }

  private String get(String path) throws Exception {
    URI uri = URI.create("http://127.0.0.1:" + service.server.metricsPort().orElseThrow() + path);
    HttpResponse<String> reply =
        HttpClient.newHttpClient()
            .send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString());
    return reply.statusCode() + " " + reply.body();
  }
}
