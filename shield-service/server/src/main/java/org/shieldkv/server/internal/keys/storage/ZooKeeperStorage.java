package org.shieldkv.server.internal.keys.storage;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;
import org.shieldkv.internal.anchor.Anchor;
import org.shieldkv.internal.anchor.ZooKeeperAnchor;
import org.shieldkv.internal.zookeeper.ZooKeeperClient;
import org.shieldkv.internal.zookeeper.ZooKeeperConfig;
import org.shieldkv.server.internal.keys.storage.StateStorage.Stored;

/**
 * Nodes in ZooKeeper, which any number of replicas share. Nothing is retried here: clients do that.
 */
final class ZooKeeperStorage implements StateStorage {
  /** The state as it was read last, and the transaction that wrote it. */
  private record Known(long transaction, Stored stored) {}

  private final ZooKeeperClient ensemble;
  private final CuratorFramework client;
  private final String state;
  private final String ledger;
  private volatile @Nullable Known known;

  private ZooKeeperStorage(ZooKeeperClient ensemble) {
    this.ensemble = ensemble;
    this.client = ensemble.client();
    this.state = ensemble.where().path() + "/state";
    this.ledger = ensemble.where().path() + "/once";
  }

  static ZooKeeperStorage connect(ZooKeeperConfig config) {
    ZooKeeperClient ensemble = new ZooKeeperClient(config, Duration.ZERO);
    try {
      int patience = (int) config.timeout().toMillis();
      return ensemble.attempt(
          () -> {
            if (!ensemble.client().blockUntilConnected(patience, MILLISECONDS)) {
              throw new KeeperException.ConnectionLossException();
            }
            return new ZooKeeperStorage(ensemble);
          });
    } catch (RuntimeException e) {
      ensemble.close();
      throw e;
    }
  }

  @Override
  public boolean isShared() {
    return true;
  }

  @Override
  public Optional<Stored> read() {
    return ensemble.attempt(
        () -> {
          if (!ensemble.confirm(state)) {
            return Optional.empty();
          }
          Known before = known;
          Stat stat = client.checkExists().forPath(state);
          if (before != null && stat != null && stat.getMzxid() == before.transaction()) {
            return Optional.of(before.stored());
          }
          stat = new Stat();
          byte[] sealed = client.getData().storingStatIn(stat).forPath(state);
          Stored stored =
              new Stored(
                  sealed == null ? ByteString.EMPTY : ByteString.copyFrom(sealed),
                  stat.getVersion());
          known = new Known(stat.getMzxid(), stored);
          return Optional.of(stored);
        });
  }

  @Override
  public boolean create(ByteString sealed) {
    return ensemble.attempt(() -> ensemble.create(state, sealed.toByteArray()));
  }

  @Override
  public boolean replace(Stored expected, ByteString sealed) {
    return ensemble.attempt(
        () -> ensemble.replace(state, expected.version(), sealed.toByteArray()));
  }

  @Override
  public byte[] claim(String section, String fingerprint, byte[] claim) {
    String node = nodeOf(section, fingerprint);
    return ensemble.attempt(
        () -> ensemble.create(node, claim) ? claim : client.getData().forPath(node));
  }

  @Override
  public boolean isClaimed(String section, String fingerprint) {
    return ensemble.attempt(() -> ensemble.confirm(nodeOf(section, fingerprint)));
  }

  @Override
  public Anchor anchor() {
    return new ZooKeeperAnchor(ensemble);
  }

  @Override
  public List<String> sections() {
    return ensemble.attempt(
        () ->
            client.checkExists().forPath(ledger) == null
                ? List.of()
                : client.getChildren().forPath(ledger));
  }

  @Override
  public void dropSection(String section) {
    ensemble.attempt(
        () -> {
          client.delete().quietly().deletingChildrenIfNeeded().forPath(ledger + "/" + section);
          return section;
        });
  }

  @Override
  public void close() {
    ensemble.close();
  }

  @Override
  public String toString() {
    return ensemble.where().toString();
  }

  /** ZooKeeper cannot list more than about 25,000 children of one node. */
  private String nodeOf(String section, String fingerprint) {
    return String.join("/", ledger, section, fingerprint.substring(0, 2), fingerprint);
  }
}
