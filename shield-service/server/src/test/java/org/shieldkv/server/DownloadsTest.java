package org.shieldkv.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.testing.Waiting.eventually;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpHandler;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedAction;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.security.auth.Subject;
import javax.security.auth.kerberos.KeyTab;
import org.apache.hadoop.minikdc.MiniKdc;
import org.ietf.jgss.GSSContext;
import org.ietf.jgss.GSSCredential;
import org.ietf.jgss.GSSException;
import org.ietf.jgss.GSSManager;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.GuardedStore;
import org.shieldkv.ranger.RangerAdmin;
import org.shieldkv.ranger.internal.bundle.Json;

/** Against an Admin that is away, restored, or not what it should be. */
class DownloadsTest extends StoreTestCase {
  private static final HttpHandler AWAY = exchange -> FakeAdmin.reply(exchange, 503, new byte[0]);

  @Override
  boolean rangerMayBeReal() {
    return false;
  }

  @Test
  void anEditHoldsByTheEndOfTheFirstPollThatStartsAfterIt() throws Exception {
    put(store.startWithLabels(false), "k", "v", "plans");
    GuardedStore bob = store.as("bob");
    AtomicInteger polls = store.ranger.fake.polls;
    for (int level : new int[] {2, 1, 2, 1}) {
      store.ranger.admin.setAttributes("bob", Map.of("SL", "" + level));
      int before = polls.get();
      // A poll that finds a change asks twice, so the third download is of the next.
      eventually(() -> assertThat(polls.get()).isGreaterThanOrEqualTo(before + 3));
      assertThat(bob.scan(null, null).count()).isEqualTo(level - 1);
    }
  }

  @Test
  void olderVersionsAreRefusedAlsoAfterARestart() throws Exception {
    put(store.startWithLabels(false), "k", "v", "plans");
    ObjectNode backup = store.ranger.fake.backup();
    store.afterEdit(() -> store.ranger.admin.setAttributes("charlie", Map.of("SL", "0")));

    store.ranger.fake.restore(backup);
    eventually(() -> assertThat(store.audit()).contains("raise shield.policy.epoch"));
    store.restart();
    assertDenied(() -> get(store.as("charlie"), "k"));

    store.settings.put("shield.policy.epoch", "1");
    store.restart();
    assertThat(get(store.as("charlie"), "k")).isEqualTo("v");
  }

  @Test
  void withoutAdminThePoliciesHoldUntilTheyAreStale() throws Exception {
    put(store.startWithLabels(false), "k", "v", "plans");
    store.ranger.fake.override = AWAY;
    store.restart();
    assertThat(get(store.as("alice"), "k")).isEqualTo("v");
    assertThat(store.page("health")).isEqualTo("failing: policies\n");

    store.settings.put("shield.policy.max.age", "1s");
    store.restart();
    GuardedStore alice = store.as("alice");
    eventually(
        () -> assertFails(Reason.UNAVAILABLE, "past shield.policy.max.age", () -> get(alice, "k")));
    store.ranger.fake.override = null;
    eventually(() -> assertThat(get(alice, "k")).isEqualTo("v"));
  }

  @Test
  void aSignedFileIsTheDefaultUntilAdminAnswers() throws Exception {
    Path file = temp.resolve("default.json");
    store.ranger.admin.export().signedBy(StoreDeployment.parse(store.tlsOf("signer"))).write(file);
    store.ranger.admin.setAttributes("alice", Map.of("ID", ""));
    store.ranger.fake.override = AWAY;
    assertDoesNotStart("answers 503");

    store.settings.put("shield.policy.file", file.toString());
    store.settings.put("shield.policy.signers", temp.resolve("pki/signer.pem").toString());
    put(store.startWithLabels(false), "k", "v", "plans");
    assertThat(get(store.as("alice"), "k")).isEqualTo("v");

    store.afterEdit(() -> store.ranger.fake.override = null);
    store.ranger.fake.override = AWAY;
    store.restart();
    assertDenied(() -> get(store.as("alice"), "k"));
  }

  @Test
  void aDeletionBetweenTwoPagesOfAccountsLosesNobodyElse() throws Exception {
    FakeAdmin fake = store.ranger.fake;
    for (int i = 0; i < 500; i++) {
      fake.store("/service/xusers/users", Json.object().put("name", "u" + i).put("status", 1));
    }
    AtomicInteger deleted = new AtomicInteger();
    fake.betweenPages = () -> fake.delete("", "", "", "", "users", "u" + deleted.getAndIncrement());

    store.ranger.admin.export().write(temp.resolve("export"));

    assertThat(deleted).hasPositiveValue();
    assertThat(temp.resolve("export"))
        .content()
        .contains(IntStream.range(20, 500).mapToObj("\"u%s\""::formatted).toList());
  }

