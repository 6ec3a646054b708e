package org.shieldkv.ranger.internal.admin;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.CookieManager;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManager;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.pki.Certificates;
import org.shieldkv.internal.pki.Pem;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.ranger.internal.bundle.Json;

/**
 * Ranger Admin's REST API, over TLS that ends in this process. It follows no redirect. Thread-safe.
 */
public final class AdminClient {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration REPLY_TIMEOUT = Duration.ofMinutes(2);
  private static final int MAX_ERROR_BYTES = 64 << 10;

  private final URI base;
  private final AdminLogin login;
  private final Optional<SSLContext> tls;

  /** Without its session cookie, Admin would store a login for each request. */
  private final CookieManager cookies = new CookieManager();

  private final HttpClient http;

  /** Connects on first use. */
  public AdminClient(AdminConfig config) {
    base = config.url();
    login = new AdminLogin(config);
    tls = config.authorities().map(AdminClient::trusting);
    http = newHttpClient(cookies, tls);
  }

  /** The same login, in a session of its own. */
  AdminClient(AdminClient other) {
    base = other.base;
    login = other.login;
    tls = other.tls;
    http = newHttpClient(cookies, tls);
  }

  /** The next request logs in again. A session keeps the roles that its user had at its start. */
  void leaveSession() {
    cookies.getCookieStore().removeAll();
  }

  public ObjectNode get(String path) {
    return get(path, HttpURLConnection.HTTP_NO_CONTENT).orElseGet(Json::object);
  }

  /** Empty if the reply has the status {@code absent}. */
  public Optional<ObjectNode> get(String path, int absent) {
    return send("GET", path, HttpRequest.BodyPublishers.noBody(), absent);
  }

  public ObjectNode send(String method, String path, JsonNode body) {
    HttpRequest.BodyPublisher json =
        HttpRequest.BodyPublishers.ofByteArray(Json.toBytes(body, false));
    return send(method, path, json, HttpURLConnection.HTTP_NO_CONTENT).orElseGet(Json::object);
  }

  @Override
  public String toString() {
    return "Ranger Admin at " + base;
  }

  private Optional<ObjectNode> send(
      String method, String path, HttpRequest.BodyPublisher body, int absent) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(base + path))
            .method(method, body)
            .header("Authorization", login.header())
            .header("Accept", "application/json")
            .header("Content-Type", "application/json")
            .header("User-Agent", "shield")
            .build();
    ByteArrayOutputStream reply = new ByteArrayOutputStream();
    int status = exchange(request, reply);
    if (status == absent) {
      return Optional.empty();
    }
    if (status != HttpURLConnection.HTTP_OK) {
      throw refusal(status, method + " " + request.uri().getRawPath(), reply);
    }
    return Optional.of(Json.parse(reply.toByteArray(), "The reply of " + this));
  }

  private int exchange(HttpRequest request, ByteArrayOutputStream reply) {
    Consumer<Optional<byte[]>> collector =
        piece -> {
          piece.ifPresent(reply::writeBytes);
          if (reply.size() > Json.MAX_BYTES) {
            throw new IllegalStateException("its reply is over the limit of 128 MiB");
          }
        };
    CompletableFuture<HttpResponse<Void>> call =
        http.sendAsync(request, HttpResponse.BodyHandlers.ofByteArrayConsumer(collector));
    try {
      return call.get(REPLY_TIMEOUT.toSeconds(), SECONDS).statusCode();
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw cause instanceof SSLException
          ? new ShieldException(
              Reason.UNAVAILABLE,
              "There is no trusted connection to %s (%s); check shield.ranger.ca and the address"
                  .formatted(this, Printable.of(cause)),
              e)
          : unreachable(Printable.of(cause));
    } catch (TimeoutException e) {
      throw unreachable("no whole reply within two minutes");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw unreachable("the wait was interrupted");
    } finally {
      call.cancel(true);
    }
  }

  private ShieldException unreachable(String cause) {
    return new ShieldException(Reason.UNAVAILABLE, this + " cannot be reached (" + cause + ")");
  }

  private ShieldException refusal(int status, String request, ByteArrayOutputStream reply) {
    String said = "";
    try {
      if (reply.size() < MAX_ERROR_BYTES) {
        JsonNode reason = Json.parse(reply.toByteArray(), "").path("msgDesc");
        said = ": " + Printable.of(reason.asText("no reason"));
      }
    } catch (ShieldException notJson) {
      // An error page says no more than its status.
    }
    String message = "%s answers %s to %s%s".formatted(this, status, request, said);
    return switch (status) {
      case 401, 419 ->
          new ShieldException(
              Reason.DENIED, message + "; check shield.ranger.user and its password or keytab");
      case 403 ->
          new ShieldException(
              Reason.DENIED,
              message
                  + "; this user lacks the right. 'shield ranger install --downloader' grants downloads");
      case 400, 404 ->
          new ShieldException(
              Reason.SETTINGS,
              message + "; check the names, and that 'shield ranger install' has been run");
      default -> new ShieldException(Reason.UNAVAILABLE, message);
    };
  }

  private static HttpClient newHttpClient(CookieManager cookies, Optional<SSLContext> tls) {
    HttpClient.Builder builder =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .connectTimeout(CONNECT_TIMEOUT)
            .cookieHandler(cookies);
    tls.ifPresent(builder::sslContext);
    return builder.build();
  }

  private static SSLContext trusting(Path authorities) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(
          null, new TrustManager[] {Certificates.trusting(Pem.certificates(authorities))}, null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new ShieldException(
          Reason.SETTINGS, "TLS cannot be set up from shield.ranger.ca: " + Printable.of(e), e);
    }
  }
}
