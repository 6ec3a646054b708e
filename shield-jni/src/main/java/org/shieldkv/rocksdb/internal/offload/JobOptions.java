package org.shieldkv.rocksdb.internal.offload;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.shieldkv.rocksdb.internal.folder.SavedOptions;

/**
 * The options that bear on a compaction of one column family, as the lines of an {@code OPTIONS}
 * file. RocksDB's loader drops, in silence, each object that it cannot build, and a compaction
 * without its merge operator or filter would be wrong. So only known ones pass.
 */
record JobOptions(String database, String family, String tables) {
  private static final int MAX_LEVELS = 64;
  private static final String NONE = "|nullptr";

  /** The names that need no escapes in a heading. */
  private static final Pattern FAMILY_NAME =
      Pattern.compile("[^\\x00-\\x20\\\\#:\"\\[\\]]([^\\x00-\\x1f\\\\#:\"\\[\\]]{0,1000}(?<! ))");

  private static final Set<String> OF_DATABASE =
      Set.of(
          "allow_2pc",
          "allow_ingest_behind",
          "bytes_per_sync",
          "compaction_readahead_size",
          "db_host_id",
          "enforce_single_del_contracts",
          "file_checksum_gen_factory",
          "use_fsync",
          "writable_file_max_buffer_size");

  private static final Set<String> LEFT_OUT =
      Set.of("memtable_factory", "blob_cache", "block_cache");

  /** An option that is absent counts as empty. */
  private static final Map<String, String> ALLOWED =
      Map.ofEntries(
          // Transactions set it, and may need the primary's knowledge of what is committed.
          Map.entry("allow_2pc", "false"),
          Map.entry("file_checksum_gen_factory", NONE),
          Map.entry(
              "comparator", "leveldb\\.BytewiseComparator|rocksdb\\.ReverseBytewiseComparator"),
          // Other delimiters do not survive the file's syntax.
          Map.entry(
              "merge_operator",
              "UInt64AddOperator|PutOperator|MaxOperator|BytesXOR|\\{id=StringAppendOperator;delimiter=[\\w,.|/+-]+;}|"
                  + NONE),
          Map.entry("compaction_filter", NONE),
          Map.entry("compaction_filter_factory", NONE),
          Map.entry("sst_partitioner_factory", NONE),
          Map.entry("compression_manager", NONE),
          Map.entry("prefix_extractor", "rocksdb\\.(Noop|(Fixed|Capped)Prefix\\.\\d+)|" + NONE),
          Map.entry(
              "table_properties_collectors",
              "\\{*id=CompactOnDeletionCollector;([a-z_]+=[\\d.]+;){0,8}}*|"),
          Map.entry("enable_blob_files", "false"),
          Map.entry("preclude_last_level_data_seconds", "0"),
          Map.entry("table_factory", "BlockBasedTable"),
          Map.entry("filter_policy", "(bloomfilter|ribbonfilter)[\\w.:\\\\-]*|" + NONE),
          Map.entry("flush_block_policy_factory", "FlushBlockBySizePolicyFactory|" + NONE),
          Map.entry("user_defined_index_factory", NONE));

  static JobOptions of(String file, String familyName) {
    Map<String, Map<String, String>> sections = SavedOptions.parse(file, UnaryOperator.identity());
    Map<String, String> database = sections.getOrDefault("[DBOptions]", new TreeMap<>());
    database.keySet().retainAll(OF_DATABASE);
    return new JobOptions(
        toLines(database),
        toLines(sections.getOrDefault(familyHeading(familyName), Map.of())),
        toLines(sections.getOrDefault(tablesHeading(familyName), Map.of())));
  }

  /** The name of an option that a worker cannot honour, or of what else is wrong. */
  Optional<String> obstacle(CompactionRequest request) {
    if (!FAMILY_NAME.matcher(request.family()).matches()) {
      return Optional.of("the column family's name");
    }
    Map<String, String> all = new TreeMap<>();
    for (String line : (database + "\n" + family + "\n" + tables).split("\n", -1)) {
      String[] parts = line.split("=", 2);
      if (!line.matches("\\w+=[^#\\r]*") || all.put(parts[0], parts[1]) != null) {
        return Optional.of("the form of the options");
      }
    }
    String levels = all.getOrDefault("num_levels", "");
    if (!levels.matches("\\d\\d?")
        || Integer.parseInt(levels) > MAX_LEVELS
        || request.outputLevel() >= Integer.parseInt(levels)
        // RocksDB leaves it one level, whatever the option says.
        || (request.outputLevel() > 0
            && "kCompactionStyleFIFO".equals(all.get("compaction_style")))) {
      return Optional.of("num_levels");
    }
    if (!database.lines().allMatch(line -> OF_DATABASE.contains(line.split("=", 2)[0]))) {
      return Optional.of("the form of the options");
    }
    return ALLOWED.keySet().stream()
        .sorted()
        .filter(name -> !all.getOrDefault(name, "").matches(ALLOWED.get(name)))
        .findFirst();
  }

  /** Only for options without an {@link #obstacle}. */
  String toFile(String familyName) {
    return String.join(
        "\n",
        "[Version]\nrocksdb_version=11.8.1\noptions_file_version=1.1\n[DBOptions]",
        database,
        familyName.equals("default") ? "" : familyHeading("default"),
        familyHeading(familyName),
        family,
        tablesHeading(familyName),
        tables,
        "");
  }

  private static String familyHeading(String name) {
    return "[CFOptions \"" + name + "\"]";
  }

  private static String tablesHeading(String name) {
    return "[TableOptions/BlockBasedTable \"" + name + "\"]";
  }

  private static String toLines(Map<String, String> section) {
    return section.entrySet().stream()
        .filter(option -> !LEFT_OUT.contains(option.getKey()))
        .map(option -> option.getKey() + "=" + option.getValue())
        .collect(joining("\n"));
  }
}
