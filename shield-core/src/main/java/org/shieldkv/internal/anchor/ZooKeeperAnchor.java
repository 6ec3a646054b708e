package org.shieldkv.internal.anchor;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.Stat;
import org.shieldkv.internal.zookeeper.ZooKeeperClient;
import org.shieldkv.internal.zookeeper.ZooKeeperConfig;

/**
 * A node for each record, whose children are its audit trail. A released record stays as an empty
 * node: a new one would count its versions from the start, and an old writer could match one.
 */
public final class ZooKeeperAnchor implements Anchor {
  private static final int MAX_REMEMBERED = 4096;

  private record Versioned(ByteBuffer content, int version) {}

  private final ZooKeeperClient ensemble;

  /** What this process wrote last, which saves a writer the read before each update. */
  private final Map<String, Versioned> written = new ConcurrentHashMap<>();

  /** Closing it closes {@code ensemble}. */
  public ZooKeeperAnchor(ZooKeeperClient ensemble) {
    this.ensemble = ensemble;
  }

  static Anchor connect(ZooKeeperConfig config) {
    return new ZooKeeperAnchor(new ZooKeeperClient(config, config.timeout()));
  }

  @Override
  public byte[] read(Slot slot) {
    return ensemble.attempt(
        () -> fetch(nodeOf(slot)).map(node -> node.content().array()).orElse(new byte[0]));
  }

  @Override
  public boolean replace(Slot slot, byte[] expected, byte[] next) {
    String node = nodeOf(slot);
    return ensemble.attempt(
        () -> {
          Versioned last = written.remove(node);
          // After four billion updates, ZooKeeper before 3.9 comes to -1, which matches any
          // version.
          if (last != null && last.version() != -1 && swap(node, last, expected, next)) {
            return true;
          }
          Optional<Versioned> stored = fetch(node);
          return stored.isPresent()
              ? swap(node, stored.get(), expected, next)
              : expected.length == 0 && ensemble.create(node, next);
        });
  }

  @Override
  public void forget(Slot slot) {
    written.remove(nodeOf(slot));
    ensemble.attempt(() -> ensemble.client().delete().quietly().forPath(nodeOf(slot)));
  }

  @Override
  public void audit(Slot slot, AuditEvent event) {
    ensemble.attempt(
        () ->
            ensemble
                .client()
                .create()
                .creatingParentsIfNeeded()
                .withMode(CreateMode.PERSISTENT_SEQUENTIAL)
                .forPath(nodeOf(slot) + "/audit-", event.toJson(slot).getBytes(UTF_8)));
  }

  @Override
  public void close() {
    ensemble.close();
  }

  private boolean swap(String node, Versioned stored, byte[] expected, byte[] next)
      throws Exception {
    try {
      if (!stored.content().equals(ByteBuffer.wrap(expected))
          || !ensemble.replace(node, stored.version(), next)) {
        return false;
      }
    } catch (KeeperException.NoNodeException e) {
      return false;
    }
    if (written.size() >= MAX_REMEMBERED) {
      written.clear();
    }
    written.put(node, new Versioned(ByteBuffer.wrap(next.clone()), stored.version() + 1));
    return true;
  }

  private Optional<Versioned> fetch(String node) throws Exception {
    if (!ensemble.confirm(node)) {
      return Optional.empty();
    }
    Stat stat = new Stat();
    byte[] data = ensemble.client().getData().storingStatIn(stat).forPath(node);
    return Optional.of(
        new Versioned(ByteBuffer.wrap(data == null ? new byte[0] : data), stat.getVersion()));
  }

  /** ZooKeeper cannot list more than about 15,000 such children of one node. */
  private String nodeOf(Slot slot) {
    String digest = slot.digest();
    return String.join("/", ensemble.where().path(), "anchors", digest.substring(0, 2), digest);
  }
}
