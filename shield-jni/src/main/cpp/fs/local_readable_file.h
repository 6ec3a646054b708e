#pragma once

#include <rocksdb/file_system.h>

#include <memory>
#include <string>

#include "fs/descriptor.h"
#include "fs/mapping.h"
#include "fs/rocksdb_versions.h"

namespace shield {

// A regular local file, read through the page cache, a mapping or direct I/O. Thread-safe.
class LocalReadableFile final : public rocksdb::FSRandomAccessFile {
 public:
  static rocksdb::IOStatus Open(const std::string& path, const rocksdb::FileOptions& options,
                                std::unique_ptr<rocksdb::FSRandomAccessFile>* result);

  rocksdb::IOStatus Read(uint64_t offset, size_t n, const rocksdb::IOOptions& options,
                         rocksdb::Slice* result, char* scratch,
                         rocksdb::IODebugContext* dbg) const override;
  rocksdb::IOStatus Prefetch(uint64_t offset, size_t n, const rocksdb::IOOptions& options,
                             rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus GetFileSize(uint64_t* result) SHIELD_OVERRIDE_SINCE_11;
  void Hint(AccessPattern pattern) override;
  rocksdb::IOStatus InvalidateCache(size_t offset, size_t length) override;

  bool use_direct_io() const override { return direct_alignment_ > 0; }
  size_t GetRequiredBufferAlignment() const override {
    return use_direct_io() ? direct_alignment_ : FSRandomAccessFile::GetRequiredBufferAlignment();
  }

 private:
  LocalReadableFile(std::string path, Descriptor file)
      : path_(std::move(path)), file_(std::move(file)) {}

  const std::string path_;
  const Descriptor file_;
  size_t direct_alignment_ = 0;
  std::unique_ptr<Mapping> mapping_;
};

}  // namespace shield
