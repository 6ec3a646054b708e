#include "fs/zero_tail.h"

#include <fcntl.h>

#include <algorithm>

namespace shield {

bool ZeroTail::Extend(uint64_t start, uint64_t end) {
  const std::scoped_lock lock(mutex_);
  // A call that fails may have allocated a part.
  end_ = std::max(end_.load(), end + 1);
  return fallocate(fd_, 0, static_cast<off_t>(start), static_cast<off_t>(end + 1 - start)) == 0;
}

// Unlike ftruncate, fallocate never cuts what the writer has appended meanwhile.
void ZeroTail::Announce() {
  const std::scoped_lock lock(mutex_);
  if (has_news_.exchange(false) && fallocate(fd_, 0, static_cast<off_t>(end_), 2) == 0) {
    end_ += 2;
  }
}

void ZeroTail::Forget() {
  const std::scoped_lock lock(mutex_);
  end_ = 0;
  has_news_ = false;
}

void ZeroTail::AnnounceSoon() {
  constexpr std::chrono::milliseconds kDelay{20};
  has_news_ = true;
  timer_->Schedule(TaskPool::Clock::now() + kDelay, [weak = weak_from_this()] {
    if (const std::shared_ptr<ZeroTail> tail = weak.lock()) {
      tail->Announce();
    }
  });
}

}  // namespace shield
