package org.shieldkv.server.internal.store;

import static org.shieldkv.client.internal.Limits.require;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.shieldkv.client.internal.rpc.Expectation;
import org.shieldkv.client.internal.rpc.Mutation;
import org.shieldkv.client.internal.rpc.Row;
import org.shieldkv.client.internal.rpc.WriteRequest;
import org.shieldkv.client.internal.store.StoreLimits;
import org.shieldkv.ranger.internal.engine.Access;
import org.shieldkv.rocksdb.internal.Edit;
import org.shieldkv.server.internal.store.backend.Backend;

/** The records as one caller may see and change them, for one request. */
final class RecordAccess {
  /** A record's label is in the record, so each that a batch names is read. */
  private static final long MAX_READ_BYTES = 1L << 30;

  private final Backend backend;
  private final Labels labels;
  private final CallerPermissions rights;
  private long readBytes;

  RecordAccess(Backend backend, Labels labels, CallerPermissions rights) {
    this.backend = backend;
    this.labels = labels;
    this.rights = rights;
  }

  @Nullable Row get(byte[] recordKey) {
    byte[] record = fetch(recordKey);
    if (record == null) {
      return null;
    }
    Labels.Key key = labels.keyOf(record);
    rights.requireOnRecord(Access.READ, key.label());
    return Row.newBuilder()
        .setValue(RecordCipher.ofThisThread().open(key, recordKey, record))
        .setLabel(key.label())
        .build();
  }

  /**
   * The caller holds the locks of its keys. All rights are checked whatever the expectations, so a
   * denial tells nothing about a value.
   */
  boolean apply(WriteRequest request) {
    boolean expected = true;
    Map<ByteString, Optional<String>> presentLabels = new HashMap<>();
    for (Expectation expectation : request.getExpectationsList()) {
      Row row = get(expectation.getKey().toByteArray());
      presentLabels.put(expectation.getKey(), Optional.ofNullable(row).map(Row::getLabel));
      expected &=
          row == null
              ? !expectation.hasValue()
              : expectation.hasValue() && row.getValue().equals(expectation.getValue());
    }
    List<Edit> edits = new ArrayList<>();
    for (Mutation mutation : request.getMutationsList()) {
      byte[] recordKey = StoreLimits.keyOf(mutation).toByteArray();
      ByteString key = StoreLimits.keyOf(mutation);
      byte[] record = mutation.hasPut() ? seal(recordKey, mutation.getPut()) : null;
      Optional<String> present = presentLabels.computeIfAbsent(key, unread -> labelOf(recordKey));
      present.ifPresent(
          label -> rights.requireOnRecord(mutation.hasPut() ? Access.WRITE : Access.DELETE, label));
      // Deleting nothing needs no right, and so must leave no tombstone.
      if (record != null || present.isPresent()) {
        edits.add(new Edit(recordKey, record));
      }
      presentLabels.put(
          key, mutation.hasPut() ? Optional.of(mutation.getPut().getLabel()) : Optional.empty());
    }
    // Also without edits: the record may be missing only by an unsynced delete.
    if (expected && request.getMutationsCount() > 0) {
      backend.write(Backend.Space.RECORDS, edits, !request.getUnsynced());
    }
    return expected;
  }

  private Optional<String> labelOf(byte[] recordKey) {
    return Optional.ofNullable(fetch(recordKey)).map(record -> labels.keyOf(record).label());
  }

  private byte[] seal(byte[] recordKey, Row row) {
    String label =
        labels.names().contains(row.getLabel())
            ? row.getLabel()
            : Labels.requireCanonical(row.getLabel());
    rights.require(Access.WRITE, label);
    return RecordCipher.ofThisThread().seal(labels.forWriting(label), recordKey, row.getValue());
  }

  private byte @Nullable [] fetch(byte[] recordKey) {
    require(
        readBytes <= MAX_READ_BYTES, "The records that a batch names hold at most 1 GiB; split it");
    byte[] record = backend.get(Backend.Space.RECORDS, recordKey);
    readBytes += record == null ? 0 : record.length;
    return record;
  }
}
