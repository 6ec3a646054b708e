package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.shieldkv.testing.Waiting.await;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.proofs.KeyRange;
import org.shieldkv.proofs.Digest;
import org.shieldkv.proofs.ProvedRecord;
import org.shieldkv.proofs.Query;
import org.shieldkv.rocksdb.internal.Edit;
import org.shieldkv.rocksdb.internal.proofs.ProofsConfig;
import org.shieldkv.rocksdb.internal.proofs.VerifiableWriter;
import org.shieldkv.rocksdb.internal.proofs.VersionedDatabase;

@Timeout(120)
class VerifiableStoreTest extends VerifiableTestCase {
  private static final byte[] K = bytes("k");

  @Test
  void aDeletedKeyIsProvedDeletedUntilTheRetentionDropsItsHistory() {
    AtomicLong seconds = new AtomicLong(1_000_000);
    VerifiableStore store =
        store(
            new ProofsConfig(
                Duration.ofHours(1), 1, 1 << 20, 200, () -> Instant.ofEpochSecond(seconds.get())));
    Instant written = store.put(K, bytes("v"));
    Instant deleted = store.delete(K);
    Digest first = publish(store);
    assertThat(first.check(Query.key(K), store.prove(1, Query.key(K))).deleted(K))
        .contains(deleted);
    Query then = all().at(written);
    assertThat(first.check(then, store.prove(1, then)).records())
        .extracting(ProvedRecord::written)
        .containsExactly(written);

    seconds.addAndGet(3601);
    store.compact();
    assertThat(proved(store, first, all().at(written))).isEqualTo(Map.of("k", "v"));
    Digest second = publish(store);
    store.compact();

    assertThat(second.check(Query.key(K), store.prove(2, Query.key(K))).deleted(K)).isEmpty();
    assertFails(Reason.CONFLICT, () -> store.prove(1, all()));
    assertFails(Reason.ARGUMENT, () -> store.prove(2, all().at(written)));
    assertFails(Reason.ARGUMENT, () -> store.get(K, written)).hasMessageContaining("retention");
  }

  @Test
  void aWriterThatStopsPublishingDoesNotKeepAllHistoryForItsLastDigest() {
    AtomicLong seconds = new AtomicLong(1_000_000);
    VerifiableStore store =
        store(
            new ProofsConfig(
                Duration.ofHours(1), 4, 1 << 20, 200, () -> Instant.ofEpochSecond(seconds.get())));
    Instant written = store.put(K, bytes("v"));
    publish(store);
    store.delete(K);

    seconds.addAndGet(86_401);
    store.compact();

    assertFails(Reason.CONFLICT, () -> store.prove(1, all()));
    assertFails(Reason.ARGUMENT, () -> store.get(K, written));
    assertThat(verifier.refresh(nonce -> store.digest(KEY, nonce)).sequence()).isEqualTo(2);
  }

  @Test
  void aWriteWhoseSyncFailsIsNeverSettled() throws Exception {
    VersionedDatabase raw =
        own(new VersionedDatabase(anchored, plainOptions(), path("db"), NAME, RocksDB::open));
    VerifiableWriter ledger =
        own(new VerifiableWriter(raw, "default/" + NAME, (key, value) -> value, SMALL));
    ledger.write(List.of(new Edit(K, bytes("durable"))), true);
    deleteTree(folder.resolve("anchor"));

    assertThatThrownBy(() -> ledger.write(List.of(new Edit(K, bytes("lost"))), true))
        .isInstanceOf(ShieldException.class);

    assertThat(raw.get(K, ledger.settled())).isEqualTo(bytes("durable"));
  }

  @Test
  void notesReachNoTableWithoutTheRecordsThatTheyVouchFor() throws Exception {
    VersionedDatabase raw =
        own(new VersionedDatabase(anchored, plainOptions(), path("db"), NAME, RocksDB::open));
    VerifiableWriter ledger =
        own(new VerifiableWriter(raw, "default/" + NAME, (key, value) -> value, SMALL));
    ledger.write(List.of(new Edit(K, K)), false);

    // Only the notes' memtable fills.
    raw.writeNotes(List.of(new Edit(bytes("x1"), new byte[1 << 20])));
    raw.writeNotes(List.of(new Edit(bytes("x2"), K)));

    await(() -> files(".sst").size() == 2);
  }

  @Test
  void writersThatCloseBeforeAnyLargeMergeEndsDoNotPileRunsUp() {
    ProofsConfig noSmallMerges =
        new ProofsConfig(Duration.ofDays(1), 1, 1 << 20, 0, InstantSource.system());
    try (VersionedDatabase raw =
        new VersionedDatabase(anchored, plainOptions(), path("db"), NAME, RocksDB::open)) {
      for (int i = 0; i < 40; i++) {
        try (VerifiableWriter ledger =
            new VerifiableWriter(raw, "default/" + NAME, (k, value) -> value, noSmallMerges)) {
          ledger.write(List.of(new Edit(bytes(i), K)), false);
        }
      }
    }
    VerifiableStore store = store(noSmallMerges);

    // A proof shows at most 32 runs.
    assertThat(proved(store, publish(store), all())).hasSize(40);
  }

