#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "anchor/overflow_writer.h"

namespace shield {

// Holds the record as its writer wants it, and brings the anchor up to that. Thread-safe, and must
// be owned by a shared_ptr.
//
// A change states only what is already true of the storage, so it may reach the anchor at any time
// after it is made, or after the call that was to commit it has failed.
class RecordKeeper : public std::enable_shared_from_this<RecordKeeper> {
 public:
  // Starts the epoch after that of `record`. The anchor holds `stored`, and is not written yet.
  static rocksdb::IOStatus Start(Site site, std::string stored, Record record,
                                 std::shared_ptr<RecordKeeper>* result);

  RecordKeeper(Site site, std::string stored, Record record);

  std::shared_ptr<const Record> record() const;

  template <typename Edit>
  void Change(Edit edit) {
    const std::scoped_lock lock(mutex_);
    auto next = std::make_shared<Record>(*wanted_);
    edit(*next);
    ++next->generation;
    wanted_ = std::move(next);
    waiting_since_ = waiting_since_.value_or(Clock::now());
  }

  // Anchors all changes so far. Callers that wait together share one update. A failure is retryable
  // unless another writer has taken over.
  rocksdb::IOStatus Commit();
  // The same within the window. It waits only if an earlier change has outlasted that.
  rocksdb::IOStatus CommitInTime();
  // Asks the anchor whether another writer has taken over.
  rocksdb::IOStatus Confirm();
  // The same from what is known. Once it has failed, all else does.
  rocksdb::IOStatus CheckNotFenced() const;

  // The name of the present overflow file, or an empty one.
  std::string OverflowName();

  // Nothing is committed in the background after this.
  void Stop();

 private:
  using Clock = TaskPool::Clock;

  rocksdb::IOStatus Store(Record record);
  rocksdb::IOStatus Reread();
  bool StartTimer(Clock::time_point when);
  void OnTimer();

  const Site site_;

  mutable std::mutex mutex_;
  std::shared_ptr<const Record> wanted_;
  uint64_t committed_generation_;
  // When the oldest change that is not anchored was made.
  std::optional<Clock::time_point> waiting_since_;
  bool timer_started_ = false;
  bool stopped_ = false;
  // Set once, before the flag.
  rocksdb::IOStatus fence_;
  std::atomic<bool> fenced_ = false;

  // Taken before mutex_, and held while the anchor is called.
  std::mutex commit_mutex_;
  // What the anchor was last seen to hold.
  std::string stored_;
  OverflowWriter overflow_{site_};
};

}  // namespace shield
