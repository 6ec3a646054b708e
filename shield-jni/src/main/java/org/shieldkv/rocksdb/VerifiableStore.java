package org.shieldkv.rocksdb;

import java.security.PrivateKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.shieldkv.internal.proofs.ProofFormat;
import org.shieldkv.proofs.Verifier;
import org.shieldkv.rocksdb.internal.Edit;
import org.shieldkv.rocksdb.internal.proofs.ProofsConfig;
import org.shieldkv.rocksdb.internal.proofs.VerifiableWriter;
import org.shieldkv.rocksdb.internal.proofs.VersionedDatabase;

/**
 * The writer of a RocksDB whose answers can be proved right, complete and newest, to a client that
 * has only a public key. {@code docs/design/proofs.md} has the guarantees and limits.
 *
 * <pre>{@code
 * try (VerifiableStore store = VerifiableStore.open(shield, options, path, "certificates")) {
 *   store.put(key, value);
 *   byte[] digest = store.publish(ProofKeys.readPrivate(file));
 * }
 * }</pre>
 *
 * <p>Writes are unsynced, as RocksDB's are, until {@link #sync} or the next digest. After one that
 * fails in the storage, the store takes no more until it is opened again.
 */
public final class VerifiableStore extends VerifiableReplica {
  /** Changes that happen together or not at all. The last for a key counts. For one thread. */
  public static final class Batch {
    private final List<Edit> edits = new ArrayList<>();

    public Batch() {}

    public Batch put(byte[] key, byte[] value) {
      edits.add(new Edit(key.clone(), value.clone()));
      return this;
    }

    public Batch delete(byte[] key) {
      edits.add(new Edit(key.clone(), null));
      return this;
    }
  }

  private final VerifiableWriter writer;

  private VerifiableStore(VersionedDatabase database, String name, ProofsConfig config) {
    super(database, name, false);
    writer = new VerifiableWriter(database, name, (key, value) -> value, config);
  }

  /**
   * Opens the store, or creates it if {@code options} say so. {@code shield} must have a strict
   * anchor or a trusted volume, since a writer that was rolled back would sign a second history.
   *
   * @param options for tuning, without {@code applyTo}; they are copied, and those that would break
   *     proofs are refused by name
   * @param name that of the anchor's record and, after {@code shield.store}, of digests; it has no
   *     slash, and never changes
   */
  public static VerifiableStore open(ShieldEnv shield, Options options, String path, String name) {
    return open(shield, options, path, name, ProofsConfig.of(shield.settings()));
  }

  static VerifiableStore open(
      ShieldEnv shield, Options options, String path, String name, ProofsConfig config) {
    String fullName = nameOf(shield, name);
    VerifiableWriter.requireAnchored(shield.settings());
    return closeOnFailure(
        new VersionedDatabase(shield, options, path, name, RocksDB::open),
        database -> new VerifiableStore(database, fullName, config));
  }

  /** A key has 1 to 4,096 bytes, and a value up to 8 MiB. Returns the time of the new version. */
  public Instant put(byte[] key, byte[] value) {
    return write(List.of(new Edit(key, Objects.requireNonNull(value))));
  }

  public Instant delete(byte[] key) {
    return write(List.of(new Edit(key, null)));
  }

  /** Up to 100,000 changes, which get one time. */
  public Instant write(Batch batch) {
    return write(List.copyOf(batch.edits));
  }

  private Instant write(List<Edit> edits) {
    return ProofFormat.instantOf(writer.write(edits, false));
  }

  /** Makes all writes so far durable, and anchors them. */
  public void sync() {
    writer.sync();
  }

  /**
   * Signs a new digest of all writes so far. It is durable and anchored before it is signed, and
   * stored for replicas to hand out.
   *
   * @param key an Ed25519 key
   */
  public byte[] publish(PrivateKey key) {
    return writer.publish(key).toBytes();
  }

  /**
   * Answers {@link Verifier#refresh}: signs a digest of all writes so far together with a nonce of
   * up to 64 bytes. It publishes one only if the last is out of date.
   */
  public byte[] digest(PrivateKey key, byte[] nonce) {
    return writer.current(key, nonce).toBytes();
  }

  /** Makes a copy for a replica in a new folder, by hard links where it can. */
  public void checkpoint(String folder) {
    database.checkpoint(folder);
  }

  /** Waits for the merges that are due. Proofs against the next digest are then shortest. */
  public void awaitMerges() {
    writer.awaitMerges();
  }

  /** Merges all runs, and drops what is past the retention and in no kept digest. */
  public void compact() {
    writer.compact();
  }

  @Override
  public void close() {
    database.requireClosable();
    writer.close();
    super.close();
  }
}
