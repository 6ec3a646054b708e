#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "fs/held_keys.h"
#include "integrity/view.h"

// A secondary instance survives a failure only in the first step of a catch-up, when it reads
// CURRENT. After a later one it refuses for good or, worse, goes on without what it had half
// applied.
namespace shield {

// Fetches in that first step all the keys that the later ones need. Thread-safe.
class CatchUpKeys {
 public:
  rocksdb::IOStatus Fetch(View& view, const std::set<std::string>& table_folders);

 private:
  rocksdb::IOStatus FetchOne(View& view, const std::string& path,
                             std::map<std::string, HeldKeys::Hold>* holds);

  std::mutex mutex_;
  std::map<std::string, HeldKeys::Hold> holds_;
};

// One instance's reading of one manifest, and of the logs that go with it. Only a secondary
// instance keeps it after its open. Must be owned by a shared_ptr.
class Replay : public std::enable_shared_from_this<Replay> {
 public:
  // `keys` are those of the database, and so tell it from others.
  static std::shared_ptr<Replay> Start(std::shared_ptr<CatchUpKeys> keys);
  explicit Replay(std::shared_ptr<CatchUpKeys> keys) : keys_(std::move(keys)) {}
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;
  ~Replay();

  // Comes before each read of the manifest. It fails once the instance has missed something.
  rocksdb::IOStatus Continue(const std::string& manifest);

  // That of the database with these `keys` which this thread may be in the middle of, or null.
  static std::shared_ptr<Replay> OfThisThread(const std::shared_ptr<CatchUpKeys>& keys);
  // For a call that no catch-up makes.
  static void EndOnThisThread();
  // `status` is that of a listing or a read of the logs.
  void Note(const rocksdb::IOStatus& status);

 private:
  const std::shared_ptr<CatchUpKeys> keys_;
  std::atomic<bool> has_read_ = false;
  std::atomic<bool> has_missed_ = false;
};

}  // namespace shield
