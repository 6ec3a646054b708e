#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "format/log_writer.h"
#include "task_pool.h"

namespace shield {

struct WalBuffering {
  // Zero turns the buffer off.
  size_t bytes = 0;
  std::chrono::milliseconds time{10};
  std::shared_ptr<TaskPool> timer = std::make_shared<TaskPool>(1);
};

// A log writer that may gather appends in memory and seal them as one frame. That saves a cipher
// call and a system call per append, and a process that dies loses what was gathered.
//
// One thread writes. Sync and Drain may be called from any thread, Drain even after Close. It must
// be owned by a shared_ptr.
class BufferedLog : public std::enable_shared_from_this<BufferedLog> {
 public:
  // `sink` must stay alive until Close.
  BufferedLog(const FileKeys& keys, Sink* sink, const LogPosition& end, bool torn_tail,
              WalBuffering buffering);

  // A failed append adds nothing. What was gathered before it stays, and is tried again.
  Status Append(Bytes data);
  // Hands what was gathered to the sink.
  Status Drain();
  // Ends with a mark of the sync, so that damage to the last write cannot pass for a crash.
  Status Sync();

  // Drains, and then calls `use` with the writer while no other thread can.
  template <typename Use>
  Status WithWriter(Use use) {
    const std::scoped_lock lock(mutex_);
    SHIELD_RETURN_IF_ERROR(DrainLocked());
    return use(writer_);
  }

  // Drains, and tells how many bytes are stored.
  Status StoredSize(uint64_t* size) {
    return WithWriter([size](const LogWriter& writer) {
      *size = writer.stored_size();
      return Status();
    });
  }
  // Drops what could not be drained. Appends fail from then on.
  void Close();

  // With what is gathered.
  uint64_t length() const { return length_.load(std::memory_order_relaxed); }
  Status Truncate(const LogPosition& end);

 private:
  Status GatherLocked(Bytes data);
  Status DrainLocked();
  bool StartTimer();
  void OnTimer();

  const WalBuffering buffering_;
  // Not held during a sync, so that appends can go on.
  std::mutex mutex_;
  LogWriter writer_;
  std::vector<uint8_t> gathered_;
  std::atomic<uint64_t> length_;
  bool timer_started_ = false;
  bool closed_ = false;
};

}  // namespace shield
