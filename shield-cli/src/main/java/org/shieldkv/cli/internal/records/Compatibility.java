package org.shieldkv.cli.internal.records;

import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.rocksdb.internal.folder.SavedOptions;
import org.shieldkv.rocksdb.internal.proofs.VersionedDatabase;

/** Refuses databases whose meaning depends on code that only their application has. */
record Compatibility(SavedOptions saved) {
  private static final String BYTEWISE = "leveldb.BytewiseComparator";
  private static final Set<String> COMPARATORS =
      Set.of(BYTEWISE, "rocksdb.ReverseBytewiseComparator");

  /** Those that RocksDB can build again from their saved form. */
  private static final Set<String> MERGE_OPERATORS =
      Set.of(
          "StringAppendOperator",
          "StringAppendTESTOperator",
          "UInt64AddOperator",
          "MaxOperator",
          "BytesXOR",
          "PutOperator",
          "MergeSortOperator");

  /** In "{id=Name;setting=value;}". */
  private static final Pattern ID = Pattern.compile("^\\{?(?:[^{}]*;)?id=([^;}]*)");

  void requireNoProofs() {
    if (saved.get(VersionedDatabase.NOTES_FAMILY, "comparator").isPresent()) {
      throw Failure.usage("This is a verifiable store; give --verifiable and its name");
    }
  }

  void requireReadable(String family) {
    if (saved.get(family, "comparator").isEmpty()) {
      throw Failure.unsupported(
          "%s lacks column family \"%s\"; open the database once with its application"
              .formatted(saved.file(), family));
    }
    requireNoProofs();
    requireAmong(family, "comparator", COMPARATORS);
    requireAmong(family, "merge_operator", MERGE_OPERATORS);
    if (saved.get("wal_filter").isPresent()) {
      throw refusal("This database has a wal_filter");
    }
  }

  /** Opening for writing replays the logs and may compact, in every column family. */
  void requireWritable(String family) {
    requireReadable(family);
    if (hasTimestamps(family)) {
      throw refusal("This is a TtlDB, whose values carry a timestamp");
    }
    requireAmong(family, "compaction_filter", Set.of());
    requireAmong(family, "compaction_filter_factory", Set.of());
    if (saved.get("allow_2pc").equals(Optional.of("true"))) {
      throw refusal("This database has transactions, whose locks a write from here would ignore");
    }
  }

  /** Whether each value ends in the time at which a {@code TtlDB} wrote it. */
  boolean hasTimestamps(String family) {
    return Stream.of("compaction_filter", "compaction_filter_factory")
        .flatMap(option -> nameOf(family, option).stream())
        .anyMatch(name -> name.startsWith("TtlCompactionFilter"));
  }

  boolean isBytewise(String family) {
    return nameOf(family, "comparator").equals(Optional.of(BYTEWISE));
  }

  private void requireAmong(String family, String option, Set<String> known) {
    Optional<String> name = nameOf(family, option);
    if (name.isPresent() && !known.contains(name.get())) {
      throw refusal("Column family \"%s\" has the %s %s".formatted(family, option, name.get()));
    }
  }

  private Optional<String> nameOf(String family, String option) {
    return saved
        .get(family, option)
        .map(value -> ID.matcher(value).results().map(id -> id.group(1)).findFirst().orElse(value));
  }

  private static Failure refusal(String cause) {
    return Failure.unsupported(
        cause + "; only its own application can do this safely, so use that");
  }
}
