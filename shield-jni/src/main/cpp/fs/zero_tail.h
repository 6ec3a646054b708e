#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>

#include "task_pool.h"

namespace shield {

// The zeros at the end of a file that is being written. A write into them leaves the file's size as
// it is, and rsync and its like would then take the file for unchanged. So this adds a few zeros
// after such writes. The sizes that it makes are odd, and so never those of a trimmed log.
//
// One thread writes, and any may call Announce. It must be owned by a shared_ptr.
class ZeroTail : public std::enable_shared_from_this<ZeroTail> {
 public:
  // `fd` must stay open until Forget.
  ZeroTail(int fd, std::shared_ptr<TaskPool> timer) : fd_(fd), timer_(std::move(timer)) {}

  // Allocates the file from `start` to just past `end`, which is even.
  bool Extend(uint64_t start, uint64_t end);

  // Tells of a write that ended at `end`. It is announced within moments.
  void NoteWrite(uint64_t end) {
    if (end <= end_.load(std::memory_order_relaxed) && !has_news_.load(std::memory_order_relaxed)) {
      AnnounceSoon();
    }
  }

  // The size shows all earlier writes when this returns.
  void Announce();

  // Comes before the file is trimmed or closed.
  void Forget();

 private:
  void AnnounceSoon();

  const int fd_;
  const std::shared_ptr<TaskPool> timer_;
  // Held while the size changes.
  std::mutex mutex_;
  std::atomic<uint64_t> end_ = 0;
  std::atomic<bool> has_news_ = false;
  std::atomic<bool> is_scheduled_ = false;
};

}  // namespace shield
