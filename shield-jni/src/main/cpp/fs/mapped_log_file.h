#pragma once

#include <rocksdb/file_system.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>

#include "bytes.h"

namespace shield {

// A local file that takes appends through a shared mapping while they come fast and unsynced, and
// through pwrite otherwise. Either way the bytes are in the page cache when Append returns, so they
// outlive the process; the mapping only saves the system call.
//
// Until Close the file may end in zeros, so it suits a format that can tell its own end. Only Sync
// may be called concurrently with another method.
class MappedLogFile final : public rocksdb::FSWritableFile {
 public:
  static constexpr size_t kWindowBytes = 256U << 10U;
  // A sync writes the unused rest of the window to the device. Waiting this long after each sync
  // keeps that below a quarter of the traffic.
  static constexpr size_t kUnsyncedBytesBeforeMapping = 4 * kWindowBytes;

  // Takes over `fd`, which is an empty file opened for reading and writing.
  MappedLogFile(std::string path, int fd, const rocksdb::FileOptions& options);
  ~MappedLogFile() override { Close({}, nullptr).PermitUncheckedError(); }

  using FSWritableFile::Append;
  rocksdb::IOStatus Append(const rocksdb::Slice& data, const rocksdb::IOOptions& options,
                           rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Truncate(uint64_t size, const rocksdb::IOOptions& options,
                             rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Sync(const rocksdb::IOOptions& options, rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Fsync(const rocksdb::IOOptions& options, rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus RangeSync(uint64_t offset, uint64_t size, const rocksdb::IOOptions& options,
                              rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Allocate(uint64_t offset, uint64_t size, const rocksdb::IOOptions& options,
                             rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Close(const rocksdb::IOOptions& options, rocksdb::IODebugContext* dbg) override;

  rocksdb::IOStatus Flush(const rocksdb::IOOptions& /*options*/,
                          rocksdb::IODebugContext* /*dbg*/) override {
    return {};
  }
  bool IsSyncThreadSafe() const override { return true; }
  uint64_t GetFileSize(const rocksdb::IOOptions& /*options*/,
                       rocksdb::IODebugContext* /*dbg*/) override {
    return size_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  void EnterWindow();
  bool Map(uint64_t start);
  void Unmap();
  void RestartBurst();
  rocksdb::IOStatus WriteAt(uint64_t position, Bytes bytes) const;
  rocksdb::IOStatus Check(bool succeeded, std::string_view operation) const;

  const std::string path_;
  const bool preallocate_;
  int fd_;
  uint64_t size_ = 0;

  // The window that the last append started in, and its mapping if it has one.
  uint64_t window_end_ = 0;
  uint8_t* mapping_ = nullptr;

  // A burst is a run of small appends with no sync or pause.
  uint64_t burst_start_ = 0;
  uint64_t appends_in_window_ = 0;
  Clock::time_point window_entered_;
  std::atomic<bool> synced_ = false;
};

}  // namespace shield
