package org.shieldkv.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Vector;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldSettings;
import org.shieldkv.bench.internal.trial.Organisation;
import org.shieldkv.client.internal.store.RemoteStore;
import org.shieldkv.server.ShieldServer;
import org.shieldkv.ycsb.GuardedClient;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.Status;

class GuardedClientTest {
  @Test
  void everyOperationWorksAndUpdatesOfDifferentFieldsAllHold(@TempDir Path temp) throws Exception {
    Organisation organisation = new Organisation(1, 1);
    Properties properties = organisation.settingsIn(temp);
    ShieldSettings settings =
        ShieldSettings.of(properties).toBuilder()
            .key(new byte[32])
            .set("shield.server.roles", "store")
            .set("shield.server.listen", "0")
            .build();
    try (ShieldServer server = ShieldServer.start(settings)) {
      properties.putAll(
          Map.of(
              "shield.enclave",
              "127.0.0.1:" + server.port(),
              "shield.enclave.unattested",
              "allow",
              "shield.enclave.seen",
              temp.toString(),
              "guarded.label",
              "label-0"));
      try (RemoteStore store = new RemoteStore(ShieldSettings.of(properties))) {
        organisation.createLabels(store);
      }
      DB client = new GuardedClient();
      client.setProperties(properties);
      client.init();

      assertThat(client.update("t", "k", field("a"))).isEqualTo(Status.NOT_FOUND);
      for (String table : List.of("t", "u")) {
        assertThat(client.insert(table, "k", field("a"))).isEqualTo(Status.OK);
      }
      assertThat(
              IntStream.range(0, 40)
                  .parallel()
                  .mapToObj(i -> client.update("t", "k", field("f" + i))))
          .containsOnly(Status.OK);
      @SuppressWarnings("JdkObsolete") // YCSB's type.
      Vector<HashMap<String, ByteIterator>> rows = new Vector<>();
      assertThat(client.scan("t", "", 10, null, rows)).isEqualTo(Status.OK);
      assertThat(rows).singleElement().satisfies(row -> assertThat(row).hasSize(41));
      // This user may not delete.
      assertThat(client.delete("t", "k")).isEqualTo(Status.ERROR);
      assertThat(client.read("t", "k", null, new HashMap<>())).isEqualTo(Status.OK);
      client.cleanup();

      properties.setProperty("guarded.lable", "x");
      assertThatThrownBy(client::init).hasMessageContaining("Unknown property guarded.lable");
    }
  }

  private static Map<String, ByteIterator> field(String name) {
    return Map.of(name, new site.ycsb.StringByteIterator(name));
  }
}
