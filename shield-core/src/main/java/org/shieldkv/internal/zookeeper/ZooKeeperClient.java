package org.shieldkv.internal.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.curator.retry.RetryUntilElapsed;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.bouncycastle.util.Arrays;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.settings.Passphrases;
import org.shieldkv.internal.settings.ZooKeeperPath;
import org.shieldkv.internal.text.Printable;

/** A client of the nodes under one path. Thread-safe. */
public final class ZooKeeperClient implements AutoCloseable {
  /** The client gives up on a silent server after two thirds of this, and tries the next. */
  private static final int SESSION_MILLIS = 6000;

  /** How long an attempt waits for a connection. */
  private static final int CONNECTION_MILLIS = 1000;

  private static final int PAUSE_MILLIS = 50;

  private final ZooKeeperPath where;
  private final String passwordSetting;
  private final CuratorFramework client;

  /**
   * Connects in the background.
   *
   * @param patience for how long an operation is tried again
   */
  public ZooKeeperClient(ZooKeeperConfig config, Duration patience) {
    this.where = config.where();
    this.passwordSetting = config.passwordSetting();
    CuratorFrameworkFactory.Builder builder =
        CuratorFrameworkFactory.builder()
            .connectString(where.connectString())
            .sessionTimeoutMs(SESSION_MILLIS)
            .connectionTimeoutMs(CONNECTION_MILLIS)
            .retryPolicy(new RetryUntilElapsed((int) patience.toMillis(), PAUSE_MILLIS))
            // Only the addresses in the settings are dialled, whatever the ensemble advertises.
            .ensembleTracker(false)
            .defaultData(new byte[0])
            .dontUseContainerParents();
    config
        .password()
        .map(file -> Arrays.concatenate("shield:".getBytes(UTF_8), Passphrases.read(file)))
        .ifPresent(
            login ->
                builder.authorization("digest", login).aclProvider(new OwnNodes(where.path())));
    client = builder.build();
    client.start();
  }

  public ZooKeeperPath where() {
    return where;
  }

  public CuratorFramework client() {
    return client;
  }

  /** Turns any failure into a {@link ShieldException}. */
  public <T> T attempt(Callable<T> operation) {
    try {
      return operation.call();
    } catch (KeeperException.NoAuthException | KeeperException.AuthFailedException e) {
      throw new ShieldException(
          Reason.SETTINGS,
          "ZooKeeper refuses access to %s; check %s".formatted(where, passwordSetting),
          e);
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw new ShieldException(
          Reason.UNAVAILABLE,
          "ZooKeeper at %s is unavailable: %s"
              .formatted(where, Printable.of(String.valueOf(e.getMessage()))),
          e);
    }
  }

  /**
   * Whether a node exists. A read, even after a sync, may come from a server that has lost its
   * quorum. This cannot, and a read after it sees all that came before.
   */
  public boolean confirm(String node) throws Exception {
    try {
      client.transaction().forOperations(client.transactionOp().check().forPath(node));
      return true;
    } catch (KeeperException.NoNodeException e) {
      return false;
    }
  }

  /** Returns false if the node exists. */
  public boolean create(String node, byte[] data) throws Exception {
    try {
      client.create().creatingParentsIfNeeded().forPath(node, data);
      return true;
    } catch (KeeperException.NodeExistsException e) {
      return false;
    }
  }

  /** Returns false if the node is no longer at {@code version}. */
  public boolean replace(String node, int version, byte[] data) throws Exception {
    try {
      client.setData().withVersion(version).forPath(node, data);
      return true;
    } catch (KeeperException.BadVersionException e) {
      return false;
    }
  }

  @Override
  public void close() {
    client.close();
  }

  /** Our nodes are for those with the password. Their parents may be other programs' too. */
  private record OwnNodes(String root) implements ACLProvider {
    @Override
    public List<ACL> getDefaultAcl() {
      return ZooDefs.Ids.CREATOR_ALL_ACL;
    }

    @Override
    public List<ACL> getAclForPath(String path) {
      return (path + "/").startsWith(root + "/") ? getDefaultAcl() : ZooDefs.Ids.OPEN_ACL_UNSAFE;
    }
  }
}
