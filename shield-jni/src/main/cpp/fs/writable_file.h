#pragma once

#include <rocksdb/file_system.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "fs/io_status.h"
#include "fs/storage_sink.h"
#include "fs/traffic.h"

namespace shield {

// What the writable files of both layouts share: hints go to the stored file, in physical terms.
//
// It never claims direct I/O, so RocksDB only appends; PositionedAppend keeps its default, "not
// supported". A checksum that is handed over with data covers plaintext, and is dropped.
class WritableFile : public rocksdb::FSWritableFile {
 public:
  using FSWritableFile::Append;
  rocksdb::IOStatus Append(const rocksdb::Slice& data, const rocksdb::IOOptions& /*options*/,
                           rocksdb::IODebugContext* /*dbg*/) final {
    traffic_->bytes_encrypted.Add(data.size());
    return ToIoStatus(path_, AppendContent(AsBytes(data.ToStringView())));
  }

  rocksdb::IOStatus Close(const rocksdb::IOOptions& options, rocksdb::IODebugContext* dbg) final {
    if (std::exchange(closed_, true)) {
      return {};
    }
    const Status finished = Finish();
    const Status closed = sink_->Close();
    if (finished.ok() && closed.ok() && on_close_) {
      on_close_(GetFileSize(options, dbg));
    }
    return ToIoStatus(path_, finished.ok() ? closed : finished);
  }

  // Has a Close that succeeds report the length.
  void OnClose(std::function<void(uint64_t length)> report) { on_close_ = std::move(report); }

  // Appends reach the storage at once, but for the WAL buffer and chunked files, which nobody reads
  // yet.
  rocksdb::IOStatus Flush(const rocksdb::IOOptions& /*options*/,
                          rocksdb::IODebugContext* /*dbg*/) override {
    return {};
  }

  rocksdb::IOStatus Fsync(const rocksdb::IOOptions& options,
                          rocksdb::IODebugContext* dbg) override {
    sink_->UseFsync();
    return Sync(options, dbg);
  }

  rocksdb::IOStatus RangeSync(uint64_t offset, uint64_t size, const rocksdb::IOOptions& options,
                              rocksdb::IODebugContext* dbg) override {
    // Stays as far behind the end as RocksDB does.
    const uint64_t length = GetFileSize(options, dbg);
    const uint64_t behind = length - std::min(length, offset + size);
    const uint64_t end = RoundDown(sink_->size() - std::min(sink_->size(), behind), kPageBytes);
    const uint64_t start = std::exchange(range_synced_, end);
    return start < end ? sink_->file().RangeSync(start, end - start, options, dbg)
                       : rocksdb::IOStatus();
  }

  void PrepareWrite(size_t /*offset*/, size_t size, const rocksdb::IOOptions& options,
                    rocksdb::IODebugContext* dbg) override {
    sink_->file().PrepareWrite(sink_->size(), size, options, dbg);
  }
  void SetPreallocationBlockSize(size_t size) override {
    sink_->file().SetPreallocationBlockSize(size);
  }
  void GetPreallocationStatus(size_t* block_size, size_t* last_block) override {
    sink_->file().GetPreallocationStatus(block_size, last_block);
  }
  rocksdb::IOStatus InvalidateCache(size_t /*offset*/, size_t /*length*/) override {
    return sink_->file().InvalidateCache(0, 0);
  }
  void SetWriteLifeTimeHint(rocksdb::Env::WriteLifeTimeHint hint) override {
    FSWritableFile::SetWriteLifeTimeHint(hint);
    sink_->file().SetWriteLifeTimeHint(hint);
  }
  void SetIOPriority(rocksdb::Env::IOPriority priority) override {
    FSWritableFile::SetIOPriority(priority);
    sink_->file().SetIOPriority(priority);
  }

 protected:
  WritableFile(std::string path, std::unique_ptr<StorageSink> sink,
               std::shared_ptr<Traffic> traffic)
      : path_(std::move(path)), sink_(std::move(sink)), traffic_(std::move(traffic)) {}

  const std::string& path() const { return path_; }
  StorageSink& sink() const { return *sink_; }

 private:
  static constexpr uint64_t kPageBytes = 4096;

  virtual Status AppendContent(Bytes data) = 0;
  // Writes what ends the file. Called once, by Close, which subclasses call when they are
  // destroyed.
  virtual Status Finish() = 0;

  const std::string path_;
  const std::unique_ptr<StorageSink> sink_;
  const std::shared_ptr<Traffic> traffic_;
  std::function<void(uint64_t)> on_close_;
  uint64_t range_synced_ = 0;
  bool closed_ = false;
};

}  // namespace shield
