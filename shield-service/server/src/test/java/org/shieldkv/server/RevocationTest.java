package org.shieldkv.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.shieldkv.testing.Waiting.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.GuardedStore;
import org.shieldkv.ranger.RangerAdmin;

/** Every way of taking a right away reaches a running server. */
class RevocationTest extends StoreTestCase {
  private static final String API = "/service/xusers/";

  @Test
  void aMistakeInOnePolicyHoldsNoRevocationUpAndIsLoud() throws Exception {
    GuardedStore owner = store.startWithLabels(false);
    put(owner, "s", "1", "secret");
    put(owner, "p", "2", "plans");
    put(owner, "o", "3", "open");
    GuardedStore alice = store.as("alice");

    store.afterEdit(
        () ->
            store.ranger.allow(
                "secret",
                Ranger.item("users:bob", "read", ""),
                Ranger.item("groups:public", "read", "SL=>2")));
    assertThat(store.audit())
        .contains("policy-mistake", "label secret", "at character 4", "that item is ignored");
    assertThat(store.page("health")).isEqualTo("failing: policies\n");
    assertThat(store.gauge("shield_policy_mistakes")).isEqualTo(1);
    assertThat(get(store.as("bob"), "s")).isEqualTo("1");
    assertThat(keys(alice.scan(null, null))).containsExactly("o", "p");

    store.afterEdit(() -> store.ranger.allow("plans", Ranger.item("users:bob", "read", "")));
    assertThat(keys(alice.scan(null, null))).containsExactly("o");
    store.afterEdit(
        () ->
            store.ranger.setPolicy(
                "label",
                "open",
                "'policyItems': [%s], 'denyPolicyItems': [%s]"
                    .formatted(
                        Ranger.item("groups:public", "read", ""),
                        Ranger.item("users:alice", "read", "SL>"))));
    assertDenied(() -> get(alice, "o"));
    assertThat(get(store.as("bob"), "o")).isEqualTo("3");

    store.afterEdit(() -> store.ranger.allow("secret", Ranger.item("users:bob", "read", "")));
    store.afterEdit(() -> store.ranger.allow("open", Ranger.item("users:bob", "read", "")));
    eventually(() -> assertThat(store.page("health")).isEqualTo("ok\n"));
  }

  /** It also prints how long each edit took to hold. */
  @Test
  void editsThatAdminDoesNotAnnounceTakeEffect() throws Exception {
    store.ranger.allow("secret", Ranger.item("groups:public", "read", "TEAM in (red, blue)"));
    put(store.startWithLabels(false), "k", "v", "secret");

    assertRevokes("deleted-user", member -> delete("secure/users/" + member.name()));
    assertRevokes("deleted-group", member -> delete("secure/groups/" + member.name()));
    assertRevokes(
        "removed-member", member -> delete("group/" + member.name() + "/user/" + member.name()));
    assertRevokes("disabled-user", member -> turnOff("users/activestatus", member.user()));
    assertRevokes("hidden-user", member -> turnOff("users/visibility", member.user()));
    assertRevokes("hidden-group", member -> turnOff("groups/visibility", member.group()));
    assertRevokes(
        "edited-group",
        member ->
            store.ranger.edit(
                "group",
                member.name(),
                group -> group.put("otherAttributes", "{\"TEAM\": \"green\"}")));
  }

  @Test
  void aLoginThatCannotListAccountsIsLoudAndBringsNoAccountBack() throws Exception {
    String login = store.ranger.service;
    store.ranger.addUser(login, "");
    store.ranger.admin.install(List.of(login));
    setRole(login, "ROLE_USER");
    store.logInAs(login);
    JsonNode leaver = store.ranger.addUser(login + "-leaver", "");
    turnOff("users/activestatus", leaver);
    put(store.startWithLabels(false), "k", "v", "open");
    assertThat(store.page("health")).isEqualTo("failing: policies\n");
    assertThat(store.audit()).contains("the role Auditor");
    assertDenied(RangerAdmin.of(StoreDeployment.parse(store.settings))::export)
        .hasMessageContaining("the role Auditor");

    store.ranger.admin.install(List.of(login));
    eventually(() -> assertThat(store.page("health")).isEqualTo("ok\n"));
    assertDenied(() -> get(store.as(login + "-leaver"), "k")).hasMessageContaining("is disabled");

    setRole(login, "ROLE_USER");
    store.restart();
    assertThat(store.page("health")).isEqualTo("failing: policies\n");
    assertDenied(() -> get(store.as(login + "-leaver"), "k")).hasMessageContaining("is disabled");

    GuardedStore bob = store.as("bob");
    assertThat(get(bob, "k")).isEqualTo("v");
    store.ranger.admin.setAttributes("bob", Map.of("SL", "2"));
    store.ranger.allow("open", Ranger.item("groups:public", "read", "not SL=2"));
    eventually(() -> assertDenied(() -> get(bob, "k")));
    assertThat(get(store.as("alice"), "k")).isEqualTo("v");
    assertDenied(() -> get(store.as(login + "-leaver"), "k")).hasMessageContaining("is disabled");
    assertThat(store.page("health")).isEqualTo("failing: policies\n");
  }

