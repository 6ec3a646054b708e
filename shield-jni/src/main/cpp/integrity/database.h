#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>

#include "integrity/catch_up.h"
#include "integrity/destruction.h"
#include "integrity/follower.h"
#include "integrity/writer.h"

namespace shield {

// One database folder, for as long as anything in this process uses it. Thread-safe.
//
// RocksDB takes the lock to open, destroy or repair a database, and does not say which. An open
// next asks whether CURRENT exists, a destroy deletes a file, and a repair does something else.
class Database {
 public:
  using IOStatus = rocksdb::IOStatus;

  Database(const Site& site, std::shared_ptr<const Copies> copies)
      : place_(site.place),
        copies_(std::move(copies)),
        follower_(std::make_shared<Follower>(site, copies_)) {}

  // The folder, spelt canonically.
  const std::string& place() const { return place_; }
  // The writer's, if there is one.
  std::shared_ptr<View> view() const;
  // Null unless it is open for writing.
  std::shared_ptr<Writer> writer() const;
  // The manifest that an instance should read, or 0. Open instances cannot be told apart, so while
  // there is one, the folder must hold the same database.
  IOStatus Current(bool with_logs, uint64_t* manifest) const {
    return view()->Current(families > 0, with_logs, manifest);
  }
  // A guess at where the logs are, which saves a second survey.
  void GuessWalFolder(const std::string& folder);
  // Where an instance that is being opened looks for its logs.
  IOStatus ExpectLogsIn(const std::string& folder, const std::string& canonical);

  // For an instance that opens a manifest.
  std::shared_ptr<Replay> StartReplay();
  void AddTableFolders(const std::vector<std::string>& folders);
  // The first step of a catch-up. It does nothing without a secondary instance.
  IOStatus PrepareCatchUp();
  // Null unless this thread may be in the middle of a catch-up.
  std::shared_ptr<Replay> ReplayOfThisThread() const;
  // Returns `status`, that of a listing or a read of the logs, and tells that catch-up.
  IOStatus NoteUseOfLogs(IOStatus status) const;

  void Locked(Site site, const std::string& canonical_wal_folder);
  // `exists` is left empty unless this process holds the lock.
  IOStatus AskedForCurrent(std::optional<bool>* exists);
  // Comes before a read. Under salvage, a repair or a best-efforts recovery goes unchecked, and the
  // folder is adopted afterwards.
  bool IsUnchecked();
  // Comes before a change. If `writer` is left null, it needs no bookkeeping.
  IOStatus AllowChange(bool is_removal, std::shared_ptr<Writer>* writer);
  // Whether a destroy has taken care of deleting the file at `path`.
  bool IsBeingDestroyed(const std::string& path);
  IOStatus Unlocking();

  // The column families of all instances.
  std::atomic<size_t> families = 0;

 private:
  enum class State : uint8_t { kUnlocked, kLocked, kBusy, kOpen, kDestroying, kUnchecked };

  // Whether this is the first thing that the lock's holder does. The state is kBusy if so.
  bool Claim();

  const std::string place_;
  const std::shared_ptr<const Copies> copies_;
  mutable std::mutex mutex_;
  State state_ = State::kUnlocked;
  // Only the lock's holder changes these two.
  std::thread::id locker_;
  Site locked_site_;
  std::string canonical_wal_folder_;
  std::shared_ptr<Follower> follower_;
  std::shared_ptr<Writer> writer_;
  std::unique_ptr<Destruction> destruction_;
  std::set<std::string> table_folders_;
  std::weak_ptr<CatchUpKeys> catch_up_keys_;
};

}  // namespace shield