  @Test
  void aListingThatHangsOrFailsHoldsNoAnnouncedEditUp() throws Exception {
    store.ranger.edit("user", "alice", user -> user.put("status", 0));
    put(store.startWithLabels(false), "k", "v", "plans");
    CompletableFuture<Boolean> listing = new CompletableFuture<>();
    store.closing(() -> listing.complete(false));
    store.ranger.fake.onListing = listing::join;
    store.restart();

    store.afterEdit(() -> store.ranger.admin.setAttributes("charlie", Map.of("SL", "0")));
    assertDenied(() -> get(store.as("charlie"), "k"));
    assertDenied(() -> get(store.as("alice"), "k")).hasMessageContaining("is disabled");

    listing.complete(false);
    eventually(() -> assertThat(store.page("health")).isEqualTo("failing: policies\n"));
    store.afterEdit(() -> store.ranger.allow("plans", Ranger.item("users:bob", "read", "")));
    assertThat(get(store.as("bob"), "k")).isEqualTo("v");
  }

  @Test
  void aRefusedListOfGroupsLiftsNoDeny() throws Exception {
    store.ranger.letAllReadBut("secret", Ranger.item("groups:auditors", "read", ""));
    put(store.startWithLabels(false), "k", "v", "secret");

    store.ranger.fake.forbids = uri -> uri.contains("/groups?");

    eventually(() -> assertThat(store.audit()).contains("answers 403"));
    assertThat(store.page("health")).isEqualTo("failing: policies\n");
    assertDenied(() -> get(store.as("charlie"), "k"));
    assertThat(get(store.as("bob"), "k")).isEqualTo("v");
  }

  @Test
  void aListThatIsEmptyOrCutShortIsNotTakenForTheWhole() throws Exception {
    FakeAdmin fake = store.ranger.fake;
    RangerAdmin admin = store.ranger.admin;
    fake.delete("", "", "", "", "groups", "auditors");
    assertFails(Reason.UNAVAILABLE, "lists no groups", admin::export);

    for (String kind : List.of("users", "groups")) {
      for (int i = 0; i < 150; i++) {
        fake.store("/service/xusers/" + kind, Json.object().put("name", "n" + i).put("status", 1));
      }
      fake.forbids = uri -> uri.contains(kind + "?") && !uri.contains("startIndex=0");
      assertFails(Reason.DENIED, "answers 403", admin::export);
    }
    fake.forbids = uri -> uri.contains("/users?");
    assertFails(Reason.DENIED, "the role Auditor", admin::export);
  }

  @Test
  void aLoginThatLosesItsRoleDuringAListingGetsNoListing() throws Exception {
    FakeAdmin fake = store.ranger.fake;
    ObjectNode group =
        store.ranger.send("POST", "/service/xusers/secure/groups", "{'name': 'own'}");
    ObjectNode login =
        store.ranger.addUser("login", ", 'groupIdList': [%s]".formatted(group.get("id")));
    store.ranger.admin.install(List.of("login"));
    store.logInAs("login");
    fake.onListing = () -> fake.store("/service/xusers/users", login) != null;

    assertFails(
        Reason.DENIED,
        "the role Auditor",
        RangerAdmin.of(StoreDeployment.parse(store.settings))::export);
  }

  @Test
  void withoutTheRoleAnOldListingHoldsOnlyUntilItIsStale() throws Exception {
    put(store.startWithLabels(false), "k", "v", "open");
    store.logInAs("bob");
    store.settings.put("shield.policy.max.age", "1s");
    store.restart();

    GuardedStore alice = store.as("alice");
    eventually(
        () -> assertFails(Reason.UNAVAILABLE, "past shield.policy.max.age", () -> get(alice, "k")));
    store.ranger.admin.install(List.of("bob"));
    eventually(() -> assertThat(get(alice, "k")).isEqualTo("v"));
  }

