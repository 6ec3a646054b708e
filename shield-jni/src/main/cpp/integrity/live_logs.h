#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "integrity/manifest_writer.h"

namespace shield {

// The write-ahead logs of an open database that are neither deleted nor archived. It writes their
// notes, and keeps their pins in the book. Thread-safe.
class LiveLogs {
 public:
  using IOStatus = rocksdb::IOStatus;

  struct Log {
    uint64_t number = 0;
    Pin pin;
    // Null for a log of an earlier life.
    std::unique_ptr<LogFile> file;
    std::atomic<uint64_t> durable = 0;
    std::atomic<bool> failed = false;
    std::atomic<bool> sync_failed = false;
    // Held while it is synced or closed.
    std::mutex syncing;
    bool is_closed = false;

    // Only the thread that appends uses these. They tell what the notes say so far.
    uint64_t manifest_changes = 0;
    Progress predecessor;
    // Where RocksDB wants it to end.
    std::optional<uint64_t> cut;

    // Under the mutex of LiveLogs. A log is listed once its name is durable.
    bool is_listed = false;
    bool is_leaving = false;
    // Empty unless it was closed whole and durably.
    std::optional<uint64_t> final_length;
  };

  // The arguments must outlive it.
  LiveLogs(const Site& site, PinBook* book, ManifestWriter* manifests)
      : site_(site), book_(book), manifests_(manifests) {}

  void Inherit(uint64_t number, const Pin& pin);
  IOStatus Create(const std::string& path, const rocksdb::FileOptions& options,
                  std::shared_ptr<Log>* result);
  IOStatus Append(Log& log, const rocksdb::Slice& data);
  IOStatus Sync(Log& log, bool use_fsync);
  IOStatus Close(Log& log);

  // Brings the book up to date, for the next record of the manifest.
  IOStatus List();
  // Comes before a log is deleted or archived.
  IOStatus Retire(uint64_t number);
  void Removed(uint64_t number, bool is_archived);
  // Pins the exact lengths, if all that are needed were closed whole. `lengths` gets those.
  IOStatus Finish(bool* is_clean, std::map<uint64_t, uint64_t>* lengths);

  // With the length that a reader must find.
  std::optional<Pin> Find(uint64_t number) const;
  bool Has(uint64_t number) const;
  std::vector<std::string> Names() const;
  // Empty unless the log is being written.
  std::optional<uint64_t> StoredSize(uint64_t number) const;

 private:
  std::shared_ptr<Log> Get(uint64_t number) const;
  std::vector<std::shared_ptr<Log>> All() const;
  IOStatus NotePredecessor(Log& log);
  IOStatus NoteManifest(Log& log);
  IOStatus SyncEarlier(uint64_t number);
  static IOStatus SyncOne(Log& log, bool use_fsync);

  const Site& site_;
  PinBook* const book_;
  ManifestWriter* const manifests_;
  std::atomic<uint64_t> last_written_ = 0;

  mutable std::mutex mutex_;
  std::map<uint64_t, std::shared_ptr<Log>> logs_;
  // The newest log with content that has been removed.
  Progress last_removed_;
  // Deleted, but the manifest must go on saying so until it no longer asks for them.
  std::vector<uint64_t> gone_;
};

}  // namespace shield
