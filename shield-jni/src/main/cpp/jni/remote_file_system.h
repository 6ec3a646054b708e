#pragma once

#include <rocksdb/file_system.h>

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "fs/rocksdb_versions.h"
#include "jni/java_object.h"

namespace shield {

// HDFS and the other Hadoop file systems, through
// org.shieldkv.rocksdb.internal.storage.RemoteStorage, which has the contracts. Paths are URIs.
// Thread-safe.
//
// There are no links, and nothing is written in place: those keep their default, "not supported".
class RemoteFileSystem final : public rocksdb::FileSystem {
 public:
  using FileOptions = rocksdb::FileOptions;
  using IOOptions = rocksdb::IOOptions;
  using IOStatus = rocksdb::IOStatus;
  using Debug = rocksdb::IODebugContext;

  RemoteFileSystem(JNIEnv* env, jobject lazy_storage) : lazy_(env, lazy_storage) {}

  // Later calls fail. Open files and locks go on.
  void Close();

  const char* Name() const override { return "ShieldRemoteFileSystem"; }
  void SupportedOps(int64_t& supported_ops) override { supported_ops = 0; }

  IOStatus NewSequentialFile(const std::string& path, const FileOptions& options,
                             std::unique_ptr<rocksdb::FSSequentialFile>* result,
                             Debug* dbg) override;
  IOStatus NewRandomAccessFile(const std::string& path, const FileOptions& options,
                               std::unique_ptr<rocksdb::FSRandomAccessFile>* result,
                               Debug* dbg) override;
  IOStatus NewWritableFile(const std::string& path, const FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* result, Debug* dbg) override;
  IOStatus ReopenWritableFile(const std::string& path, const FileOptions& options,
                              std::unique_ptr<rocksdb::FSWritableFile>* result,
                              Debug* dbg) override;
  IOStatus NewDirectory(const std::string& path, const IOOptions& options,
                        std::unique_ptr<rocksdb::FSDirectory>* result, Debug* dbg) override;

  IOStatus FileExists(const std::string& path, const IOOptions& options, Debug* dbg) override;
  IOStatus IsDirectory(const std::string& path, const IOOptions& options, bool* is_folder,
                       Debug* dbg) override;
  IOStatus GetChildren(const std::string& folder, const IOOptions& options,
                       std::vector<std::string>* names, Debug* dbg) override;
  IOStatus GetFileSize(const std::string& path, const IOOptions& options, uint64_t* size,
                       Debug* dbg) override;
  IOStatus GetFileModificationTime(const std::string& path, const IOOptions& options,
                                   uint64_t* seconds, Debug* dbg) override;

  IOStatus DeleteFile(const std::string& path, const IOOptions& options, Debug* dbg) override;
  IOStatus RenameFile(const std::string& from, const std::string& to, const IOOptions& options,
                      Debug* dbg) override;
  IOStatus SyncFile(const std::string& path, const FileOptions& file_options,
                    const IOOptions& options, bool use_fsync, Debug* dbg) SHIELD_OVERRIDE_SINCE_11;
  IOStatus CreateDir(const std::string& folder, const IOOptions& options, Debug* dbg) override;
  IOStatus CreateDirIfMissing(const std::string& folder, const IOOptions& options,
                              Debug* dbg) override;
  IOStatus DeleteDir(const std::string& folder, const IOOptions& options, Debug* dbg) override;

  IOStatus LockFile(const std::string& path, const IOOptions& options, rocksdb::FileLock** lock,
                    Debug* dbg) override;
  IOStatus UnlockFile(rocksdb::FileLock* lock, const IOOptions& options, Debug* dbg) override;

  IOStatus GetTestDirectory(const IOOptions& /*options*/, std::string* /*path*/,
                            Debug* /*dbg*/) override {
    return IOStatus::NotSupported();
  }
  IOStatus GetAbsolutePath(const std::string& path, const IOOptions& /*options*/,
                           std::string* absolute, Debug* /*dbg*/) override {
    *absolute = path;
    return {};
  }

 private:
  IOStatus Number(const JavaMethod& method, const std::string& path, uint64_t* number);
  template <typename Result, typename... Arguments>
  IOStatus Call(const JavaMethod& method, Result result, const Arguments&... arguments);

  JavaObject lazy_;
  std::mutex mutex_;
  bool connected_ = false;
  JavaObject storage_;
};

}  // namespace shield
