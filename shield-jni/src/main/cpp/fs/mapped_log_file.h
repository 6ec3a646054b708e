#pragma once

#include <rocksdb/file_system.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

#include "fs/local_writable_file.h"
#include "fs/mapping.h"
#include "fs/zero_tail.h"

namespace shield {

// A local file that takes appends through a shared mapping while they come fast and unsynced, and
// through pwrite otherwise. Either way the bytes are in the page cache when Append returns, so they
// outlive the process; the mapping only saves the system call.
//
// Until Close the file may end in zeros, so it suits a format that can tell its own end.
class MappedLogFile final : public LocalWritableFile {
 public:
  static constexpr size_t kWindowBytes = 256U << 10U;
  // A sync writes the unused rest of the window to the device. Waiting this long after each sync
  // keeps that below a quarter of the traffic.
  static constexpr size_t kUnsyncedBytesBeforeMapping = 4 * kWindowBytes;

  // `file` is empty, and opened for reading and writing.
  MappedLogFile(std::string path, Descriptor file, const rocksdb::FileOptions& options,
                std::shared_ptr<TaskPool> timer);
  ~MappedLogFile() override { Close({}, nullptr).PermitUncheckedError(); }

  using LocalWritableFile::Append;
  rocksdb::IOStatus Append(const rocksdb::Slice& data, const rocksdb::IOOptions& options,
                           rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Truncate(uint64_t size, const rocksdb::IOOptions& options,
                             rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Sync(const rocksdb::IOOptions& options, rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Fsync(const rocksdb::IOOptions& options, rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Close(const rocksdb::IOOptions& options, rocksdb::IODebugContext* dbg) override;

 private:
  using Clock = std::chrono::steady_clock;

  void EnterWindow();
  bool Map(uint64_t start);
  void RestartBurst();

  // The window that the last append started in, and its mapping if it has one.
  uint64_t window_end_ = 0;
  std::unique_ptr<Mapping> mapping_;
  const std::shared_ptr<ZeroTail> tail_;

  // A burst is a run of small appends with no sync or pause.
  uint64_t burst_start_ = 0;
  uint64_t appends_in_window_ = 0;
  Clock::time_point window_entered_;
  std::atomic<bool> synced_ = false;
};

}  // namespace shield
