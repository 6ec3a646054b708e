#pragma once

#include <rocksdb/cache.h>
#include <rocksdb/file_system.h>
#include <rocksdb/options.h>

#include <memory>
#include <string>
#include <string_view>

// RocksDB tables that stand alone, each at the start of a file whose rest belongs to the caller.
//
// A key's group is the key up to its first two zero bytes in a row. Groups have a Bloom filter.
//
// Entries travel in batches: for each, the key's length and the value's in 4 bytes of this
// machine's order, then the key and the value.

namespace shield {

inline constexpr size_t kEntryHeadBytes = 2 * sizeof(uint32_t);

// What the tables of one process share.
struct TableStorage {
  std::shared_ptr<rocksdb::FileSystem> files;
  // Indexes and filters are in it too, so it bounds the memory of any number of open tables.
  std::shared_ptr<rocksdb::Cache> cache;
};

// How a new table is built. A reader follows what it finds.
struct TableShape {
  size_t block_bytes = 4096;
  rocksdb::CompressionType compression = rocksdb::kNoCompression;
};

std::string_view GroupOf(std::string_view key);
// The least key after the whole group of `key`.
std::string AfterGroup(std::string_view key);

rocksdb::Options TableOptions(rocksdb::Env* env, const TableStorage& storage,
                              const TableShape& shape);

}  // namespace shield
