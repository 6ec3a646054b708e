package org.shieldkv.server.internal.keys.storage;

import com.google.protobuf.ByteString;
import java.util.List;
import java.util.Optional;
import org.shieldkv.internal.anchor.Anchor;

/**
 * Holds the sealed state, anchor records, and the ledger of one-time keys and ended jobs, and never
 * sees a key. Thread-safe. Every operation is linearizable, and durable when it returns; one that
 * throws may have taken effect.
 */
public interface StateStorage extends AutoCloseable {
  /** The sealed state, and what {@link #replace} compares. */
  record Stored(ByteString sealed, int version) {}

  static StateStorage open(StateConfig config) {
    return config.zooKeeper().isPresent()
        ? ZooKeeperStorage.connect(config.zooKeeper().get())
        : FolderStorage.open(config.requireFolder());
  }

  /** Whether other servers may change the state. */
  boolean isShared();

  Optional<Stored> read();

  /** Returns false if there is state already. */
  boolean create(ByteString sealed);

  /** Returns false if the state is no longer {@code expected}. */
  boolean replace(Stored expected, ByteString sealed);

  /**
   * Records {@code claim} in a section of the ledger unless {@code fingerprint} has one there, and
   * returns the one that stands.
   */
  byte[] claim(String section, String fingerprint, byte[] claim);

  boolean isClaimed(String section, String fingerprint);

  /** The hosts' anchor records. It is closed with this. */
  Anchor anchor();

  List<String> sections();

  void dropSection(String section);

  @Override
  void close();
}
