#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "integrity/live_files.h"
#include "integrity/notes.h"
#include "integrity/pin_book.h"

namespace shield {

// Writes the manifests of one life. They stay open after RocksDB has closed them, since the last
// pins come later. Thread-safe.
class ManifestWriter {
 public:
  using IOStatus = rocksdb::IOStatus;

  // `site` and `book` must outlive it. The life starts from the manifest `inherited`, unless its
  // number is 0, and from `oldest_log`.
  ManifestWriter(const Site& site, PinBook* book, Lives earlier, uint64_t inherited, const Pin& pin,
                 uint64_t oldest_log);

  IOStatus Start();
  IOStatus Create(const std::string& path, const rocksdb::FileOptions& options);
  IOStatus Append(uint64_t number, const rocksdb::Slice& data);
  IOStatus Sync(uint64_t number, bool use_fsync, uint64_t* length);
  // The one that was created last, with its durable length.
  IOStatus Newest(ManifestEntry* entry) const;
  // CURRENT durably names the newest.
  void Switched();
  void Deleted(uint64_t number);
  // Durably adds pins to each manifest that CURRENT may name.
  IOStatus Record(const Pins& pins);
  // Fails with "busy" unless the manifest is the current one, and has `length` bytes of content.
  IOStatus AddCopyPoint(uint64_t number, uint64_t length, uint64_t* stored_size);
  IOStatus Close();

  // The rest never waits for the disk.
  std::optional<Pin> Find(uint64_t number) const;
  // The manifest that CURRENT names.
  uint64_t current() const;
  // How much of it is durable. It is zero until it is one of this life.
  Progress progress() const;
  // Goes up whenever that changes.
  uint64_t changes() const { return changes_.load(std::memory_order_acquire); }
  // As the durable part says.
  uint64_t oldest_log() const { return oldest_log_.load(); }
  const Key& secret() const { return secret_; }

 private:
  struct Open {
    std::unique_ptr<LogFile> file;
    Pin pin;
    LiveFiles live;
    std::optional<uint64_t> synced;
    uint64_t synced_oldest_log = 0;
    // Its stored size, if it ends in a copy point.
    std::optional<uint64_t> copy_point;
  };

  IOStatus FindOpen(uint64_t number, Open** manifest);
  void Publish(uint64_t number, const Open& manifest, bool is_switch);

  const Site& site_;
  PinBook* const book_;
  const Lives earlier_;
  Key secret_;

  // Held while a manifest is written or synced.
  mutable std::mutex writing_;
  std::map<uint64_t, Open> open_;

  mutable std::mutex mutex_;
  // Until they are deleted, since a checkpoint may be about to copy one.
  std::map<uint64_t, Pin> pins_;
  uint64_t current_;
  Progress progress_;
  std::atomic<uint64_t> changes_ = 1;
  std::atomic<uint64_t> oldest_log_;
};

}  // namespace shield
