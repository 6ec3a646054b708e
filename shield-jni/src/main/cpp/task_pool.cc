#include "task_pool.h"

#include <algorithm>
#include <atomic>
#include <latch>
#include <system_error>
#include <thread>

namespace shield {
namespace {

constexpr auto kMaxIdleTime = std::chrono::seconds(10);

}  // namespace

bool TaskPool::Schedule(Clock::time_point when, std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  if (waiting_threads_ <= tasks_.size() && threads_ < max_threads_) {
    try {
      std::thread([pool = shared_from_this()] { pool->Work(); }).detach();
      ++threads_;
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads will do.
    }
  }
  if (threads_ == 0) {
    return false;
  }
  tasks_.emplace(when, std::move(task));
  changed_.notify_one();
  return true;
}

void TaskPool::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    if (!tasks_.empty() && tasks_.begin()->first <= Clock::now()) {
      auto task = tasks_.extract(tasks_.begin());
      lock.unlock();
      task.mapped()();
      task = {};
      lock.lock();
      continue;
    }
    const bool idle = tasks_.empty();
    const Clock::time_point until = idle ? Clock::now() + kMaxIdleTime : tasks_.begin()->first;
    ++waiting_threads_;
    const std::cv_status woken = changed_.wait_until(lock, until);
    --waiting_threads_;
    if (idle && woken == std::cv_status::timeout && tasks_.empty()) {
      --threads_;
      return;
    }
  }
}

void TaskPool::RunInParallel(size_t count, const std::function<void(size_t)>& part) {
  struct Job {
    explicit Job(size_t parts) : unfinished(static_cast<ptrdiff_t>(parts)) {}
    std::atomic<size_t> next = 0;
    std::latch unfinished;
  };
  const auto job = std::make_shared<Job>(count);
  // A helper that starts after the caller has returned finds no number left, and never uses `part`.
  const auto take_parts = [job, count, &part] {
    for (size_t number = job->next++; number < count; number = job->next++) {
      part(number);
      job->unfinished.count_down();
    }
  };
  for (size_t helper = 1; helper < std::min(count, max_threads_ + 1); ++helper) {
    Schedule(Clock::now(), take_parts);
  }
  take_parts();
  job->unfinished.wait();
}

}  // namespace shield