  @Test
  void aNullPathIsAnExceptionAndNotACrash() {
    assertThatThrownBy(() -> VerifiableStore.open(anchored, plainOptions(), null, NAME))
        .isInstanceOf(NullPointerException.class);
    assertThatThrownBy(() -> store().checkpoint(null)).isInstanceOf(NullPointerException.class);
    assertThatThrownBy(
            () -> VerifiableReplica.openSecondary(shield, plainOptions(), path("db"), NAME, null))
        .isInstanceOf(NullPointerException.class);
  }

  @Test
  void aKeyWithTooManyVersionsRefusesTheOldestAndProvesTheRest() {
    VerifiableStore store =
        store(new ProofsConfig(Duration.ofDays(1), 1, 8 << 20, 1 << 20, InstantSource.system()));
    List<Instant> times = IntStream.range(0, 10_050).mapToObj(i -> store.put(K, bytes(i))).toList();
    Digest digest = publish(store);

    assertThat(proved(store, digest, all().at(times.get(51)))).isEqualTo(Map.of("k", "51"));
    assertThat(proved(store, digest, all().at(times.get(0).minusNanos(1)))).isEmpty();
    assertFails(Reason.ARGUMENT, () -> store.prove(1, all().at(times.get(50))))
        .hasMessageContaining("10,000");
  }

  @Test
  void theCurrentDigestIsNewOnlyAfterAWrite() {
    VerifiableStore store = store();
    store.put(K, bytes("1"));
    assertThat(verifier.refresh(nonce -> store.digest(KEY, nonce)).sequence()).isEqualTo(1);
    assertThat(verifier.refresh(nonce -> store.digest(KEY, nonce)).sequence()).isEqualTo(1);
    store.put(K, bytes("2"));

    Digest digest = verifier.refresh(nonce -> store.digest(KEY, nonce));

    assertThat(proved(store, digest, all())).isEqualTo(Map.of("k", "2"));
  }

  @Test
  void aCopyAndAFollowerProveWithoutTheSigningKeyOrTheAnchor() {
    VerifiableStore store = store();
    VerifiableReplica follower =
        own(VerifiableReplica.openSecondary(shield, plainOptions(), path("db"), NAME, path("own")));
    assertThat(follower.digest()).isEmpty();
    for (int i = 0; i < 1000; i++) {
      store.put(bytes(i), bytes(i));
    }
    Digest digest = publish(store);
    store.checkpoint(path("copy"));
    follower.catchUp();

    for (VerifiableReplica replica : List.of(follower, replica("copy"), replica("db"))) {
      assertThat(replica.digest().orElseThrow()).isEqualTo(digest.toBytes());
      assertThat(proved(replica, digest, all())).hasSize(1000);
    }
    assertFails(Reason.UNSUPPORTED, store::catchUp);
  }

  @Test
  void proofsHoldWhileOtherThreadsWritePublishAndMerge() {
    VerifiableStore store =
        store(new ProofsConfig(Duration.ofMillis(1), 1000, 8 << 10, 200, InstantSource.system()));
    List<CompletableFuture<Void>> writers = new ArrayList<>();
    for (String name : List.of("a", "b")) {
      writers.add(
          CompletableFuture.runAsync(
              () -> IntStream.range(0, 3000).forEach(i -> store.put(bytes(name + i), bytes(i))),
              task -> new Thread(task).start()));
    }
    Map<Digest, Map<String, String>> answers = new HashMap<>();
    for (boolean done = false; !done; ) {
      done = writers.stream().allMatch(CompletableFuture::isDone);
      Digest digest = verifier.refresh(nonce -> store.digest(KEY, nonce));
      answers.put(digest, proved(store, digest, all()));
    }
    store.compact();

    answers.forEach((digest, answer) -> assertThat(proved(store, digest, all())).isEqualTo(answer));
    assertThat(proved(store, publish(store), all())).hasSize(6000);
  }

  @Test
  void aWriterThatWasRolledBackOrHasNoAnchorDoesNotOpen() throws Exception {
    try (VerifiableStore store = store()) {
      publish(store);
      StoredFiles.copy(folder.resolve("db"), folder.resolve("old"));
      publish(store);
    }

    assertFails(
        Reason.ROLLBACK, () -> VerifiableStore.open(anchored, plainOptions(), path("old"), NAME));
    assertFails(
        Reason.SETTINGS, () -> VerifiableStore.open(shield, plainOptions(), path("old"), NAME));
    ShieldEnv salvaging =
        own(
            ShieldEnv.open(
                SETTINGS.toBuilder().trustedDir(folder.resolve("trusted")).salvage(true).build()));
    assertFails(
            Reason.SETTINGS,
            () -> VerifiableStore.open(salvaging, plainOptions(), path("new"), NAME))
        .hasMessageContaining("shield.salvage");
  }