  @Test
  void withoutTheRoleEditsReplaceADefaultFileAndItsDisabledUsersStaySo() throws Exception {
    Path file = temp.resolve("default.json");
    store.ranger.edit("user", "alice", user -> user.put("status", 0));
    store.ranger.admin.export().signedBy(StoreDeployment.parse(store.tlsOf("signer"))).write(file);
    store.ranger.admin.setAttributes("charlie", Map.of("SL", "0"));
    store.settings.put("shield.policy.file", file.toString());
    store.settings.put("shield.policy.signers", temp.resolve("pki/signer.pem").toString());
    store.logInAs("bob");
    store.ranger.fake.override = AWAY;
    put(store.startWithLabels(false), "k", "v", "plans");

    store.afterEdit(() -> store.ranger.fake.override = null);

    assertDenied(() -> get(store.as("charlie"), "k"));
    assertDenied(() -> get(store.as("alice"), "k")).hasMessageContaining("is disabled");
  }

  @Test
  void aBadReplyOrLoginNamesItsCause() throws Exception {
    RangerAdmin admin = store.ranger.admin;
    assertFails(
        Reason.ARGUMENT,
        "knows no user no body",
        () -> admin.setAttributes("no body", Map.of("SL", "1")));
    Map.of(
            "<html>",
            "not valid JSON",
            "[".repeat(100),
            "nests deeper",
            "{\"serviceName\": \"other\"}",
            "another service")
        .forEach(
            (body, words) -> {
              store.ranger.fake.override = exchange -> FakeAdmin.reply(exchange, 200, bytes(body));
              assertFails(Reason.SETTINGS, words, admin::export);
            });
    store.ranger.fake.override =
        exchange -> {
          exchange.getResponseHeaders().add("Location", store.ranger.fake.url() + "/login.jsp");
          FakeAdmin.reply(exchange, 302, new byte[0]);
        };
    assertFails(Reason.UNAVAILABLE, "answers 302", admin::export);

    store.ranger.fake.override = null;
    Files.writeString(temp.resolve("password"), "hunter2");
    assertDenied(admin::export)
        .hasMessageContaining("Authentication Failed")
        .hasMessageNotContaining("hunter2");
    store.settings.put(
        "shield.ranger.ca",
        CertificateAuthority.create(temp.resolve("other")).certificate().toString());
    assertFails(
        Reason.UNAVAILABLE,
        "no trusted connection",
        RangerAdmin.of(StoreDeployment.parse(store.settings))::export);
  }

  @Test
  void aKeytabLogsInWithKerberos() throws Exception {
    Properties properties = MiniKdc.createConf();
    properties.setProperty(MiniKdc.KDC_BIND_ADDRESS, "127.0.0.1");
    MiniKdc kdc = new MiniKdc(properties, Files.createDirectory(temp.resolve("kdc")).toFile());
    kdc.start();
    store.closing(kdc::stop);
    kdc.createPrincipal(temp.resolve("admin.keytab").toFile(), "HTTP/127.0.0.1", "HTTP/localhost");
    kdc.createPrincipal(temp.resolve("shield.keytab").toFile(), "shield");
    Subject acceptor = new Subject();
    acceptor
        .getPrivateCredentials()
        .add(KeyTab.getUnboundInstance(temp.resolve("admin.keytab").toFile()));
    Set<String> callers = ConcurrentHashMap.newKeySet();
    store.ranger.fake.admits =
        header -> Subject.doAs(acceptor, (PrivilegedAction<Boolean>) () -> accept(header, callers));
    store.settings.remove("shield.ranger.password.file");
    store.settings.put("shield.ranger.user", "shield@" + kdc.getRealm());
    store.settings.put("shield.ranger.keytab", temp.resolve("shield.keytab").toString());

    store.ranger.fake.store("/service/xusers/users", Json.object().put("name", "shield"));
    RangerAdmin.of(StoreDeployment.parse(store.settings)).install(List.of("shield"));
    put(store.startWithLabels(false), "k", "v", "plans");
    assertThat(callers).containsExactly("shield@" + kdc.getRealm());

    store.settings.put("shield.ranger.user", "nobody@" + kdc.getRealm());
    assertDenied(RangerAdmin.of(StoreDeployment.parse(store.settings))::export)
        .hasMessageContaining("Kerberos login");
  }

  private static boolean accept(String header, Set<String> callers) {
    try {
      GSSContext context = GSSManager.getInstance().createContext((GSSCredential) null);
      byte[] token = Base64.getDecoder().decode(header.replace("Negotiate ", ""));
      context.acceptSecContext(token, 0, token.length);
      callers.add(context.getSrcName().toString());
      return context.isEstablished();
    } catch (GSSException e) {
      return false;
    }
  }
}
