package org.shieldkv.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.shieldkv.ShieldSettings;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.ranger.RangerAdmin;
import org.shieldkv.ranger.internal.admin.AdminClient;
import org.shieldkv.ranger.internal.admin.AdminConfig;
import org.shieldkv.ranger.internal.bundle.Json;

/**
 * A new service in a {@link FakeAdmin} or, with {@code -Dshield.test.ranger=SETTINGS}, in a real
 * Ranger Admin that is kept for tests. Both are edited through the same REST calls.
 */
final class Ranger implements AutoCloseable {
  static final List<String> USERS = List.of("owner", "alice", "bob", "charlie");
  static final String USER_PASSWORD = "Aa1" + UUID.randomUUID();
  private static final String REAL = System.getProperty("shield.test.ranger", "");
  private static final String API = "/service/public/v2/api/";

  /** The {@code shield.ranger} settings. */
  final Map<String, String> settings = new TreeMap<>();

  final String service = "test-" + HexFormat.of().formatHex(Entropy.bytes(6));
  final RangerAdmin admin;

  /** Null with a real one. */
  final FakeAdmin fake;

  private final AdminClient rest;
  private final Map<String, JsonNode> policies = new HashMap<>();

  /** Charlie is in the group "auditors", which has the role of the service's name. */
  Ranger(Path folder, CertificateAuthority authority, boolean mayBeReal) throws Exception {
    if (mayBeReal && !REAL.isEmpty()) {
      fake = null;
      SettingValues real = SettingValues.of(ShieldSettings.load(Path.of(REAL)));
      Setting.table()
          .forEach(
              setting ->
                  real.get(setting)
                      .ifPresent(value -> settings.put(setting.name(), value.toString())));
    } else {
      CertificateAuthority.Issued issued =
          authority.issue("ranger", List.of("127.0.0.1"), Deployment.DAY);
      fake = new FakeAdmin(RawClient.tlsOf(issued, authority.certificate()));
      settings.put("shield.ranger.url", fake.url());
      settings.put("shield.ranger.user", "admin");
      settings.put(
          "shield.ranger.password.file",
          Files.writeString(folder.resolve("password"), "\ufeff" + FakeAdmin.PASSWORD + "\r\n")
              .toString());
      settings.put("shield.ranger.ca", authority.certificate().toString());
    }
    settings.put("shield.ranger.service", service);
    admin = RangerAdmin.of(StoreDeployment.parse(settings));
    rest = new AdminClient(AdminConfig.of(StoreDeployment.parse(settings)));
    admin.install(List.of());

    JsonNode group =
        rest.get("/service/xusers/groups/groupName/auditors", 400)
            .orElseGet(() -> send("POST", "/service/xusers/secure/groups", "{'name': 'auditors'}"));
    for (String user : USERS) {
      if (rest.get("/service/xusers/users/userName/" + user, 400).isEmpty()) {
        String groups =
            user.equals("charlie")
                ? ", 'groupIdList': [%s], 'groupNameList': ['auditors']".formatted(group.get("id"))
                : "";
        addUser(user, groups);
      }
    }
    admin.setAttributes("alice", Map.of("ID", "Alice", "SL", "1", "OP", ""));
    admin.setAttributes("bob", Map.of("ID", "Bob", "SL", "1", "OP", "Read"));
    admin.setAttributes("charlie", Map.of("ID", "Charlie", "SL", "3", "OP", "Read,Write"));
  }

  /** {@code fields} is empty, or starts with a comma. The password is {@link #USER_PASSWORD}. */
  ObjectNode addUser(String name, String fields) {
    return send(
        "POST",
        "/service/xusers/secure/users",
        "{'name': '%1$s', 'firstName': '%1$s', 'password': '%2$s', 'status': 1, 'userRoleList': ['ROLE_USER']%3$s}"
            .formatted(name, USER_PASSWORD, fields));
  }

  /** Reads a user or a group, edits it, and saves it. */
  void edit(String kind, String name, Consumer<ObjectNode> edit) {
    ObjectNode json =
        rest.get("/service/xusers/%1$ss/%1$sName/%2$s".formatted(kind, name), 400).orElseThrow();
    edit.accept(json);
    rest.send("PUT", "/service/xusers/" + kind + "s", json);
  }

  void addRoleOfAuditors() {
    send(
        "POST",
        API + "roles",
        "{'name': '%s', 'groups': [{'name': 'auditors'}]}".formatted(service));
  }

  /** An item of a policy. {@code who} is like {@code users:bob}. */
  static String item(String who, String accesses, String condition) {
    return "{'%s'], 'accesses': [%s], 'conditions': [%s]}"
        .formatted(
            who.replace(":", "': ['"),
            Stream.of(accesses.split(" "))
                .map("{'type': '%s', 'isAllowed': true}"::formatted)
                .collect(joining(",")),
            condition.isEmpty() ? "" : "{'type': 'attributes', 'values': ['" + condition + "']}");
  }

  /** Creates or replaces the policy on a label, or on a pattern of labels. */
  void allow(String label, String... items) {
    setPolicy("label", label, "'policyItems': [" + String.join(",", items) + "]");
  }

  void letAllReadBut(String label, String deny) {
    setPolicy(
        "label",
        label,
        "'policyItems': [%s], 'denyPolicyItems': [%s]"
            .formatted(item("groups:public", "read", ""), deny));
  }

  void setPolicy(String resource, String value, String fields) {
    String name = resource + " " + value;
    String policy =
        "'service': '%s', 'name': '%s', 'resources': {'store': {'values': ['%s']}, '%s': {'values': ['%s']}}, %s"
            .formatted(service, name, Deployment.STORE, resource, value, fields);
    JsonNode known = policies.get(name);
    policies.put(
        name,
        known == null
            ? send("POST", API + "policy", "{" + policy + "}")
            : send(
                "PUT",
                API + "policy/" + known.get("id"),
                "{'id': %s, %s}".formatted(known.get("id"), policy)));
  }

  @Override
  public void close() {
    if (fake != null) {
      fake.close();
    }
  }

  ObjectNode send(String method, String path, String json) {
    return rest.send(
        method, path, Json.parse(json.replace('\'', '"').getBytes(UTF_8), "A request"));
  }
}
