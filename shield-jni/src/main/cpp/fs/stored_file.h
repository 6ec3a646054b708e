#pragma once

#include <rocksdb/file_system.h>

#include <atomic>
#include <memory>
#include <string>

#include "format/io.h"
#include "fs/rocksdb_versions.h"

namespace shield {

// The physical bytes of a file on the underlying file system. It hides the alignment that direct
// I/O needs, and always copies, so that a tag is checked on bytes that cannot change.
class StoredFile final : public Source {
 public:
  static Status Open(rocksdb::FileSystem& storage, const std::string& path,
                     const rocksdb::FileOptions& options, std::shared_ptr<StoredFile>* result);

  Status ReadAt(uint64_t position, MutableBytes buffer, size_t* read) const override;
  Status Size(uint64_t* size) const override;
  bool ReadAhead(uint64_t position, size_t size) const override {
    return !file_->use_direct_io() && file_->Prefetch(position, size, options_, nullptr).ok();
  }

  rocksdb::FSRandomAccessFile& file() const { return *file_; }

 private:
  StoredFile(std::unique_ptr<rocksdb::FSRandomAccessFile> file, rocksdb::IOOptions options)
      : file_(std::move(file)), options_(std::move(options)) {}

  Status ReadInto(uint64_t position, MutableBytes buffer, size_t* read) const;

  const std::unique_ptr<rocksdb::FSRandomAccessFile> file_;
  const rocksdb::IOOptions options_;
#if !SHIELD_ROCKSDB_11
  mutable std::atomic<uint64_t> last_size_ = 0;
#endif
};

}  // namespace shield
