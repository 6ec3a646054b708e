package org.shieldkv.rocksdb.internal.folder;

import static org.shieldkv.rocksdb.internal.folder.Varints.bytes;
import static org.shieldkv.rocksdb.internal.folder.Varints.varint;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.shieldkv.internal.proofs.Encoder;
import org.shieldkv.rocksdb.internal.folder.VersionEdit.Table;

/**
 * The tables of one column family, as a compaction's worker is told of them. Inputs are as in the
 * manifest, with the unique id that exposes a swapped file. The others are fitted to the stand-ins
 * of {@code offload/stand_in_table.h}. Immutable.
 */
public final class JobManifest {
  private static final long MIN_STAND_IN_BYTES = 4096;

  /** The time of its oldest ancestor, its own, and its epoch. */
  private static final Set<Long> STAND_IN_FIELDS = Set.of(5L, 6L, 13L);

  private final long family;
  private final byte[] entries;
  private final List<Table> tables;

  /**
   * The reverse of {@link #family} and {@link #entries}.
   *
   * @throws RuntimeException if they are malformed
   */
  public JobManifest(long family, byte[] entries) {
    this.family = family;
    this.entries = entries.clone();
    this.tables = new VersionEdit(ByteBuffer.wrap(entries)).newTables;
    if (family < 0
        || family > Integer.MAX_VALUE
        || tables.stream().mapToLong(table -> table.entry().remaining()).sum() != entries.length
        || !tables.stream().allMatch(JobManifest::canOffload)
        || bytesByNumber().size() != tables.size()) {
      throw new IllegalArgumentException("its list of tables is malformed");
    }
  }

  static boolean canOffload(Table table) {
    return table.oldestBlob() == 0
        && !table.inOtherPath()
        && table.entry().get(0) == VersionEdit.NEW_FILE_4;
  }

  static JobManifest of(long family, Collection<Table> tables, Set<Long> inputs) {
    Encoder entries = new Encoder();
    for (Table table : tables) {
      if (inputs.contains(table.number())) {
        entries.raw(table.entry().array());
      } else {
        putStandIn(entries, table.entry().duplicate());
      }
    }
    return new JobManifest(family, entries.toBytes());
  }

  private static void putStandIn(Encoder out, ByteBuffer entry) {
    out.varint(varint(entry)).varint(varint(entry)).varint(varint(entry)); // tag, level and number
    out.varint(Math.max(varint(entry), MIN_STAND_IN_BYTES)); // size
    out.sized(bytes(entry)).sized(bytes(entry)); // first and last key
    out.varint(varint(entry)).varint(varint(entry)); // their sequence numbers
    for (long field = varint(entry);
        field != VersionEdit.END_OF_TABLE_FIELDS;
        field = varint(entry)) {
      byte[] value = bytes(entry);
      if (STAND_IN_FIELDS.contains(field)) {
        out.varint(field).sized(value);
      }
    }
    out.varint(VersionEdit.END_OF_TABLE_FIELDS);
  }

  public long family() {
    return family;
  }

  public byte[] entries() {
    return entries.clone();
  }

  public Map<Long, Long> bytesByNumber() {
    Map<Long, Long> bytes = new TreeMap<>();
    tables.forEach(table -> bytes.put(table.number(), table.bytes()));
    return bytes;
  }

  /** The highest level number among these tables. */
  public long deepestLevel(Set<Long> numbers) {
    return tables.stream()
        .filter(table -> numbers.contains(table.number()))
        .mapToLong(Table::level)
        .max()
        .orElse(0);
  }

  /** A manifest file. The tables are in one record, so that RocksDB takes all of them or none. */
  public byte[] toFile(byte[] familyName) {
    long lastNumber = tables.stream().mapToLong(Table::number).max().orElse(0);
    long lastSequence = tables.stream().mapToLong(Table::lastSequence).max().orElse(0);
    Encoder file = new Encoder();
    Encoder record = new Encoder();
    record.varint(VersionEdit.LOG_NUMBER).varint(0);
    record.varint(VersionEdit.MAX_FAMILY).varint(family);
    record.varint(VersionEdit.NEXT_FILE_NUMBER).varint(lastNumber + 1);
    record.varint(VersionEdit.LAST_SEQUENCE).varint(lastSequence);
    finish(record, file);
    if (family != 0) {
      record.varint(VersionEdit.FAMILY).varint(family);
      record.varint(VersionEdit.FAMILY_ADD).sized(familyName);
      finish(record, file);
    }
    record.varint(VersionEdit.FAMILY).varint(family).raw(entries);
    finish(record, file);
    return file.toBytes();
  }

  private static void finish(Encoder record, Encoder file) {
    file.raw(LogRecords.frame(ByteBuffer.wrap(record.drain()), file.size()));
  }
}
