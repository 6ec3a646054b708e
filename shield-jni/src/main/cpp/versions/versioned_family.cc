#include "versions/versioned_family.h"

#include <rocksdb/comparator.h>
#include <rocksdb/memtablerep.h>
#include <rocksdb/table.h>
#include <rocksdb/table_properties.h>

#include <initializer_list>
#include <utility>

#include "fs/io_status.h"

namespace shield {

rocksdb::Status KeepVersions(rocksdb::Options* options) {
  const rocksdb::Options& o = *options;
  for (const auto& [used, name] : std::initializer_list<std::pair<bool, const char*>>{
           {o.merge_operator != nullptr, "a merge_operator"},
           {o.compaction_filter != nullptr, "a compaction_filter"},
           {o.compaction_filter_factory != nullptr, "a compaction_filter_factory"},
           {o.compaction_style == rocksdb::kCompactionStyleFIFO, "FIFO compaction"},
           {o.comparator != rocksdb::BytewiseComparator(), "a comparator"},
           {o.prefix_extractor != nullptr, "a prefix_extractor"},
           {!o.memtable_factory->IsInstanceOf(rocksdb::SkipListFactory::kClassName()),
            "a memtable other than the skip list"},
           {!o.table_factory->IsInstanceOf(rocksdb::TableFactory::kBlockBasedTableName()),
            "tables other than block-based ones"},
           {!o.persist_user_defined_timestamps, "persist_user_defined_timestamps=false"},
           // Compaction clears old timestamps in tables alone, and their blobs then no longer
           // match.
           {o.enable_blob_files, "enable_blob_files"},
           {o.inplace_update_support, "inplace_update_support"},
           {o.unordered_write, "unordered_write"},
           {o.allow_ingest_behind, "allow_ingest_behind"},
           {o.wal_filter != nullptr, "a wal_filter"},
           {o.row_cache != nullptr, "a row_cache"},
           {!o.wal_dir.empty() || !o.db_paths.empty() || !o.cf_paths.empty(),
            "wal_dir, db_paths or cf_paths"},
       }) {
    if (used) {
      return ToIoStatus("A verifiable store",
                        Status::Unsupported(std::string("it cannot have ") + name +
                                            "; remove that from the options"));
    }
  }
  options->comparator = rocksdb::BytewiseComparatorWithU64Ts();
  return rocksdb::Status::OK();
}

std::string EncodeTime(uint64_t time) {
  std::string encoded;
  rocksdb::EncodeU64Ts(time, &encoded);
  return encoded;
}

void SkipTablesUpTo(uint64_t time, rocksdb::ReadOptions* options) {
  options->table_filter = [time](const rocksdb::TableProperties& table) {
    const auto found = table.user_collected_properties.find("rocksdb.timestamp_max");
    uint64_t newest = 0;
    return found == table.user_collected_properties.end() ||
           !rocksdb::DecodeU64Ts(found->second, &newest).ok() || newest > time;
  };
}

}  // namespace shield
