#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "fs/layer.h"
#include "integrity/backups.h"
#include "integrity/copies.h"

namespace shield {

// Pins the files of each backup in its meta file, and checks them when they are read. It takes a
// folder for a BackupEngine's once the meta files in it are listed, as each engine does when it is
// opened. Thread-safe.
class BackupFileSystem final : public Layer {
 public:
  // What the file systems of one engine know of backup folders.
  class Known {
   public:
    explicit Known(Places places) : places_(std::move(places)) {}

   private:
    friend BackupFileSystem;
    static constexpr size_t kMostLoaded = 16;

    const Places places_;
    std::mutex mutex_;
    // As RocksDB spells them, by their canonical names.
    std::map<std::string, std::string> roots_;
    uint64_t changes_ = 0;
    // The last used first.
    std::list<std::pair<std::string, std::shared_ptr<const Backups>>> loaded_;
  };

  BackupFileSystem(const std::shared_ptr<FileSystem>& target,
                   std::shared_ptr<EncryptingFileSystem> files, std::shared_ptr<Copies> copies,
                   std::shared_ptr<Known> known)
      : Layer(target),
        files_(std::move(files)),
        copies_(std::move(copies)),
        known_(std::move(known)) {}

  const char* Name() const override { return "ShieldBackupFileSystem"; }

  IOStatus NewSequentialFile(const std::string& path, const FileOptions& options,
                             std::unique_ptr<rocksdb::FSSequentialFile>* result,
                             Debug* dbg) override;
  IOStatus NewRandomAccessFile(const std::string& path, const FileOptions& options,
                               std::unique_ptr<rocksdb::FSRandomAccessFile>* result,
                               Debug* dbg) override;
  IOStatus NewWritableFile(const std::string& path, const FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* result, Debug* dbg) override;
  IOStatus GetChildren(const std::string& folder, const IOOptions& options,
                       std::vector<std::string>* names, Debug* dbg) override;
  IOStatus RenameFile(const std::string& from, const std::string& to, const IOOptions& options,
                      Debug* dbg) override;
  IOStatus DeleteFile(const std::string& path, const IOOptions& options, Debug* dbg) override;

 private:
  class MetaFile;

  // False unless `path` is where a known backup folder keeps its files.
  bool Split(const std::string& path, std::string* root, std::string* name) const;
  IOStatus Get(const std::string& root, std::shared_ptr<const Backups>* backups) const;
  // Drops what is loaded of it.
  void Changed(const std::string& root, bool is_known = true) const;
  IOStatus PinBackup(const std::string& root, std::string_view meta, Pins* pins) const;

  const std::shared_ptr<EncryptingFileSystem> files_;
  const std::shared_ptr<Copies> copies_;
  const std::shared_ptr<Known> known_;
};

}  // namespace shield
