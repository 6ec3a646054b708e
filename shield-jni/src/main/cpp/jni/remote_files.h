#pragma once

#include <rocksdb/file_system.h>

#include <cstdint>

#include "fs/rocksdb_versions.h"
#include "jni/java_object.h"

// The files of org.shieldkv.rocksdb.internal.storage.RemoteStorage.
namespace shield {

// Closes an AutoCloseable, and lets go of it.
rocksdb::IOStatus CloseAndRelease(JavaObject& closeable);

class RemoteReader final : public rocksdb::FSRandomAccessFile {
 public:
  ~RemoteReader() override { CloseAndRelease(reader_).PermitUncheckedError(); }

  rocksdb::IOStatus Read(uint64_t offset, size_t n, const rocksdb::IOOptions& options,
                         rocksdb::Slice* result, char* scratch,
                         rocksdb::IODebugContext* dbg) const override;
  rocksdb::IOStatus GetFileSize(uint64_t* size) SHIELD_OVERRIDE_SINCE_11;

  JavaObject* object() { return &reader_; }

 private:
  JavaObject reader_;
};

// A file that was reopened. RocksDB does that only to cut a log to the length that it has.
class ClosedFile final : public rocksdb::FSWritableFile {
 public:
  explicit ClosedFile(uint64_t size) : size_(size) {}

  using FSWritableFile::Append;
  rocksdb::IOStatus Append(const rocksdb::Slice& data, const rocksdb::IOOptions& options,
                           rocksdb::IODebugContext* dbg) override;
  // Only to its length.
  rocksdb::IOStatus Truncate(uint64_t size, const rocksdb::IOOptions& options,
                             rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Flush(const rocksdb::IOOptions& /*options*/,
                          rocksdb::IODebugContext* /*dbg*/) override {
    return {};
  }
  rocksdb::IOStatus Sync(const rocksdb::IOOptions& /*options*/,
                         rocksdb::IODebugContext* /*dbg*/) override {
    return {};
  }
  rocksdb::IOStatus Close(const rocksdb::IOOptions& /*options*/,
                          rocksdb::IODebugContext* /*dbg*/) override {
    return {};
  }
  uint64_t GetFileSize(const rocksdb::IOOptions& /*options*/,
                       rocksdb::IODebugContext* /*dbg*/) override {
    return size_;
  }

 private:
  const uint64_t size_;
};

class RemoteWriter final : public rocksdb::FSWritableFile {
 public:
  // Unless `is_read_while_open`, Flush spares itself the trip to the storage.
  RemoteWriter(const rocksdb::FileOptions& options, bool is_read_while_open)
      : FSWritableFile(options), is_read_while_open_(is_read_while_open) {}
  ~RemoteWriter() override { CloseAndRelease(writer_).PermitUncheckedError(); }

  using FSWritableFile::Append;
  rocksdb::IOStatus Append(const rocksdb::Slice& data, const rocksdb::IOOptions& options,
                           rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Flush(const rocksdb::IOOptions& options, rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Sync(const rocksdb::IOOptions& options, rocksdb::IODebugContext* dbg) override;
  // It fails, and so does a log's repair after a failed write. RocksDB then starts another log.
  rocksdb::IOStatus Truncate(uint64_t size, const rocksdb::IOOptions& options,
                             rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Close(const rocksdb::IOOptions& /*options*/,
                          rocksdb::IODebugContext* /*dbg*/) override {
    return CloseAndRelease(writer_);
  }

  // The default syncs under strict_bytes_per_sync, which is about the local page cache.
  rocksdb::IOStatus RangeSync(uint64_t /*offset*/, uint64_t /*size*/,
                              const rocksdb::IOOptions& /*options*/,
                              rocksdb::IODebugContext* /*dbg*/) override {
    return {};
  }
  bool IsSyncThreadSafe() const override { return true; }
  uint64_t GetFileSize(const rocksdb::IOOptions& /*options*/,
                       rocksdb::IODebugContext* /*dbg*/) override {
    return size_;
  }

  JavaObject* object() { return &writer_; }

 private:
  rocksdb::IOStatus Remember(rocksdb::IOStatus status);

  JavaObject writer_;
  // The first failed write may have been a mark, of which RocksDB has not heard.
  rocksdb::IOStatus failure_;
  uint64_t size_ = 0;
  const bool is_read_while_open_;
};

}  // namespace shield
