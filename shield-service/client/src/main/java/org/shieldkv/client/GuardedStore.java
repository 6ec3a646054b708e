package org.shieldkv.client;

import com.google.protobuf.ByteString;
import java.security.PublicKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.internal.rpc.ChangeLabelsRequest;
import org.shieldkv.client.internal.rpc.DigestRequest;
import org.shieldkv.client.internal.rpc.GetReply;
import org.shieldkv.client.internal.rpc.GetRequest;
import org.shieldkv.client.internal.rpc.ListLabelsRequest;
import org.shieldkv.client.internal.rpc.Row;
import org.shieldkv.client.internal.store.Queries;
import org.shieldkv.client.internal.store.RemoteStore;
import org.shieldkv.client.internal.store.ScanIterator;
import org.shieldkv.internal.pki.Pem;
import org.shieldkv.internal.settings.CanonicalNames;
import org.shieldkv.proofs.Query;
import org.shieldkv.proofs.Verifier;

/**
 * The client of a server in the store role, which lets each user at the records that Ranger's
 * policies allow. The user is whom {@code shield.tls.certificate} names. {@code
 * docs/guides/guarded-store.md} has the rules and the limits.
 *
 * <pre>{@code
 * try (GuardedStore store = GuardedStore.connect(ShieldSettings.load(file))) {
 *   store.put(key, value, "payroll");
 * }
 * }</pre>
 *
 * <p>One instance serves any number of threads. Failures are a {@link ShieldException}: {@link
 * Reason#DENIED} by the policies, and {@link Reason#ROLLBACK} from a server that is older than one
 * seen before. After {@link Reason#UNAVAILABLE} a write may or may not have happened.
 */
public final class GuardedStore implements AutoCloseable {
  private final RemoteStore calls;

  private GuardedStore(RemoteStore calls) {
    this.calls = calls;
  }

  /**
   * Connects on first use. The settings must give {@code shield.enclave.measurement}, or say {@code
   * shield.enclave.unattested=allow}.
   */
  public static GuardedStore connect(ShieldSettings settings) {
    return new GuardedStore(new RemoteStore(settings));
  }

  /** A record that the user may not read is an error, and not absent. */
  public Optional<GuardedRecord> get(byte[] key) {
    ByteString wanted = ByteString.copyFrom(key);
    GetReply reply = calls.get(GetRequest.newBuilder().setKey(wanted).build());
    return reply.hasRow()
        ? Optional.of(new GuardedRecord(wanted, reply.getRow()))
        : Optional.empty();
  }

  /**
   * What {@link #get} gives for each key, in far fewer calls to the server. If the user may not
   * read one of the records, it fails as a whole. The records need not be those of one moment.
   */
  public List<Optional<GuardedRecord>> getAll(List<byte[]> keys) {
    List<ByteString> wanted = keys.stream().map(ByteString::copyFrom).toList();
    List<Optional<GuardedRecord>> records = new ArrayList<>();
    for (Row row : calls.getAll(wanted)) {
      records.add(
          row.getLabel().isEmpty()
              ? Optional.empty()
              : Optional.of(new GuardedRecord(wanted.get(records.size()), row)));
    }
    return records;
  }

  /** A synced {@link Batch#put}. */
  public void put(byte[] key, byte[] value, String label) {
    write(new Batch().put(key, value, label));
  }

  /** A synced {@link Batch#delete}. */
  public void delete(byte[] key) {
    write(new Batch().delete(key));
  }

  /**
   * Puts {@code value}, and returns true, if the key has the value {@code expected}.
   *
   * @param expected null for no record
   */
  public boolean compareAndSet(byte[] key, byte @Nullable [] expected, byte[] value, String label) {
    return write(new Batch().expect(key, expected).put(key, value, label));
  }

  /** Returns false, and changes nothing, if an expectation does not hold. */
  public boolean write(Batch batch) {
    return calls.write(batch.toRequest()).getApplied();
  }

  /**
   * The records that the user may read, in the order of their unsigned bytes. The stream fetches up
   * to 1,000 at a time, each page with the data and the rights of its own moment, and holds nothing
   * on the server.
   *
   * @param from inclusive; null for the start
   * @param to exclusive; null for no end
   */
  public Stream<GuardedRecord> scan(byte @Nullable [] from, byte @Nullable [] to, long limit) {
    if (to != null && to.length == 0) {
      return Stream.empty();
    }
    ScanIterator pages =
        new ScanIterator(
            calls,
            from == null ? ByteString.EMPTY : ByteString.copyFrom(from),
            to == null ? ByteString.EMPTY : ByteString.copyFrom(to),
            limit);
    return StreamSupport.stream(
            Spliterators.spliteratorUnknownSize(pages, Spliterator.ORDERED), false)
        .map(row -> new GuardedRecord(row.getKey(), row));
  }

  /** Like {@link #scan(byte[], byte[], long)}, without a limit. */
  public Stream<GuardedRecord> scan(byte @Nullable [] from, byte @Nullable [] to) {
    return scan(from, to, Long.MAX_VALUE);
  }

  /** Creates those that are missing, each with a new key, or none. Needs admin on all. */
  public void createLabels(Collection<String> labels) {
    calls.changeLabels(
        ChangeLabelsRequest.newBuilder()
            .setCreate(
                ChangeLabelsRequest.Create.newBuilder()
                    .addAllLabels(labels.stream().map(CanonicalNames::label).toList()))
            .build());
  }

  /**
   * Puts the records of {@code from} under a label that does not exist yet, and so under its
   * policies. No record is rewritten, and {@code from} is gone afterwards. Needs admin on both.
   */
  public void moveLabel(String from, String to) {
    calls.changeLabels(ChangeLabelsRequest.newBuilder().setMove(pair(from, to)).build());
  }

  /** Like {@link #moveLabel}, into a label that exists. The two cannot be told apart again. */
  public void mergeLabels(String from, String into) {
    calls.changeLabels(ChangeLabelsRequest.newBuilder().setMerge(pair(from, into)).build());
  }

  /** Those on which the user has any right, in order. */
  public List<String> labels() {
    return List.copyOf(calls.listLabels(ListLabelsRequest.getDefaultInstance()).getLabelsList());
  }

  /**
   * A digest of all writes so far, signed with a nonce of up to 64 bytes; pass this method to
   * {@link Verifier#refresh}. It needs {@code shield.server.proofs} on the server, and read on
   * every label.
   */
  public byte[] digest(byte[] nonce) {
    return calls
        .digest(DigestRequest.newBuilder().setNonce(ByteString.copyFrom(nonce)).build())
        .getDigest()
        .toByteArray();
  }

  /** The key that the store signs its digests with. It needs what {@link #digest} does. */
  public PublicKey digestKey() {
    return Pem.ed25519PublicKey(
        calls.digest(DigestRequest.getDefaultInstance()).getPublicKey().toByteArray());
  }

  /**
   * A proof that anyone can check against the digest with that sequence number. It needs what
   * {@link #digest} does.
   */
  public byte[] prove(long sequence, Query query) {
    return calls.prove(Queries.toRequest(sequence, query)).getProof().toByteArray();
  }

  @Override
  public void close() {
    calls.close();
  }

  private static ChangeLabelsRequest.Pair pair(String from, String to) {
    return ChangeLabelsRequest.Pair.newBuilder()
        .setFrom(CanonicalNames.label(from))
        .setTo(CanonicalNames.label(to))
        .build();
  }
}
