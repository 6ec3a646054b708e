#pragma once

#include <memory>
#include <string>

#include "integrity/database.h"

namespace shield {

// Opens a file that is no longer written, and has `pin`.
rocksdb::IOStatus NewWholeReader(const Site& site, const std::string& path, const OpenedFile& file,
                                 const Pin& pin,
                                 std::unique_ptr<rocksdb::FSRandomAccessFile>* result);

// CURRENT, as a view says it is.
std::unique_ptr<rocksdb::FSSequentialFile> NewCurrentReader(uint64_t manifest);

// Reads a log or a manifest as far as its pin says at the time, and fails if it finds less.
class PinnedReader final : public rocksdb::FSSequentialFile {
 public:
  using IOStatus = rocksdb::IOStatus;

  // `is_for_instance` says that RocksDB is about to use what a manifest lists.
  static IOStatus Open(std::shared_ptr<Database> database, const std::string& path,
                       bool is_for_instance, std::unique_ptr<FSSequentialFile>* result);

  PinnedReader(std::shared_ptr<Database> database, std::string path, bool is_for_instance);

  IOStatus Read(size_t n, const rocksdb::IOOptions& options, rocksdb::Slice* result, char* scratch,
                rocksdb::IODebugContext* dbg) override;
  IOStatus Skip(uint64_t n) override;
  // Keeps RocksDB from reading ahead through a wrapper, which would drop the byte that Read adds to
  // a failure. It has no other effect without direct I/O.
  size_t GetRequiredBufferAlignment() const override { return SIZE_MAX; }

 private:
  IOStatus ReadPinned(size_t n, rocksdb::Slice* result, char* scratch);
  IOStatus Follow(View& view);
  IOStatus Noted(const IOStatus& status) const {
    return is_replayed_log_ ? database_->NoteUseOfLogs(status) : status;
  }

  const std::shared_ptr<Database> database_;
  const std::string path_;
  const std::string name_;
  const bool is_manifest_;
  // Null unless it is a manifest for an instance.
  const std::shared_ptr<Replay> replay_;
  const bool is_replayed_log_;
  Pin pin_;
  FileId id_{};
  // Null while nothing of the file counts, for it may then be missing.
  std::unique_ptr<rocksdb::FSRandomAccessFile> content_;
  uint64_t offset_ = 0;
};

}  // namespace shield
