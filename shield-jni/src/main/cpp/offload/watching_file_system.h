#pragma once

#include <rocksdb/file_system.h>

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "fs/layer.h"
#include "placement/placing_file_system.h"

namespace shield {

// Is told of the manifest and the options of each database that is open for writing. Thread-safe.
class Watcher {
 public:
  virtual ~Watcher() = default;

  // Whether to watch it.
  virtual bool Opened(const std::string& database) = 0;
  virtual void Closed(const std::string& database) = 0;
  // The file `name` has durably grown by `bytes`, from `offset` on.
  virtual void Synced(const std::string& database, std::string_view name, uint64_t offset,
                      std::string_view bytes) = 0;
  // The options file that was synced last has got its final name.
  virtual void Renamed(const std::string& database, std::string_view to) = 0;
};

// Goes on top of the encryption, and gives a Watcher what a compaction job must say about the
// database. Read back from the storage, that could be an older state, in which a worker would drop
// a deletion that is still needed. Thread-safe.
class WatchingFileSystem final : public Layer {
 public:
  // `placing` is somewhere under `target`.
  WatchingFileSystem(const std::shared_ptr<FileSystem>& target,
                     std::shared_ptr<PlacingFileSystem> placing, std::shared_ptr<Watcher> watcher)
      : Layer(target), placing_(std::move(placing)), watcher_(std::move(watcher)) {}

  const char* Name() const override { return "ShieldWatchingFileSystem"; }

  rocksdb::Status ValidateOptions(
      const rocksdb::DBOptions& options,
      const rocksdb::ColumnFamilyOptions& family_options) const override;
  IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* result, Debug* dbg) override;
  IOStatus RenameFile(const std::string& from, const std::string& to, const IOOptions& options,
                      Debug* dbg) override;

  // Also removes the folders of the jobs of earlier writers.
  IOStatus LockFile(const std::string& path, const IOOptions& options, rocksdb::FileLock** lock,
                    Debug* dbg) override;
  IOStatus UnlockFile(rocksdb::FileLock* lock, const IOOptions& options, Debug* dbg) override;

 private:
  bool IsWatched(const std::string& database) const;

  const std::shared_ptr<PlacingFileSystem> placing_;
  const std::shared_ptr<Watcher> watcher_;

  mutable std::mutex mutex_;
  std::map<const rocksdb::FileLock*, std::string> watched_;
};

}  // namespace shield
