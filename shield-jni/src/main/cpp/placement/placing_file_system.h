#pragma once

#include <rocksdb/file_system.h>

#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <utility>
#include <vector>

#include "fs/folders.h"
#include "fs/rocksdb_versions.h"
#include "placement/lease.h"
#include "placement/places.h"
#include "status.h"

namespace shield {

// Sends each file to its location, and shows the folders of all locations as one. Thread-safe.
//
// A file that is not in its kind's location is looked for in the main one, so a database that
// exists can be given new locations. What takes no path goes to the local file system.
class PlacingFileSystem final : public rocksdb::FileSystemWrapper {
 public:
  using FileOptions = rocksdb::FileOptions;
  using IOOptions = rocksdb::IOOptions;
  using IOStatus = rocksdb::IOStatus;
  using Debug = rocksdb::IODebugContext;

  PlacingFileSystem(const std::shared_ptr<FileSystem>& local, std::shared_ptr<FileSystem> remote,
                    Placement placement)
      : FileSystemWrapper(local), places_(local, std::move(remote), std::move(placement)) {}

  const char* Name() const override { return "ShieldPlacingFileSystem"; }

  rocksdb::Status ValidateOptions(
      const rocksdb::DBOptions& options,
      const rocksdb::ColumnFamilyOptions& family_options) const override;
#if ROCKSDB_MAJOR >= 8
  void SupportedOps(int64_t& supported_ops) override { supported_ops = 0; }
#endif
  rocksdb::Status RegisterDbPaths(const std::vector<std::string>& paths) override {
    return target()->RegisterDbPaths(LocalFolders(paths));
  }
  rocksdb::Status UnregisterDbPaths(const std::vector<std::string>& paths) override {
    return target()->UnregisterDbPaths(LocalFolders(paths));
  }

  IOStatus NewSequentialFile(const std::string& path, const FileOptions& options,
                             std::unique_ptr<rocksdb::FSSequentialFile>* result,
                             Debug* dbg) override {
    return OnFile(path, &FileSystem::NewSequentialFile, options, result, dbg);
  }
  IOStatus NewRandomAccessFile(const std::string& path, const FileOptions& options,
                               std::unique_ptr<rocksdb::FSRandomAccessFile>* result,
                               Debug* dbg) override {
    return OnFile(path, &FileSystem::NewRandomAccessFile, options, result, dbg);
  }
  IOStatus NewWritableFile(const std::string& path, const FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* result, Debug* dbg) override;
  IOStatus ReopenWritableFile(const std::string& path, const FileOptions& options,
                              std::unique_ptr<rocksdb::FSWritableFile>* result,
                              Debug* dbg) override;
  IOStatus ReuseWritableFile(const std::string& path, const std::string& old_path,
                             const FileOptions& options,
                             std::unique_ptr<rocksdb::FSWritableFile>* result,
                             Debug* dbg) override {
    SHIELD_RETURN_IF_ERROR(RenameFile(old_path, path, options.io_options, dbg));
    return NewWritableFile(path, options, result, dbg);
  }
  IOStatus NewRandomRWFile(const std::string& path, const FileOptions& options,
                           std::unique_ptr<rocksdb::FSRandomRWFile>* result, Debug* dbg) override {
    return OnFile(path, &FileSystem::NewRandomRWFile, options, result, dbg);
  }
  IOStatus NewMemoryMappedFileBuffer(
      const std::string& path, std::unique_ptr<rocksdb::MemoryMappedFileBuffer>* result) override {
    return OnFile(path, &FileSystem::NewMemoryMappedFileBuffer, result);
  }
  IOStatus NewLogger(const std::string& path, const IOOptions& options,
                     std::shared_ptr<rocksdb::Logger>* result, Debug* dbg) override {
    return OnFile(path, &FileSystem::NewLogger, options, result, dbg);
  }

