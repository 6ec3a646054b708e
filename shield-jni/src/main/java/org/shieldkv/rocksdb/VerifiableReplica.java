package org.shieldkv.rocksdb;

import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.proofs.ProofFormat;
import org.shieldkv.internal.proofs.SignedDigest;
import org.shieldkv.proofs.Digest;
import org.shieldkv.proofs.Query;
import org.shieldkv.proofs.Verifier;
import org.shieldkv.rocksdb.internal.proofs.Prover;
import org.shieldkv.rocksdb.internal.proofs.VerifiableWriter;
import org.shieldkv.rocksdb.internal.proofs.VersionedDatabase;

/**
 * Reads a {@link VerifiableStore}, or any copy of one, and proves its answers to clients that do
 * not trust it. It needs the keys of the files, but not the one that signs digests.
 *
 * <p>Thread-safe, and safe to close at any time. Failures are a {@link ShieldException}.
 */
public sealed class VerifiableReplica implements AutoCloseable permits VerifiableStore {
  final VersionedDatabase database;
  private final String name;
  private final Prover prover;
  private final boolean follows;

  VerifiableReplica(VersionedDatabase database, String name, boolean follows) {
    this.database = database;
    this.name = name;
    this.follows = follows;
    this.prover = new Prover(database, name, (key, value) -> value);
  }

  /** Opens a store or a copy as it is now, and writes nothing. The arguments are the writer's. */
  public static VerifiableReplica openReadOnly(
      ShieldEnv shield, Options options, String path, String name) {
    return closeOnFailure(
        new VersionedDatabase(shield, options, path, name, RocksDB::openReadOnly),
        database -> new VerifiableReplica(database, nameOf(shield, name), false));
  }

  /**
   * Follows the files of a running writer, at each {@link #catchUp}.
   *
   * @param ownFolder for this instance's info log
   */
  public static VerifiableReplica openSecondary(
      ShieldEnv shield, Options options, String path, String name, String ownFolder) {
    Objects.requireNonNull(ownFolder);
    VersionedDatabase.Mode mode =
        (common, primary, families, handles) ->
            RocksDB.openAsSecondary(
                common.setMaxOpenFiles(-1), primary, ownFolder, families, handles);
    return closeOnFailure(
        new VersionedDatabase(shield, options, path, name, mode),
        database -> new VerifiableReplica(database, nameOf(shield, name), true));
  }

  /** What digests call this store, and what a {@link Verifier} is given. */
  public final String name() {
    return name;
  }

  /** The newest value, without a proof. It may be newer than any digest. */
  public final Optional<byte[]> get(byte[] key) {
    return Optional.ofNullable(database.get(key, VersionedDatabase.LATEST));
  }

  /** The value at a time within {@code shield.proofs.retention}, without a proof. */
  public final Optional<byte[]> get(byte[] key, Instant time) {
    return Optional.ofNullable(database.get(key, ProofFormat.nanosOf(time)));
  }

  /** Gives {@code visitor} the key and value of each record that matches, without a proof. */
  public final void scan(Query query, BiConsumer<byte[], byte[]> visitor) {
    long[] visited = {0};
    database.scan(
        Prover.rangeOf(query),
        query.time().map(ProofFormat::nanosOf).orElse(VersionedDatabase.LATEST),
        (key, value) -> {
          visitor.accept(key, value);
          return query.limit() == Integer.MAX_VALUE || ++visited[0] < query.limit();
        });
  }

  /** The newest signed digest that this copy has, for {@link Verifier#accept}. */
  public final Optional<byte[]> digest() {
    return prover.newest().map(SignedDigest::toBytes);
  }

  /**
   * The answer to {@code query} with its proof, for {@link Digest#check}.
   *
   * @param sequence that of a digest; {@link Reason#CONFLICT} if this copy does not keep it
   */
  public final byte[] prove(long sequence, Query query) {
    return prover.prove(sequence, query);
  }

  /** For a secondary: takes up what the writer has done since the last call. */
  public final void catchUp() {
    if (!follows) {
      throw new ShieldException(
          Reason.UNSUPPORTED, "Only a secondary catches up; use openSecondary, or open it again");
    }
    database.catchUp();
  }

  /** Waits for calls that are under way. It may be called more than once. */
  @Override
  public void close() {
    database.close();
  }

  static String nameOf(ShieldEnv shield, String name) {
    return VerifiableWriter.nameOf(shield.settings(), name);
  }

  static <T> T closeOnFailure(VersionedDatabase database, Function<VersionedDatabase, T> rest) {
    try {
      return rest.apply(database);
    } catch (RuntimeException e) {
      database.close();
      throw e;
    }
  }
}
