#include "table/table_options.h"

#include <rocksdb/filter_policy.h>
#include <rocksdb/flush_block_policy.h>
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
    return GroupOf(key.ToStringView());
  }
};

// A full block ends with its group, so that reading a group is one trip to the storage.
class WholeGroups final : public rocksdb::FlushBlockPolicy {
 public:
  WholeGroups(uint64_t block_bytes, const rocksdb::BlockBuilder& block)
      : full_(BySize::NewFlushBlockPolicy(block_bytes, 0, block)),
        overfull_(BySize::NewFlushBlockPolicy(2 * block_bytes, 0, block)) {}

  bool Update(const rocksdb::Slice& key, const rocksdb::Slice& value) override {
    const std::string_view group = GroupOf(key.ToStringView());
    if (group == group_) {
      return overfull_->Update(key, value);
    }
    group_ = group;
    return full_->Update(key, value);
  }

 private:
  using BySize = rocksdb::FlushBlockBySizePolicyFactory;

  const std::unique_ptr<FlushBlockPolicy> full_;
  const std::unique_ptr<FlushBlockPolicy> overfull_;
  std::string group_;
};

class WholeGroupsFactory final : public rocksdb::FlushBlockPolicyFactory {
 public:
  const char* Name() const override { return "shield.whole-groups"; }

  rocksdb::FlushBlockPolicy* NewFlushBlockPolicy(
      const rocksdb::BlockBasedTableOptions& table,
      const rocksdb::BlockBuilder& block) const override {
    return new WholeGroups(table.block_size, block);
  }
};

}  // namespace

std::string_view GroupOf(std::string_view key) {
  const size_t end = key.find(kGroupEnd);
  return end == std::string_view::npos ? key : key.substr(0, end + kGroupEnd.size());
}

std::string AfterGroup(std::string_view key) {
  std::string bound(GroupOf(key));
  if (bound.ends_with(kGroupEnd)) {
    bound.back() = 1;
  } else {
    bound.push_back(0);
  }
  return bound;
}

rocksdb::Options TableOptions(rocksdb::Env* env, const TableStorage& storage,
                              const TableShape& shape) {
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = storage.cache;
  table.block_size = shape.block_bytes;
  table.flush_block_policy_factory = std::make_shared<WholeGroupsFactory>();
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
