#pragma once

#include <rocksdb/iterator.h>
#include <rocksdb/sst_file_reader.h>

#include <memory>
#include <string>
#include <string_view>

#include "table/table_options.h"

namespace shield {

// The keys from `from` on and before `to`. An empty one sets no bound.
struct KeyRange {
  std::string from;
  std::string to;
};

// A range of the table that fills the first bytes of a file. Thread-safe.
class TableReader {
 public:
  static rocksdb::Status Open(const TableStorage& storage, const std::string& path,
                              uint64_t table_bytes, KeyRange range,
                              std::shared_ptr<TableReader>* result);

 private:
  friend class TableCursor;

  TableReader(const TableStorage& storage, uint64_t table_bytes, KeyRange range);

  const KeyRange range_;
  const rocksdb::Slice from_;
  const rocksdb::Slice to_;
  const std::unique_ptr<rocksdb::Env> env_;
  rocksdb::SstFileReader table_;
};

// Reads batches, for one thread. It keeps its table open.
class TableCursor {
 public:
  struct Manner {
    bool fills_cache = true;
    // Whether a seek finds only the group of its key. It then asks the filter first, and
    // refuses kBeforeKey.
    bool stays_in_group = false;
    // With zero, RocksDB reads ahead once it sees a sequence.
    size_t readahead_bytes = 0;
  };

  enum class Start : uint8_t { kAtOrAfterKey, kBeforeKey, kAfterLastBatch };

  TableCursor(std::shared_ptr<TableReader> reader, Manner manner)
      : reader_(std::move(reader)), manner_(manner) {}

  // Replaces `batch` with entries until it has `enough_bytes`. It is empty only if there is none.
  // With kBeforeKey, an empty key stands for the end.
  rocksdb::Status Read(Start start, std::string_view key, size_t enough_bytes, std::string* batch);

 private:
  struct Bound {
    std::string key;
    rocksdb::Slice slice;
  };

  void Move(Start start, const rocksdb::Slice& key);

  const std::shared_ptr<TableReader> reader_;
  const Manner manner_;
  // It tells RocksDB that it need not read the block after a group. Each seek moves it.
  const std::unique_ptr<Bound> group_bound_ = std::make_unique<Bound>();
  std::unique_ptr<rocksdb::Iterator> iterator_;
};

}  // namespace shield