  @Test
  void aRoleThatIsGivenOrTakenWhileTheServerRunsLiftsNoDenyOfAGroup() throws Exception {
    String login = addMember("login").name();
    store.ranger.admin.install(List.of(login));
    setRole(login, "ROLE_USER");
    store.logInAs(login);
    store.ranger.letAllReadBut("secret", Ranger.item("groups:auditors", "read", ""));
    put(store.startWithLabels(false), "k", "v", "secret");
    GuardedStore charlie = store.as("charlie");

    for (String role : List.of("ROLE_ADMIN_AUDITOR", "ROLE_USER", "ROLE_ADMIN_AUDITOR")) {
      setRole(login, role);
      String health = role.equals("ROLE_USER") ? "failing: policies\n" : "ok\n";
      eventually(() -> assertThat(store.page("health")).isEqualTo(health));
      assertDenied(() -> get(charlie, "k"));
      assertThat(get(store.as("bob"), "k")).isEqualTo("v");
    }
  }

  @Test
  void hidingAGroupLiftsNoDenyByItsAttributes() throws Exception {
    Member member = addMember("hidden");
    store.ranger.allow("plans", Ranger.item("groups:public", "read", "TEAM=red"));
    store.ranger.letAllReadBut("secret", Ranger.item("groups:public", "read", "TEAM=red"));
    GuardedStore owner = store.startWithLabels(false);
    put(owner, "s", "1", "secret");
    put(owner, "p", "2", "plans");
    put(owner, "o", "3", "open");
    GuardedStore client = store.as(member.name());
    assertThat(keys(client.scan(null, null))).containsExactly("o", "p");

    store.afterEdit(() -> turnOff("groups/visibility", member.group()));
    assertThat(keys(client.scan(null, null))).containsExactly("o");
    store.afterEdit(() -> store.ranger.admin.setAttributes("bob", Map.of("SL", "2")));
    assertThat(keys(client.scan(null, null))).containsExactly("o");
  }

  @Test
  void aDisabledOrDeletedAccountLeavesItsNamesakeAlone() throws Exception {
    String name = store.ranger.service + "-eve";
    String namesake = store.ranger.service + "-Eve";
    store.ranger.addUser(name, "");
    turnOff("users/activestatus", store.ranger.addUser(namesake, ""));
    put(store.startWithLabels(false), "k", "v", "open");
    GuardedStore eve = store.as(name);
    assertThat(get(eve, "k")).isEqualTo("v");

    delete("secure/users/" + namesake);
    store.afterEdit(() -> store.ranger.admin.setAttributes("bob", Map.of("SL", "2")));
    assertThat(get(eve, "k")).isEqualTo("v");
  }

  @Test
  void anAccountThatUsersyncWouldOverwriteIsNotEdited() {
    String name = store.ranger.service;
    store.ranger.addUser(name, ", 'userSource': 1, 'syncSource': 'LDAP/AD'");

    assertFails(
        Reason.CONFLICT,
        "Usersync",
        () -> store.ranger.admin.setAttributes(name, Map.of("SL", "0")));
  }

  @Test
  void aRevokedCertificateStopsWorkingWithNoSettingAndStaysRevoked() throws Exception {
    Path list = store.authority.revocationList();
    Files.delete(list);
    put(store.startWithLabels(false), "k", "v", "open");
    GuardedStore bob = store.as("bob");
    assertThat(get(bob, "k")).isEqualTo("v");
    Files.writeString(temp.resolve("pki/server.pem"), "half a renewal");

    store.authority.revoke("bob");

    eventually(() -> assertThatThrownBy(() -> get(bob, "k")));
    assertThat(store.audit()).contains("is revoked");
    GuardedStore alice = store.as("alice");
    Files.delete(list);
    assertThat(get(alice, "k")).isEqualTo("v");
    assertThatThrownBy(() -> get(bob, "k")).hasMessageContaining("unavailable");
    assertThat(store.page("health")).isEqualTo("failing: tls\n");
  }

  /** A user, and the group of the same name that gives the user an attribute. */
  private record Member(String name, JsonNode user, JsonNode group) {}

  private Member addMember(String kind) {
    String name = store.ranger.service + "-" + kind;
    JsonNode group =
        store.ranger.send(
            "POST",
            API + "secure/groups",
            "{'name': '%s', 'isVisible': 1, 'otherAttributes': '{\\'TEAM\\': \\'red\\'}'}"
                .formatted(name));
    JsonNode user =
        store.ranger.addUser(
            name,
            ", 'groupIdList': [%s], 'groupNameList': ['%s']".formatted(group.get("id"), name));
    return new Member(name, user, group);
  }

  private void assertRevokes(String kind, Consumer<Member> edit) throws Exception {
    Member member = addMember(kind);
    GuardedStore client = store.as(member.name());
    eventually(() -> assertThat(get(client, "k")).isEqualTo("v"));

    edit.accept(member);

    long start = System.nanoTime();
    eventually(() -> assertDenied(() -> get(client, "k")));
    System.out.printf(
        "%s was enforced after %s ms%n",
        kind, Duration.ofNanos(System.nanoTime() - start).toMillis());
  }

  private void setRole(String login, String role) {
    store.ranger.edit("user", login, user -> user.putArray("userRoleList").add(role));
  }

  private void delete(String path) {
    store.ranger.send("DELETE", API + path + "?forceDelete=true", "{}");
  }

  private void turnOff(String flag, JsonNode account) {
    store.ranger.send("PUT", API + "secure/" + flag, "{'%s': 0}".formatted(account.get("id")));
  }
}
