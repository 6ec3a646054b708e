#pragma once

#include <memory>
#include <string>

#include "format/log_writer.h"
#include "fs/broken_copies.h"
#include "fs/file_names.h"
#include "fs/file_opener.h"
#include "fs/open_logs.h"
#include "fs/writable_file.h"

namespace shield {

// A file of the log layout being written. Each Append is sealed and stored before it returns.
class LogFile final : public WritableFile {
 public:
  struct Services {
    std::shared_ptr<const FileOpener> opener;
    std::shared_ptr<OpenLogs> open_logs;
    std::shared_ptr<BrokenCopies> broken_copies;
  };

  // The log in `sink` ends at `end`.
  LogFile(std::string path, std::unique_ptr<StorageSink> sink, const FileKeys& keys,
          const LogPosition& end, Services services);
  ~LogFile() override { Close({}, nullptr).PermitUncheckedError(); }

  using WritableFile::Append;
  rocksdb::IOStatus Append(const rocksdb::Slice& data, const rocksdb::IOOptions& options,
                           rocksdb::IODebugContext* dbg) override;
  // Only where an earlier Append ended: cutting a frame would mean rewriting its first part, which
  // a crash could lose.
  rocksdb::IOStatus Truncate(uint64_t size, const rocksdb::IOOptions& options,
                             rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Sync(const rocksdb::IOOptions& options, rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Close(const rocksdb::IOOptions& options, rocksdb::IODebugContext* dbg) override;

  bool IsSyncThreadSafe() const override {
    return kind_ == FileKind::kWal && sink().file().IsSyncThreadSafe();
  }
  uint64_t GetFileSize(const rocksdb::IOOptions& /*options*/,
                       rocksdb::IODebugContext* /*dbg*/) override {
    return writer_.length();
  }

 private:
  Status LinkToPredecessor();
  Status SyncAndSeal();

  const FileKind kind_;
  const Services services_;
  LogWriter writer_;
  bool closed_ = false;
};

}  // namespace shield
