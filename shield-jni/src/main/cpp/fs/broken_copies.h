#pragma once

#include <rocksdb/file_system.h>

#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "fs/io_status.h"

namespace shield {

// Copies of tables and blob files that were synced but could not be finished. Thread-safe.
//
// A chunked file is whole only after Close, and RocksDB ignores a failed Close when it copies a
// file to ingest, import or checkpoint it. So the folder and manifest syncs that follow must fail
// in its place, until the broken copy has been deleted.
class BrokenCopies {
 public:
  explicit BrokenCopies(std::shared_ptr<rocksdb::FileSystem> storage)
      : storage_(std::move(storage)) {}

  void Add(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    paths_.insert(path);
  }

  // The path is being written anew.
  void Forget(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    paths_.erase(path);
  }

  rocksdb::IOStatus Check() {
    const std::scoped_lock lock(mutex_);
    std::erase_if(paths_, [this](const std::string& path) {
      return storage_->FileExists(path, {}, nullptr).IsNotFound();
    });
    if (paths_.empty()) {
      return {};
    }
    auto status = ToIoStatus(*paths_.begin(),
                             Status::Io("the end of this copy could not be written; check the "
                                        "disk and its free space, then repeat the operation"));
    status.SetRetryable(true);
    return status;
  }

 private:
  const std::shared_ptr<rocksdb::FileSystem> storage_;
  std::mutex mutex_;
  std::set<std::string> paths_;
};

}  // namespace shield
