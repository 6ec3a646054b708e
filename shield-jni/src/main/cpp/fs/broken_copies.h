#pragma once

#include <rocksdb/file_system.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "fs/file_names.h"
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

  // One file system may serve many databases, so only `folder` counts.
  rocksdb::IOStatus Check(std::string_view folder) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(paths_, [this](const std::string& path) {
      return storage_->FileExists(path, {}, nullptr).IsNotFound();
    });
    const auto broken = std::ranges::find_if(paths_, [folder](const std::string& path) {
      return Trimmed(FolderOrDot(path)) == Trimmed(folder);
    });
    if (broken == paths_.end()) {
      return {};
    }
    auto status =
        ToIoStatus(*broken, Status::Io("the end of this copy could not be written; check the "
                                       "disk and its free space, then repeat the operation"));
    status.SetRetryable(true);
    return status;
  }

 private:
  static std::string_view Trimmed(std::string_view folder) {
    return folder.substr(0, folder.find_last_not_of('/') + 1);
  }
  const std::shared_ptr<rocksdb::FileSystem> storage_;
  std::mutex mutex_;
  std::set<std::string> paths_;
};

}  // namespace shield
