#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>

namespace shield {

// Runs tasks on up to a fixed number of threads, which start when needed and end when idle. They
// keep the pool alive, so it must be owned by a shared_ptr. Thread-safe.
class TaskPool : public std::enable_shared_from_this<TaskPool> {
 public:
  using Clock = std::chrono::steady_clock;

  explicit TaskPool(size_t max_threads) : max_threads_(max_threads) {}

  size_t max_threads() const { return max_threads_; }

  // False if no thread could be started; the task is then dropped.
  bool Schedule(Clock::time_point when, std::function<void()> task);

  // Calls `part` with each number below `count`, and waits for all. The caller takes part, so a
  // busy pool never holds it up.
  void RunInParallel(size_t count, const std::function<void(size_t)>& part);

 private:
  void Work();

  const size_t max_threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::multimap<Clock::time_point, std::function<void()>> tasks_;
  size_t threads_ = 0;
  size_t waiting_threads_ = 0;
};

}  // namespace shield
