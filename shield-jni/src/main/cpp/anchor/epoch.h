#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>

#include "anchor/record_keeper.h"
#include "anchor/stored_record.h"

namespace shield {

// Keeps the anchor's record in step with the files of one writer. The order is always: list a log
// before its first data; make durable, anchor, acknowledge; take out of the anchor, delete.
// Thread-safe.
class Epoch {
 public:
  using IOStatus = rocksdb::IOStatus;

  // Starts the epoch after that of `stored`, whose entries are exact and durable. `lost_race` tells
  // whether a failure is owed to another update.
  static IOStatus Take(const Site& site, const StoredRecord& stored, std::unique_ptr<Epoch>* result,
                       bool* lost_race);

  // Replaces whatever record there is with `record`, and so fences any writer.
  static IOStatus Impose(const Site& site, Record record);

  // Reads the record, and fails if only a newer SHIELD understands it.
  static IOStatus ReadEpoch(const Site& site, std::string* stored, uint64_t* epoch);

  // Deletes the overflow files of earlier writers.
  static void RemoveOverflowFiles(const Site& site, const std::string& except = {});

  Epoch(Site site, std::shared_ptr<RecordKeeper> keeper)
      : site_(std::move(site)), keeper_(std::move(keeper)) {}

  // Fails if another writer is known to have taken over.
  IOStatus CheckNotFenced() const { return keeper_->CheckNotFenced(); }
  // The same, but it asks the anchor.
  IOStatus Confirm() { return keeper_->Confirm(); }

  IOStatus AddLog(const LogEntry& log);

  // These three report a durable length.
  IOStatus LogSynced(uint64_t number, uint64_t length);
  IOStatus LogSyncedForFlush(uint64_t number, uint64_t length);
  IOStatus ManifestSynced(uint64_t number, uint64_t length);

  void NoteWrite() { has_writes_.store(true, std::memory_order_relaxed); }

  // Anchors the logs that a flush has synced, which must come before the manifest tells of it.
  IOStatus ReadyManifest();

  // Calls `rename`, which durably makes CURRENT name `next`. After an earlier switch has failed,
  // `read_current` tells how far it got.
  IOStatus SwitchManifest(const ManifestEntry& next,
                          const std::function<IOStatus(uint64_t*)>& read_current,
                          const std::function<IOStatus()>& rename);

  // Comes before a log, a manifest, a table or CURRENT is deleted or renamed.
  IOStatus Retire(const std::string& path);

  // Lets the folder be without a database too, so that a destroy can stop at any step.
  IOStatus AllowNoDatabase();

  // Anchors a close. `lengths` are the durable ones of this writer's logs.
  IOStatus Finish(bool is_clean, const std::map<uint64_t, uint64_t>& lengths);

 private:
  IOStatus CommitEdit();
  IOStatus AdvanceLog(uint64_t number, uint64_t length);
  void KeepOnlyManifest(uint64_t number);

  const Site site_;
  const std::shared_ptr<RecordKeeper> keeper_;
  std::atomic<bool> has_writes_ = false;
  std::atomic<bool> write_failed_ = false;
  // The manifest that an open would read holds an edit that RocksDB takes for failed.
  std::atomic<bool> edit_in_doubt_ = false;
  std::atomic<bool> flush_is_waiting_ = false;
  // The newest log of which a sync is anchored.
  std::atomic<uint64_t> anchored_log_ = 0;
};

}  // namespace shield
