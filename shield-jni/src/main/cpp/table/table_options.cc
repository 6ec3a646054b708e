#include "table/table_options.h"

#include <rocksdb/filter_policy.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/table.h>

#include <string_view>

namespace shield {
namespace {

constexpr std::string_view kGroupEnd("\0\0", 2);
constexpr double kFilterBitsPerGroup = 10;

class Groups final : public rocksdb::SliceTransform {
 public:
  // Tables store this name, and their filters go unused under another.
  const char* Name() const override { return "shield.groups.1"; }

  bool InDomain(const rocksdb::Slice& key) const override {
    return key.ToStringView().find(kGroupEnd) != std::string_view::npos;
  }

  rocksdb::Slice Transform(const rocksdb::Slice& key) const override {
    const size_t end = key.ToStringView().find(kGroupEnd);
    return {key.data(), end == std::string_view::npos ? key.size() : end + kGroupEnd.size()};
  }
};

}  // namespace

rocksdb::Options TableOptions(rocksdb::Env* env, const TableStorage& storage,
                              const TableShape& shape) {
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = storage.cache;
  table.block_size = shape.block_bytes;
  table.cache_index_and_filter_blocks = true;
  table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  table.partition_filters = true;
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(kFilterBitsPerGroup));
  table.whole_key_filtering = false;

  rocksdb::Options options;
  options.env = env;
  options.compression = shape.compression;
  options.prefix_extractor = std::make_shared<Groups>();
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  return options;
}

}  // namespace shield