  @Test
  void aMergeRefusesAnInputThatDoesNotMatchItsRoot() {
    try (VerifiableStore store = store()) {
      store.put(K, bytes("v"));
      publish(store);
    }
    // As someone would who has the keys of the files, but not the one that signs.
    try (VersionedDatabase raw =
        new VersionedDatabase(anchored, plainOptions(), path("db"), NAME, RocksDB::open)) {
      raw.scanNotes(
          new KeyRange(bytes("p"), bytes("q")),
          (key, page) -> {
            page[1] = 'j';
            raw.writeNotes(List.of(new Edit(key, page)));
            return false;
          });
      raw.sync();
    }
    VerifiableStore store = store();

    assertFails(Reason.DAMAGED, () -> proved(store, verifier.newest().orElseThrow(), all()));
    assertFails(Reason.DAMAGED, store::compact).hasMessageContaining("does not match its root");
    assertFails(Reason.DAMAGED, () -> store.publish(KEY));
    assertFails(Reason.DAMAGED, () -> store.put(K, K));
  }

  @ParameterizedTest
  @CsvSource({
    "'', merge_operator=uint64add, merge_operator",
    "'', compaction_style=kCompactionStyleFIFO, FIFO",
    "'', comparator=rocksdb.ReverseBytewiseComparator, comparator",
    "'', prefix_extractor=rocksdb.FixedPrefix.2, prefix_extractor",
    "'', memtable_factory=vector, memtable",
    "'', persist_user_defined_timestamps=false, persist_user_defined_timestamps",
    "'', inplace_update_support=true, inplace_update_support",
    "'', enable_blob_files=true, enable_blob_files",
    "unordered_write=true, '', unordered_write",
    "allow_ingest_behind=true, '', allow_ingest_behind"
  })
  void aFeatureThatWouldBreakProofsIsRefusedByName(String database, String family, String name) {
    assertFails(
            Reason.UNSUPPORTED,
            () -> VerifiableStore.open(anchored, plainOptions(database, family), path("db"), NAME))
        .hasMessageContaining(name);
    assertThat(folder.resolve("db")).doesNotExist();
  }

  @Test
  void anOrdinaryDatabaseAndAVerifiableOneDoNotOpenAsEachOther() throws Exception {
    open(anchored.applyTo(plainOptions(), "plain"), "plain").close();
    store().close();

    assertFails(
            Reason.CONFLICT,
            () -> VerifiableStore.open(anchored, plainOptions(), path("plain"), "plain"))
        .hasMessageContaining("made without proofs");
    assertThatThrownBy(() -> open(anchored.applyTo(plainOptions(), NAME)))
        .hasMessageContaining("user-defined timestamps");
    assertFails(
        Reason.KEY,
        () -> VerifiableReplica.openReadOnly(shield, plainOptions(), path("db"), "other"));
    open(anchored.applyTo(plainOptions(), "plain"), "plain").put(K, K);
    assertThat(publish(store()).sequence()).isEqualTo(1);
  }

  @Test
  void whatIsOverALimitIsRefusedAndTheStoreGoesOn() {
    VerifiableStore store = store();
    byte[] longest = new byte[4096];
    store.put(longest, new byte[8 << 20]);
    store.put(K, new byte[8 << 20]);

    assertFails(Reason.ARGUMENT, () -> store.put(new byte[0], K));
    assertFails(Reason.ARGUMENT, () -> store.delete(new byte[4097]));
    assertFails(
        Reason.ARGUMENT,
        () ->
            store.write(
                new VerifiableStore.Batch().delete(K).put(bytes("z"), new byte[(8 << 20) + 1])));
    assertFails(Reason.ARGUMENT, () -> store.digest(KEY, new byte[65]));
    Digest digest = publish(store);
    assertFails(Reason.ARGUMENT, () -> store.prove(1, all())).hasMessageContaining("16 MiB");
    assertThat(proved(store, digest, all().limit(1))).containsOnlyKeys(text(longest));
    assertThat(proved(store, digest, Query.key(K))).hasSize(1);
  }

  @Test
  void noOrderOfClosingCrashes() {
    Options options = plainOptions();
    VerifiableStore store = VerifiableStore.open(anchored, options, path("db"), NAME, SMALL);
    options.close();
    store.put(K, K);
    store.scan(all(), (key, value) -> assertFails(Reason.CONFLICT, store::close));
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> IntStream.iterate(0, i -> i + 1).forEach(i -> store.put(bytes(i), K)),
            task -> new Thread(task).start());
    while (store.get(bytes(2000)).isEmpty() && !writer.isDone()) {
      publish(store);
    }
    store.close();
    store.close();

    assertThatThrownBy(writer::join).hasMessageContaining("closed");
    assertFails(Reason.CLOSED, () -> store.get(K));
    assertFails(Reason.CLOSED, () -> store.prove(1, all()));
    assertFails(Reason.CLOSED, () -> store.publish(KEY));
    assertFails(Reason.CLOSED, () -> VerifiableStore.open(anchored, options, path("db"), NAME));
    VerifiableStore again = store();
    assertThat(proved(again, publish(again), all())).hasSizeGreaterThan(2000);
  }
}
