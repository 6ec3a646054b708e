#pragma once

#include <rocksdb/file_system.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "fs/local_writable_file.h"
#include "fs/mapping.h"
#include "fs/zero_tail.h"

namespace shield {

// A local file that takes appends through a shared mapping while they come fast and unsynced, and
// through pwrite otherwise. Either way the bytes are in the page cache when Append returns, so they
// outlive the process; the mapping only saves the system call.
//
// While it is synced often, it is filled with zeros ahead of the appends. A sync then only
// overwrites pages, and need not record a new size or new blocks, which takes a second write to the
// device.
//
// Until Close the file may end in zeros, so it suits a format that can tell its own end.
class MappedLogFile final : public LocalWritableFile {
 public:
  static constexpr size_t kWindowBytes = 256U << 10U;
  // A sync writes the unused rest of the window to the device. Waiting this long after each sync
  // keeps that below a quarter of the traffic.
  static constexpr size_t kUnsyncedBytesBeforeMapping = 4 * kWindowBytes;

  // Zeroing a window costs as much as a few syncs, so a writer must first show that many will
  // follow.
  static constexpr uint64_t kSyncsBeforeZeroing = 16;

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
  void ZeroAhead();
  void SetSyncRange(std::shared_ptr<const Mapping> range);

  // The window that the last append started in, and its mapping if it has one.
  uint64_t window_end_ = 0;
  std::unique_ptr<Mapping> mapping_;
  const std::shared_ptr<ZeroTail> tail_;

  // A burst is a run of small appends with no sync or pause.
  uint64_t burst_start_ = 0;
  uint64_t appends_in_window_ = 0;
  Clock::time_point window_entered_;
  std::atomic<bool> synced_ = false;

  uint64_t syncs_in_window_ = 0;
  // The file up to the end of the zeroed window, while every append lies within that. It is never
  // touched. Only the writer changes it, under the mutex, which Sync takes to read it.
  std::shared_ptr<const Mapping> sync_range_;
  std::mutex sync_range_mutex_;
};

}  // namespace shield
