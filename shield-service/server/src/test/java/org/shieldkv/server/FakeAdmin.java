package org.shieldkv.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import javax.net.ssl.SSLContext;
import org.shieldkv.ranger.internal.bundle.Json;

/**
 * As much of Ranger Admin 2.9's REST API as SHIELD and these tests use, over TLS on loopback. Its
 * downloads have the fields, the omissions and the statuses of the real ones. Like those, the users
 * stay as they were until an edit raises their version.
 */
final class FakeAdmin implements AutoCloseable {
  static final String PASSWORD = "correct horse";
  private static final String API = "/service/public/v2/api/";

  /** How often the policies have been asked for. */
  final AtomicInteger polls = new AtomicInteger();

  /** Stands in for every reply while it is set. */
  volatile HttpHandler override;

  volatile Predicate<String> admits = basic("admin", PASSWORD)::equals;

  /** The requests that it answers with 403. */
  volatile Predicate<String> forbids = uri -> false;

  /** Runs before each page of the list of users but the first. */
  volatile Runnable betweenPages = () -> {};

  /** Runs before groups are read, beside other requests. With false, the reply is an error. */
  volatile BooleanSupplier onListing = () -> true;

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpsServer server;
  private ObjectNode state =
      Json.object().put("policyVersion", 1).put("userStoreVersion", 1).put("nextId", 1);

