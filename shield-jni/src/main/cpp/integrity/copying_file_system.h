#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fs/layer.h"
#include "integrity/copies.h"

namespace shield {

// Remembers what is written outside open databases, and pins a checkpoint, an export or a restored
// database when RocksDB commits it. Thread-safe.
class CopyingFileSystem final : public Layer {
 public:
  CopyingFileSystem(std::shared_ptr<EncryptingFileSystem> files, std::shared_ptr<Copies> copies)
      : Layer(files), files_(std::move(files)), copies_(std::move(copies)) {}

  const char* Name() const override { return "ShieldCopyingFileSystem"; }

  IOStatus NewRandomAccessFile(const std::string& path, const FileOptions& options,
                               std::unique_ptr<rocksdb::FSRandomAccessFile>* result,
                               Debug* dbg) override;
  IOStatus NewWritableFile(const std::string& path, const FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* result, Debug* dbg) override;
  IOStatus DeleteFile(const std::string& path, const IOOptions& options, Debug* dbg) override;
  IOStatus RenameFile(const std::string& from, const std::string& to, const IOOptions& options,
                      Debug* dbg) override;
  IOStatus LinkFile(const std::string& from, const std::string& to, const IOOptions& options,
                    Debug* dbg) override;
  IOStatus CreateDir(const std::string& folder, const IOOptions& options, Debug* dbg) override;
  IOStatus GetChildren(const std::string& folder, const IOOptions& options,
                       std::vector<std::string>* names, Debug* dbg) override;

 private:
  Site SiteOfCopy(const std::string& folder) const;
  IOStatus CommitFolder(const std::string& from, const std::string& to) const;
  IOStatus CommitRestore(const std::string& folder) const;

  const std::shared_ptr<EncryptingFileSystem> files_;
  const std::shared_ptr<Copies> copies_;
};

}  // namespace shield
