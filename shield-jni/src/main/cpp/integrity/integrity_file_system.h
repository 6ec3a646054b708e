#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fs/layer.h"
#include "integrity/databases.h"

namespace shield {

// Shows RocksDB only those files of a database that vouch for each other, and keeps them so as it
// writes; see docs/design/integrity.md. What is of no open database passes through. Thread-safe.
class IntegrityFileSystem final : public Layer {
 public:
  using SiteOf = std::function<Site(const std::string& folder)>;

  IntegrityFileSystem(const std::shared_ptr<FileSystem>& target, SiteOf site_of,
                      std::shared_ptr<Databases> databases, std::shared_ptr<Copies> copies)
      : Layer(target),
        site_of_(std::move(site_of)),
        databases_(std::move(databases)),
        copies_(std::move(copies)) {}

  const char* Name() const override { return "ShieldIntegrityFileSystem"; }

  rocksdb::Status ValidateOptions(
      const rocksdb::DBOptions& options,
      const rocksdb::ColumnFamilyOptions& family_options) const override;
  rocksdb::Status RegisterDbPaths(const std::vector<std::string>& paths) override;
  rocksdb::Status UnregisterDbPaths(const std::vector<std::string>& paths) override;
  // Marks the options, since RocksDB asks for them when it opens an instance, and not when it only
  // lists column families or copies a file.
  FileOptions OptimizeForManifestRead(const FileOptions& options) const override;

  IOStatus NewSequentialFile(const std::string& path, const FileOptions& options,
                             std::unique_ptr<rocksdb::FSSequentialFile>* result,
                             Debug* dbg) override;
  IOStatus NewRandomAccessFile(const std::string& path, const FileOptions& options,
                               std::unique_ptr<rocksdb::FSRandomAccessFile>* result,
                               Debug* dbg) override;
  IOStatus FileExists(const std::string& path, const IOOptions& options, Debug* dbg) override;
  IOStatus GetFileSize(const std::string& path, const IOOptions& options, uint64_t* size,
                       Debug* dbg) override;
  IOStatus GetChildren(const std::string& folder, const IOOptions& options,
                       std::vector<std::string>* names, Debug* dbg) override;

  IOStatus NewWritableFile(const std::string& path, const FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* result, Debug* dbg) override;
  IOStatus ReuseWritableFile(const std::string& path, const std::string& old_path,
                             const FileOptions& options,
                             std::unique_ptr<rocksdb::FSWritableFile>* result, Debug* dbg) override;
  IOStatus ReopenWritableFile(const std::string& path, const FileOptions& options,
                              std::unique_ptr<rocksdb::FSWritableFile>* result,
                              Debug* dbg) override;
  IOStatus Truncate(const std::string& path, size_t size, const IOOptions& options,
                    Debug* dbg) override;
  IOStatus DeleteFile(const std::string& path, const IOOptions& options, Debug* dbg) override;
  IOStatus RenameFile(const std::string& from, const std::string& to, const IOOptions& options,
                      Debug* dbg) override;
  IOStatus LinkFile(const std::string& from, const std::string& to, const IOOptions& options,
                    Debug* dbg) override;
  IOStatus CreateDirIfMissing(const std::string& folder, const IOOptions& options,
                              Debug* dbg) override;
  IOStatus LockFile(const std::string& path, const IOOptions& options, rocksdb::FileLock** lock,
                    Debug* dbg) override;
  IOStatus UnlockFile(rocksdb::FileLock* lock, const IOOptions& options, Debug* dbg) override;

 private:
  // Null where a read needs no check.
  std::shared_ptr<Database> ForReading(const std::string& path) const;
  IOStatus ForChange(const std::string& path, bool is_removal,
                     std::shared_ptr<Writer>* writer) const;
  IOStatus List(const std::string& folder, const IOOptions& options,
                std::vector<std::string>* names, Debug* dbg);
  IOStatus OpenCurrent(const std::string& path, const FileOptions& options,
                       std::unique_ptr<rocksdb::FSSequentialFile>* result) const;
  IOStatus OpenManifest(const std::string& path, const FileOptions& options,
                        std::unique_ptr<rocksdb::FSSequentialFile>* result) const;
  IOStatus GetStoredSize(const std::string& path, const std::string& length, uint64_t* size) const;
  IOStatus LinkOut(View& view, const std::string& from, const std::string& to,
                   const Writer::Change& link) const;

  const SiteOf site_of_;
  const std::shared_ptr<Databases> databases_;
  const std::shared_ptr<Copies> copies_;
};

}  // namespace shield