  FakeAdmin(SSLContext tls) throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    server.setExecutor(threads);
    server.createContext("/", this::handle);
    server.createContext(
        "/service/xusers/groups",
        exchange -> {
          if (onListing.getAsBoolean()) {
            handle(exchange);
          } else {
            reply(exchange, 500, new byte[0]);
          }
        });
    server.start();
  }

  String url() {
    return "https://127.0.0.1:" + server.getAddress().getPort();
  }

  synchronized ObjectNode backup() {
    return state.deepCopy();
  }

  synchronized void restore(ObjectNode backup) {
    state = backup;
  }

  static void reply(HttpExchange exchange, int status, byte[] body) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
    server.stop(0);
  }

  private synchronized void handle(HttpExchange exchange) throws IOException {
    byte[] body = exchange.getRequestBody().readAllBytes();
    HttpHandler other = override;
    String header = exchange.getRequestHeaders().getFirst("Authorization");
    JsonNode login = null;
    for (JsonNode user : table("users")) {
      login =
          header.equals(basic(user.get("name").asText(), user.path("password").asText()))
              ? user
              : login;
    }
    if (other != null) {
      other.handle(exchange);
    } else if (login == null && !admits.test(header)) {
      reply(
          exchange,
          401,
          "{\"statusCode\":401,\"msgDesc\":\"Authentication Failed\"}".getBytes(UTF_8));
    } else if (forbids.test(exchange.getRequestURI().toString())) {
      reply(exchange, 403, new byte[0]);
    } else {
      String path = exchange.getRequestURI().getPath();
      boolean ordinaryAtLogin = wasOrdinaryAtLogin(exchange, login);
      Object answer;
      if (body.length == 0) {
        answer =
            path.matches("/service/xusers/(users|groups)")
                ? list(exchange.getRequestURI(), login, ordinaryAtLogin)
                : get(exchange.getRequestURI());
      } else if (exchange.getRequestMethod().equals("DELETE")) {
        answer = delete(path.split("/", -1));
      } else if (path.matches(".*/(visibility|activestatus)")) {
        answer = setFlags(path.split("/", -1), Json.parse(body, "A request"));
      } else {
        answer = store(path, Json.parse(body, "A request"));
      }
      reply(
          exchange,
          answer instanceof Integer status ? status : 200,
          answer instanceof JsonNode json ? Json.toBytes(json, false) : new byte[0]);
    }
  }

  /** A status, or the body of a 200. */
  private Object get(URI uri) {
    String path = uri.getPath();
    String name = path.substring(path.lastIndexOf('/') + 1);
    if (path.contains("/download/")) {
      return table("service").has(name)
          ? download(path, name, Long.parseLong(uri.getQuery().replaceAll(".*=", "")))
          : 404;
    }
    if (path.startsWith("/service/xusers/")) {
      return Objects.requireNonNullElse(
          table(path.contains("/users/") ? "users" : "groups").get(name), 400);
    }
    return Objects.requireNonNullElse(
        table(path.substring(API.length()).replaceFirst("/.*", "")).get(name), 404);
  }

  /** A session keeps the role that its user had at its start. */
  private static boolean wasOrdinaryAtLogin(HttpExchange exchange, JsonNode login) {
    String cookie = exchange.getRequestHeaders().getFirst("Cookie");
    if (cookie == null) {
      cookie = "ordinary=" + isOrdinary(login);
      exchange.getResponseHeaders().add("Set-Cookie", cookie + "; Path=/");
    }
    return cookie.contains("ordinary=true");
  }

  private static boolean isOrdinary(JsonNode login) {
    return login != null && login.path("userRoleList").path(0).asText().equals("ROLE_USER");
  }

  private static JsonNode masked(JsonNode user) {
    ObjectNode copy = user.deepCopy();
    copy.putArray("groupIdList");
    copy.putArray("userRoleList").add("*****");
    return copy;
  }

  private JsonNode list(URI uri, JsonNode login, boolean ordinaryAtLogin) {
    boolean users = uri.getPath().endsWith("users");
    long start = Long.parseLong(uri.getQuery().replaceAll(".*startIndex=(\\d+).*", "$1"));
    if (users && start > 0) {
      betweenPages.run();
    }
    boolean ordinary = isOrdinary(login);
    ObjectNode reply = Json.object();
    table(users ? "users" : "groups").properties().stream()
        .map(Map.Entry::getValue)
        .filter(
            entry ->
                users
                    ? !(ordinary && ordinaryAtLogin) || entry.equals(login)
                    : !ordinaryAtLogin || isMember(login, entry))
        .map(entry -> users && ordinary ? masked(entry) : entry)
        .skip(start)
        .limit(Long.parseLong(uri.getQuery().replaceAll(".*pageSize=(\\d+).*", "$1")))
        .forEach(reply.putArray(users ? "vXUsers" : "vXGroups")::add);
    return reply;
  }

  private static boolean isMember(JsonNode user, JsonNode group) {
    return Json.list(user, "groupIdList", "A user").stream()
        .anyMatch(id -> id.asLong() == group.get("id").asLong());
  }

  /** {@code /service/xusers/secure/KIND/NAME}, or {@code /service/xusers/group/NAME/user/NAME}. */
  synchronized int delete(String... path) {
    if (path[3].equals("group")) {
      ((ObjectNode) table("users").get(path[6])).remove(List.of("groupIdList", "groupNameList"));
    } else {
      table(path[4]).remove(path[5]);
    }
    return 204;
  }

  private int setFlags(String[] path, ObjectNode byId) {
    for (JsonNode entry : table(path[4])) {
      if (byId.has(entry.get("id").asText())) {
        ((ObjectNode) entry)
            .set(
                path[5].equals("visibility") ? "isVisible" : "status",
                byId.get(entry.get("id").asText()));
      }
    }
    return 204;
  }

  private static String basic(String user, String password) {
    return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
  }

  synchronized JsonNode store(String path, ObjectNode object) {
    String kind =
        path.replace(API, "")
            .replaceFirst("/service/xusers/(secure/)?", "")
            .replaceFirst("/.*", "");
    if (!object.has("id")) {
      object
          .put("id", bump("nextId"))
          .put("guid", UUID.randomUUID().toString())
          .put("isEnabled", true);
      if (kind.equals("service")) {
        object.put("tagService", "tag");
      }
    }
    object.put("version", object.path("version").asInt() + 1);
    table(kind).set(object.get("name").asText(), object);
    if (!kind.equals("groups") || object.get("version").asInt() == 1) {
      bump(
          kind.equals("roles")
              ? "roleVersion"
              : path.contains("xusers") ? "userStoreVersion" : "policyVersion");
    }
    return object;
  }

  private Object download(String path, String service, long known) {
    ObjectNode reply = Json.object();
    String version;
    if (path.startsWith("/service/plugins/secure/policies/")) {
      polls.incrementAndGet();
      version = "policyVersion";
      reply
          .put("serviceName", service)
          .put("serviceId", 1)
          .put("policyUpdateTime", 1_798_170_092_614L)
          .put("auditMode", "audit-default");
      reply.set("serviceDef", table("servicedef").get("shield"));
      reply.putObject("serviceConfig").put("ranger.plugins.conf.mapping.regex.separator", "/");
      if (!table("service").get(service).path("tagService").asText("kept").isEmpty()) {
        reply
            .putObject("tagPolicies")
            .putArray("policies")
            .addObject()
            .putArray("denyPolicyItems")
            .addObject()
            .putArray("accesses")
            .addObject()
            .put("type", "shield:read");
      }
      ArrayNode policies = reply.putArray("policies");
      for (JsonNode policy : table("policy")) {
        ObjectNode copy = policy.deepCopy();
        policies.add(
            copy.put("policyType", 0)
                .put("policyPriority", 0)
                .put("isAuditEnabled", true)
                .put("serviceType", "shield")
                .put("isDenyAllElse", false));
      }
    } else if (path.startsWith("/service/xusers/secure/")) {
      version = "userStoreVersion";
      reply
          .put("userStoreUpdateTime", 1_798_170_093_142L)
          .putObject("groupAttrMapping")
          .putObject("public")
          .put("_isInternal", "true");
      reply.withObjectProperty("userAttrMapping").putObject("{USER}").put("_isInternal", "true");
      for (JsonNode group : table("groups")) {
        reply
            .withObjectProperty("groupAttrMapping")
            .set(group.get("name").asText(), attributesOf(group));
      }
      for (JsonNode user : table("users")) {
        reply
            .withObjectProperty("userAttrMapping")
            .set(user.get("name").asText(), attributesOf(user));
        if (user.has("groupNameList")) {
          reply
              .withObjectProperty("userGroupMapping")
              .set(user.get("name").asText(), user.get("groupNameList"));
        }
      }
      if (!state.path("cachedUsers").path(version).equals(state.get(version))) {
        state.set("cachedUsers", reply.set(version, state.get(version)));
      }
      reply = state.get("cachedUsers").deepCopy();
    } else {
      version = "roleVersion";
      table("roles").forEach(reply.put("serviceName", service).putArray("rangerRoles")::add);
    }
    return state.path(version).asLong(known) == known
        ? 304
        : reply.set(version, state.get(version));
  }

  private static ObjectNode attributesOf(JsonNode owner) {
    return Json.parse(owner.path("otherAttributes").asText("{}").getBytes(UTF_8), "Attributes")
        .put("_isInternal", "true");
  }

  private ObjectNode table(String kind) {
    return state.withObjectProperty(kind);
  }

  private long bump(String counter) {
    return state.put(counter, state.path(counter).asLong() + 1).get(counter).asLong();
  }
}
