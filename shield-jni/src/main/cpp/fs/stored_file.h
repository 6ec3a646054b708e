#pragma once

#include <rocksdb/file_system.h>

#include <memory>
#include <string>

#include "format/io.h"

namespace shield {

// Flush, compaction and SstFileWriter say so, and they check Close. Copies say nothing.
inline bool IsReadOnlyWhenClosed(const rocksdb::FileOptions& options) {
  return HasFileOpenContract(options.open_contract,
                             rocksdb::FileOpenContract::kNoReadersWhileOpenForWrite);
}

// The physical bytes of a file on the underlying file system. It hides the alignment that direct
// I/O needs, and copies out of mappings, so that a tag is checked on bytes that cannot change.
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
};

}  // namespace shield
