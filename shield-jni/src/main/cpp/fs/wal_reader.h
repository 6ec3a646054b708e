#pragma once

#include <rocksdb/file_system.h>

#include <memory>
#include <string>

#include "format/log_reader.h"
#include "fs/file_opener.h"

namespace shield {

// Reads a write-ahead log in order. It waits for the header of a log that is just being created,
// and ends a log that lost records with a torn one, as fs/wal_chain.h explains.
class WalReader final : public rocksdb::FSSequentialFile {
 public:
  // `file` is unlocked, and is either unfinished or has the log layout.
  WalReader(std::shared_ptr<const FileOpener> opener, std::string path, OpenedFile file)
      : opener_(std::move(opener)), path_(std::move(path)), file_(std::move(file)) {}

  rocksdb::IOStatus Read(size_t n, const rocksdb::IOOptions& options, rocksdb::Slice* result,
                         char* scratch, rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Skip(uint64_t n) override;

 private:
  Status ReadToEnd(MutableBytes buffer, size_t* read);
  Status ReadMore(MutableBytes buffer, size_t* read);

  const std::shared_ptr<const FileOpener> opener_;
  const std::string path_;
  OpenedFile file_;
  // Null until the header is there.
  std::unique_ptr<LogReader> log_;
  uint64_t offset_ = 0;
  bool torn_ = false;
};

}  // namespace shield
