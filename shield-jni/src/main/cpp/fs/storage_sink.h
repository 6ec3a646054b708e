#pragma once

#include <rocksdb/file_system.h>

#include <atomic>
#include <memory>
#include <vector>

#include "format/io.h"

namespace shield {

// A file being written on the underlying file system.
//
// For direct I/O it gathers aligned runs, and writes the last partial page again when it has grown.
// Only ciphertext that is already sealed gets rewritten. Such a sink is not for logs: its appends
// are not visible at once, and its Sync is not thread-safe.
class StorageSink final : public Sink {
 public:
  // `size` is what the file holds already.
  StorageSink(std::unique_ptr<rocksdb::FSWritableFile> file, uint64_t size);

  // For an empty file. If the disk is full, the next change writes `header` first.
  Status StartWith(Bytes header);

  Status Append(Bytes bytes) override;
  Status Sync() override;
  Status Truncate(uint64_t size) override;
  Status Close();

  // Later syncs include all of the file's metadata.
  void UseFsync() { use_fsync_.store(true); }

  uint64_t size() const { return size_.load(std::memory_order_relaxed); }
  rocksdb::FSWritableFile& file() const { return *file_; }

 private:
  Status WriteOwedHeader();
  Status WriteGathered();
  Status WriteOutTail();

  const std::unique_ptr<rocksdb::FSWritableFile> file_;
  const rocksdb::IOOptions options_;
  // A buffered log's timer may append while the writer asks for the size.
  std::atomic<uint64_t> size_;
  std::atomic<bool> use_fsync_ = false;
  std::vector<uint8_t> owed_header_;

  // Empty unless the file uses direct I/O. It holds the last gathered_ bytes of the file.
  std::vector<uint8_t> memory_;
  MutableBytes run_;
  size_t gathered_ = 0;
  bool tail_written_ = true;
};

}  // namespace shield
