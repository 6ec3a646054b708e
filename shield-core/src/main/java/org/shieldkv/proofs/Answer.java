package org.shieldkv.proofs;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import org.shieldkv.internal.proofs.ProofChecker;
import org.shieldkv.internal.proofs.ProofFormat;

/** What a proof has shown: all the records that a query matches, each in its newest version. */
public final class Answer {
  private final Query query;
  private final NavigableMap<byte[], ProofChecker.Found> found;
  private final List<ProvedRecord> records;

  Answer(Query query, NavigableMap<byte[], ProofChecker.Found> found) {
    List<ProvedRecord> present = new ArrayList<>();
    found.forEach(
        (key, version) -> {
          byte[] value = version.value();
          if (value != null) {
            present.add(new ProvedRecord(key, value, ProofFormat.instantOf(version.time())));
          }
        });
    this.query = query;
    this.found = found;
    this.records = List.copyOf(present);
  }

  /** In the order of their keys. */
  public List<ProvedRecord> records() {
    return records;
  }

  /** For a query of one key: its value, or empty if it is absent or deleted. */
  public Optional<byte[]> value() {
    return records.stream().findFirst().map(ProvedRecord::value);
  }

  /**
   * When a key of the query was deleted, if the proof shows that. Once a deletion is past the
   * retention, the key may instead be proved absent.
   */
  public Optional<Instant> deleted(byte[] key) {
    return Optional.ofNullable(found.get(key))
        .filter(version -> version.value() == null)
        .map(version -> ProofFormat.instantOf(version.time()));
  }

  /** The query for the rest of the range, if this one has reached its limit. */
  public Optional<Query> next() {
    return records.size() < query.limit()
        ? Optional.empty()
        : query.after(records.get(records.size() - 1).key());
  }
}
