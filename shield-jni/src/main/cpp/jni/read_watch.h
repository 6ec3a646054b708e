#pragma once

#include <rocksdb/io_status.h>

#include <utility>

namespace shield {

// While it lives, it keeps the first failure that NoteReadFailure sees on this thread.
class ReadWatch {
 public:
  enum class Missing : bool { kFails, kIsIgnored };

  explicit ReadWatch(Missing missing = Missing::kFails)
      : outer_(std::exchange(current, this)), missing_(missing) {}
  ReadWatch(const ReadWatch&) = delete;
  ReadWatch& operator=(const ReadWatch&) = delete;
  ~ReadWatch() { current = outer_; }

  const rocksdb::Status& failure() const { return failure_; }

  // The ReadFailureListener.
  static void Note(const rocksdb::IOStatus& failure) {
    ReadWatch* const watch = current;
    if (watch != nullptr && watch->failure_.ok() &&
        (watch->missing_ == Missing::kFails || !failure.IsPathNotFound())) {
      watch->failure_ = failure;
    }
  }

 private:
  static inline thread_local ReadWatch* current = nullptr;

  // A read can call into Java, and that code can use RocksJava in its turn.
  ReadWatch* const outer_;
  const Missing missing_;
  rocksdb::Status failure_;
};

}  // namespace shield