  IOStatus FileExists(const std::string& path, const IOOptions& options, Debug* dbg) override {
    return OnFile(path, &FileSystem::FileExists, options, dbg);
  }
  IOStatus IsDirectory(const std::string& path, const IOOptions& options, bool* is_folder,
                       Debug* dbg) override {
    return OnFile(path, &FileSystem::IsDirectory, options, is_folder, dbg);
  }
  IOStatus GetFileSize(const std::string& path, const IOOptions& options, uint64_t* size,
                       Debug* dbg) override {
    return OnFile(path, &FileSystem::GetFileSize, options, size, dbg);
  }
  IOStatus GetFileModificationTime(const std::string& path, const IOOptions& options,
                                   uint64_t* time, Debug* dbg) override {
    return OnFile(path, &FileSystem::GetFileModificationTime, options, time, dbg);
  }
  IOStatus NumFileLinks(const std::string& path, const IOOptions& options, uint64_t* count,
                        Debug* dbg) override {
    return OnFile(path, &FileSystem::NumFileLinks, options, count, dbg);
  }
  IOStatus GetFreeSpace(const std::string& path, const IOOptions& options, uint64_t* bytes,
                        Debug* dbg) override {
    return OnFile(path, &FileSystem::GetFreeSpace, options, bytes, dbg);
  }
  IOStatus DeleteFile(const std::string& path, const IOOptions& options, Debug* dbg) override {
    return OnFile(path, &FileSystem::DeleteFile, options, dbg);
  }
  IOStatus Truncate(const std::string& path, size_t size, const IOOptions& options,
                    Debug* dbg) override {
    return OnFile(path, &FileSystem::Truncate, size, options, dbg);
  }
#if SHIELD_ROCKSDB_11
  IOStatus SyncFile(const std::string& path, const FileOptions& file_options,
                    const IOOptions& options, bool use_fsync, Debug* dbg) override;
#endif
  IOStatus RenameFile(const std::string& from, const std::string& to, const IOOptions& options,
                      Debug* dbg) override;
  IOStatus LinkFile(const std::string& from, const std::string& to, const IOOptions& options,
                    Debug* dbg) override;
  IOStatus AreFilesSame(const std::string& first, const std::string& second,
                        const IOOptions& options, bool* same, Debug* dbg) override;
  IOStatus GetAbsolutePath(const std::string& path, const IOOptions& options, std::string* absolute,
                           Debug* dbg) override;

  IOStatus NewDirectory(const std::string& folder, const IOOptions& options,
                        std::unique_ptr<rocksdb::FSDirectory>* result, Debug* dbg) override;
  IOStatus GetChildren(const std::string& folder, const IOOptions& options,
                       std::vector<std::string>* names, Debug* dbg) override;
  IOStatus GetChildrenFileAttributes(const std::string& folder, const IOOptions& options,
                                     std::vector<rocksdb::FileAttributes>* result,
                                     Debug* dbg) override {
    // NOLINTNEXTLINE(bugprone-parent-virtual-call): the base class asks this one about each child.
    return FileSystem::GetChildrenFileAttributes(folder, options, result, dbg);
  }
  // Checkpoints use it, and need their marks even where they have no files.
  IOStatus CreateDir(const std::string& folder, const IOOptions& options, Debug* dbg) override;
  IOStatus CreateDirIfMissing(const std::string& folder, const IOOptions& options,
                              Debug* dbg) override {
    return OnFile(folder, &FileSystem::CreateDirIfMissing, options, dbg);
  }
  IOStatus DeleteDir(const std::string& folder, const IOOptions& options, Debug* dbg) override;

  // Locks the folder in every location, and then checks its marks.
  IOStatus LockFile(const std::string& path, const IOOptions& options, rocksdb::FileLock** lock,
                    Debug* dbg) override;
  IOStatus UnlockFile(rocksdb::FileLock* lock, const IOOptions& options, Debug* dbg) override;

  // Where a file is, or else its main place.
  IOStatus Find(const std::string& path, Place* place) const;
  const Places& places() const { return places_; }

 private:
  template <typename Method, typename... Arguments>
  IOStatus OnFile(const std::string& path, Method method, const Arguments&... arguments) const {
    const Place home = places_.Home(path);
    IOStatus status = (home.storage->*method)(home.path, arguments...);
    if (IsMissing(status)) {
      if (const Place main = places_.Fallback(path); main != home) {
        return (main.storage->*method)(main.path, arguments...);
      }
    }
    return status;
  }

  template <typename Create>
  IOStatus CreateAt(const std::string& path, const Place& place, Create create) const;
  IOStatus RefuseStrayDatabase(const std::string& folder) const;
  IOStatus Spread(const std::string& folder) const;
  IOStatus RenameFolder(const std::string& from, const std::string& to) const;
  std::vector<std::string> LocalFolders(const std::vector<std::string>& folders) const;

  const Places places_;
  // Keeps files out of a new folder until it is marked.
  mutable std::shared_mutex spreading_;
  std::mutex leases_mutex_;
  // Of each locked folder with a remote location, by its canonical name.
  std::map<std::string, std::shared_ptr<Lease>> leases_;
};

}  // namespace shield
