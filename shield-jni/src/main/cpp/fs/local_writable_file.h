#pragma once

#include <rocksdb/file_system.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "bytes.h"
#include "fs/descriptor.h"

namespace shield {

// A local file that is written with pwrite, and has no buffer. RocksDB's own cannot be made from a
// descriptor, and opens its path by following links. Only Sync may be called concurrently with
// another method.
class LocalWritableFile : public rocksdb::FSWritableFile {
 public:
  // `file` holds `size` bytes, and was opened with O_DIRECT if `options` ask for direct writes.
  LocalWritableFile(std::string path, Descriptor file, uint64_t size,
                    const rocksdb::FileOptions& options);
  ~LocalWritableFile() override { Release().PermitUncheckedError(); }

  using FSWritableFile::Append;
  using FSWritableFile::PositionedAppend;
  rocksdb::IOStatus Append(const rocksdb::Slice& data, const rocksdb::IOOptions& options,
                           rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus PositionedAppend(const rocksdb::Slice& data, uint64_t offset,
                                     const rocksdb::IOOptions& options,
                                     rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Truncate(uint64_t size, const rocksdb::IOOptions& options,
                             rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Sync(const rocksdb::IOOptions& options, rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Fsync(const rocksdb::IOOptions& options, rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus RangeSync(uint64_t offset, uint64_t size, const rocksdb::IOOptions& options,
                              rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Allocate(uint64_t offset, uint64_t size, const rocksdb::IOOptions& options,
                             rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus InvalidateCache(size_t offset, size_t length) override;
  void SetWriteLifeTimeHint(rocksdb::Env::WriteLifeTimeHint hint) override;

  rocksdb::IOStatus Close(const rocksdb::IOOptions& /*options*/,
                          rocksdb::IODebugContext* /*dbg*/) override {
    return Release();
  }
  rocksdb::IOStatus Flush(const rocksdb::IOOptions& /*options*/,
                          rocksdb::IODebugContext* /*dbg*/) override {
    return {};
  }
  bool IsSyncThreadSafe() const override { return true; }
  uint64_t GetFileSize(const rocksdb::IOOptions& /*options*/,
                       rocksdb::IODebugContext* /*dbg*/) override {
    return size_;
  }
  bool use_direct_io() const override { return direct_alignment_ > 0; }
  size_t GetRequiredBufferAlignment() const override {
    return use_direct_io() ? direct_alignment_ : FSWritableFile::GetRequiredBufferAlignment();
  }

 protected:
  rocksdb::IOStatus WriteAt(uint64_t position, Bytes bytes) const;
  rocksdb::IOStatus Check(bool succeeded, std::string_view operation) const;
  const std::string& path() const { return path_; }

  Descriptor file_;
  uint64_t size_;

 private:
  rocksdb::IOStatus Release();
  void FreeUnusedSpace() const;

  const std::string path_;
  const bool preallocate_;
  const size_t direct_alignment_;
  uint64_t allocated_end_ = 0;
};

}  // namespace shield
