#pragma once

#include <rocksdb/file_system.h>

#include <memory>
#include <string>

#include "fs/descriptor.h"

namespace shield {

// The lock on a database's LOCK file, held until this is destroyed. It keeps out RocksDB's own lock
// too, in this process as in any other.
class LocalLock final : public rocksdb::FileLock {
 public:
  static rocksdb::IOStatus Acquire(const std::string& path, std::unique_ptr<LocalLock>* result);
  ~LocalLock() override;

 private:
  LocalLock(std::string path, Descriptor file) : path_(std::move(path)), file_(std::move(file)) {}

  const std::string path_;
  Descriptor file_;
};

}  // namespace shield
