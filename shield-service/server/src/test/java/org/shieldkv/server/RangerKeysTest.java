package org.shieldkv.server;

import static org.shieldkv.testing.Waiting.eventually;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.keys.DataKey;

class RangerKeysTest extends StoreTestCase {
  @Test
  void rangerDecidesWhichHostGetsWhichKeysAndAnEditedCacheIsRefused() throws Exception {
    store.ranger.setPolicy(
        "keys", "read", "'policyItems': [" + Ranger.item("groups:public", "key", "OP=Read") + "]");
    store.ranger.setPolicy(
        "keys", "create", "'policyItems': [" + Ranger.item("users:charlie", "key", "") + "]");
    Deployment service = store.closing(new Deployment(Files.createDirectory(temp.resolve("keys"))));
    store.ranger.settings.forEach(service.serverSettings::set);
    service
        .serverSettings
        .set("shield.policy.poll", "100ms")
        .set("shield.server.dir", temp.resolve("keys/state").toString());
    ShieldServer.initialize(service.serverSettings.build());
    service.start();

    DataKey key = service.host("charlie").issue(Deployment.STORE);
    Deployment.assertResolves(service.host("bob"), key);
    assertFails(
        Reason.KEY, "shield policy check", () -> service.host("bob").issue(Deployment.STORE));
    assertFails(Reason.KEY, "may not create", () -> service.host("charlie").issue("other"));
    assertFails(
        Reason.KEY, "may not read", () -> Deployment.assertResolves(service.host("alice"), key));
    assertFails(
        Reason.CONFLICT,
        "Ranger decides",
        () -> service.admin().grant("alice", Deployment.STORE, Deployment.BOTH));

    store.ranger.admin.setAttributes("bob", Map.of("OP", ""));
    eventually(
        () ->
            assertFails(
                Reason.KEY,
                "may not read",
                () -> Deployment.assertResolves(service.host("bob"), key)));

    service.serverSettings.set("shield.ranger.user", "nobody");
    service.restart();
    Deployment.assertResolves(service.host("charlie"), key);

    service.server.close();
    Path cache = temp.resolve("keys/state/policies");
    byte[] sealed = Files.readAllBytes(cache);
    sealed[sealed.length - 100] ^= 1;
    Files.write(cache, sealed);
    assertFails(Reason.DAMAGED, "was edited", service::start);
  }
}
