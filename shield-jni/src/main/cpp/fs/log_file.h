#pragma once

#include <memory>
#include <string>

#include "fs/broken_copies.h"
#include "fs/buffered_log.h"
#include "fs/file_names.h"
#include "fs/file_opener.h"
#include "fs/writable_file.h"

namespace shield {

// A file of the log layout being written. Unless it is a write-ahead log with a buffer, each Append
// is sealed and stored before it returns.
class LogFile final : public WritableFile {
 public:
  // The log in `sink` ends at `end`.
  LogFile(std::string path, std::unique_ptr<StorageSink> sink, const FileKeys& keys,
          const LogPosition& end, std::shared_ptr<const FileOpener> opener,
          std::shared_ptr<BrokenCopies> broken_copies);
  ~LogFile() override { Close({}, nullptr).PermitUncheckedError(); }

  // Only where an earlier Append ended: cutting a frame would mean rewriting its first part, which
  // a crash could lose.
  rocksdb::IOStatus Truncate(uint64_t size, const rocksdb::IOOptions& options,
                             rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Sync(const rocksdb::IOOptions& options, rocksdb::IODebugContext* dbg) override;

  bool IsSyncThreadSafe() const override {
    return kind_ == FileKind::kWal && sink().file().IsSyncThreadSafe();
  }
  uint64_t GetFileSize(const rocksdb::IOOptions& /*options*/,
                       rocksdb::IODebugContext* /*dbg*/) override {
    return log_->length();
  }

  Status AppendMetadata(Bytes record) {
    return log_->WithWriter([record](LogWriter& writer) { return writer.AppendMetadata(record); });
  }

  // It knows its length after this file is gone too.
  const std::shared_ptr<BufferedLog>& content() const { return log_; }

  // For a log that is about to be deleted. Close would write out what never needs a disk.
  void SkipSyncAtClose() { syncs_at_close_ = false; }

 private:
  Status AppendContent(Bytes data) override { return log_->Append(data); }
  Status Finish() override;

  const FileKind kind_;
  const std::shared_ptr<const FileOpener> opener_;
  const std::shared_ptr<BrokenCopies> broken_copies_;
  const std::shared_ptr<BufferedLog> log_;
  bool syncs_at_close_ = true;
};

}  // namespace shield
