#include "fs/buffered_log.h"

#include "crypto/primitives.h"

namespace shield {
namespace {

Status Closed() { return {Status::Code::kClosed, "the file was used after it was closed"}; }

}  // namespace

BufferedLog::BufferedLog(const FileKeys& keys, Sink* sink, const LogPosition& end, bool torn_tail,
                         WalBuffering buffering)
    : buffering_(std::move(buffering)),
      writer_(keys, sink, RandomBytes, end, torn_tail),
      length_(end.logical) {}

Status BufferedLog::Append(Bytes data) {
  const std::scoped_lock lock(mutex_);
  if (closed_) {
    return Closed();
  }
  SHIELD_RETURN_IF_ERROR(buffering_.bytes == 0 ? writer_.Append(data) : GatherLocked(data));
  length_.store(length() + data.size(), std::memory_order_relaxed);
  return {};
}

Status BufferedLog::GatherLocked(Bytes data) {
  if (gathered_.size() + data.size() > buffering_.bytes) {
    SHIELD_RETURN_IF_ERROR(DrainLocked());
  }
  if (data.size() > buffering_.bytes || !StartTimer()) {
    SHIELD_RETURN_IF_ERROR(DrainLocked());
    return writer_.Append(data);
  }
  gathered_.insert(gathered_.end(), data.begin(), data.end());
  return {};
}

Status BufferedLog::Drain() {
  const std::scoped_lock lock(mutex_);
  return closed_ ? Status() : DrainLocked();
}

Status BufferedLog::DrainLocked() {
  if (closed_) {
    return Closed();
  }
  SHIELD_RETURN_IF_ERROR(writer_.Append(gathered_));
  gathered_.clear();
  return {};
}

Status BufferedLog::Sync() {
  if (buffering_.bytes > 0) {
    SHIELD_RETURN_IF_ERROR(Drain());
  }
  SHIELD_RETURN_IF_ERROR(writer_.Sync());
  const std::scoped_lock lock(mutex_);
  if (!closed_) {
    // The data is durable whether or not this works, and the next write repairs a failure.
    static_cast<void>(writer_.MarkSync());
  }
  return {};
}

Status BufferedLog::Truncate(const LogPosition& end) {
  return WithWriter([&](LogWriter& writer) {
    length_.store(end.logical, std::memory_order_relaxed);
    return writer.Truncate(end);
  });
}

void BufferedLog::Close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  gathered_ = {};
}

bool BufferedLog::StartTimer() {
  if (!timer_started_) {
    timer_started_ = buffering_.timer->Schedule(TaskPool::Clock::now() + buffering_.time,
                                                [weak = weak_from_this()] {
                                                  if (const auto log = weak.lock()) {
                                                    log->OnTimer();
                                                  }
                                                });
  }
  return timer_started_;
}

// A failure reaches the writer when the buffer is full, or at its next sync.
void BufferedLog::OnTimer() {
  const std::scoped_lock lock(mutex_);
  timer_started_ = false;
  if (!closed_ && !DrainLocked().ok()) {
    StartTimer();
  }
}

}  // namespace shield
