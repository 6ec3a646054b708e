package org.shieldkv.server.internal.keys.storage;

import com.google.protobuf.ByteString;
import java.util.List;
import java.util.Optional;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.anchor.Anchor;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;

/**
 * Holds the sealed state, anchor records, and the ledger of one-time keys and ended jobs, and never
 * sees a key. Thread-safe. Every operation is linearizable, and durable when it returns; one that
 * throws may have taken effect.
 */
public interface StateStorage extends AutoCloseable {
  /** The sealed state, and what {@link #replace} compares. */
  record Stored(ByteString sealed, int version) {}

  static StateStorage open(SettingValues values) {
    if (values.get(Setting.ZOOKEEPER).isPresent()) {
      return ZooKeeperStorage.connect(values);
    }
    return FolderStorage.open(
        values
            .get(Setting.SERVER_DIR)
            .orElseThrow(
                () ->
                    new ShieldException(
                        Reason.SETTINGS,
                        "The server needs a place for its state; set shield.server.dir or"
                            + " shield.server.zookeeper")));
  }

  /** The sealed state, which a running server may be using. It locks and creates nothing. */
  static Optional<byte[]> peek(SettingValues values) {
    if (values.get(Setting.ZOOKEEPER).isEmpty()) {
      return FolderStorage.read(values.require(Setting.SERVER_DIR, "Reading the state"))
          .map(stored -> stored.sealed().toByteArray());
    }
    try (StateStorage storage = open(values)) {
      return storage.read().map(stored -> stored.sealed().toByteArray());
    }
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
