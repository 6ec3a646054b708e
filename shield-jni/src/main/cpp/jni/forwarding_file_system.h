#pragma once

#include <rocksdb/file_system.h>

#include <memory>
#include <string>
#include <vector>

#include "fs/io_status.h"
#include "fs/rocksdb_versions.h"

namespace shield {

// Like RocksDB's FileSystemWrapper, but it asks for its target at each call, and fails once there
// is none. What is not listed here keeps RocksDB's default, which never reaches a file.
class ForwardingFileSystem : public rocksdb::FileSystem {
 public:
  using IOStatus = rocksdb::IOStatus;
  using FileOptions = rocksdb::FileOptions;
  using Path = const std::string&;
  using Io = const rocksdb::IOOptions&;
  using Debug = rocksdb::IODebugContext*;
  template <typename T>
  using Out = std::unique_ptr<T>*;

  static IOStatus Closed(std::string_view subject) {
    return ToIoStatus(subject, {Status::Code::kClosed, "its ShieldEnv is closed; open another"});
  }

  rocksdb::Status ValidateOptions(const rocksdb::DBOptions& options,
                                  const rocksdb::ColumnFamilyOptions& family) const override {
    const std::shared_ptr<FileSystem> files = Target();
    return files == nullptr ? Closed("RocksDB options") : files->ValidateOptions(options, family);
  }
  void SupportedOps(int64_t& supported_ops) override { supported_ops = 0; }

  // clang-format off
  IOStatus NewSequentialFile(Path p, const FileOptions& o, Out<rocksdb::FSSequentialFile> r, Debug d) override { return On(&FileSystem::NewSequentialFile, p, o, r, d); }
  IOStatus NewRandomAccessFile(Path p, const FileOptions& o, Out<rocksdb::FSRandomAccessFile> r, Debug d) override { return On(&FileSystem::NewRandomAccessFile, p, o, r, d); }
  IOStatus NewWritableFile(Path p, const FileOptions& o, Out<rocksdb::FSWritableFile> r, Debug d) override { return On(&FileSystem::NewWritableFile, p, o, r, d); }
  IOStatus ReopenWritableFile(Path p, const FileOptions& o, Out<rocksdb::FSWritableFile> r, Debug d) override { return On(&FileSystem::ReopenWritableFile, p, o, r, d); }
  IOStatus ReuseWritableFile(Path p, Path old, const FileOptions& o, Out<rocksdb::FSWritableFile> r, Debug d) override { return On(&FileSystem::ReuseWritableFile, p, old, o, r, d); }
  IOStatus NewRandomRWFile(Path p, const FileOptions& o, Out<rocksdb::FSRandomRWFile> r, Debug d) override { return On(&FileSystem::NewRandomRWFile, p, o, r, d); }
  IOStatus NewDirectory(Path p, Io o, Out<rocksdb::FSDirectory> r, Debug d) override { return On(&FileSystem::NewDirectory, p, o, r, d); }
  IOStatus NewLogger(Path p, Io o, std::shared_ptr<rocksdb::Logger>* r, Debug d) override { return On(&FileSystem::NewLogger, p, o, r, d); }

  IOStatus FileExists(Path p, Io o, Debug d) override { return On(&FileSystem::FileExists, p, o, d); }
  IOStatus IsDirectory(Path p, Io o, bool* r, Debug d) override { return On(&FileSystem::IsDirectory, p, o, r, d); }
  IOStatus GetChildren(Path p, Io o, std::vector<std::string>* r, Debug d) override { return On(&FileSystem::GetChildren, p, o, r, d); }
  IOStatus GetChildrenFileAttributes(Path p, Io o, std::vector<rocksdb::FileAttributes>* r, Debug d) override { return On(&FileSystem::GetChildrenFileAttributes, p, o, r, d); }
  IOStatus GetFileSize(Path p, Io o, uint64_t* r, Debug d) override { return On(&FileSystem::GetFileSize, p, o, r, d); }
  IOStatus GetFileModificationTime(Path p, Io o, uint64_t* r, Debug d) override { return On(&FileSystem::GetFileModificationTime, p, o, r, d); }
  IOStatus GetFreeSpace(Path p, Io o, uint64_t* r, Debug d) override { return On(&FileSystem::GetFreeSpace, p, o, r, d); }
  IOStatus GetAbsolutePath(Path p, Io o, std::string* r, Debug d) override { return On(&FileSystem::GetAbsolutePath, p, o, r, d); }
  IOStatus NumFileLinks(Path p, Io o, uint64_t* r, Debug d) override { return On(&FileSystem::NumFileLinks, p, o, r, d); }
  IOStatus AreFilesSame(Path p, Path other, Io o, bool* r, Debug d) override { return On(&FileSystem::AreFilesSame, p, other, o, r, d); }
  IOStatus GetTestDirectory(Io /*o*/, std::string* /*r*/, Debug /*d*/) override { return IOStatus::NotSupported(); }

  IOStatus DeleteFile(Path p, Io o, Debug d) override { return On(&FileSystem::DeleteFile, p, o, d); }
  IOStatus Truncate(Path p, size_t size, Io o, Debug d) override { return On(&FileSystem::Truncate, p, size, o, d); }
  IOStatus RenameFile(Path p, Path to, Io o, Debug d) override { return On(&FileSystem::RenameFile, p, to, o, d); }
  IOStatus LinkFile(Path p, Path to, Io o, Debug d) override { return On(&FileSystem::LinkFile, p, to, o, d); }
  IOStatus CreateDir(Path p, Io o, Debug d) override { return On(&FileSystem::CreateDir, p, o, d); }
  IOStatus CreateDirIfMissing(Path p, Io o, Debug d) override { return On(&FileSystem::CreateDirIfMissing, p, o, d); }
  IOStatus DeleteDir(Path p, Io o, Debug d) override { return On(&FileSystem::DeleteDir, p, o, d); }
#if SHIELD_ROCKSDB_11
  IOStatus SyncFile(Path p, const FileOptions& f, Io o, bool use_fsync, Debug d) override { return On(&FileSystem::SyncFile, p, f, o, use_fsync, d); }
#endif

  FileOptions OptimizeForLogRead(const FileOptions& o) const override { return Tuned(&FileSystem::OptimizeForLogRead, o); }
  FileOptions OptimizeForManifestRead(const FileOptions& o) const override { return Tuned(&FileSystem::OptimizeForManifestRead, o); }
  FileOptions OptimizeForManifestWrite(const FileOptions& o) const override { return Tuned(&FileSystem::OptimizeForManifestWrite, o); }
  FileOptions OptimizeForLogWrite(const FileOptions& o, const rocksdb::DBOptions& db) const override { return Tuned(&FileSystem::OptimizeForLogWrite, o, db); }
  FileOptions OptimizeForCompactionTableWrite(const FileOptions& o, const rocksdb::ImmutableDBOptions& db) const override { return Tuned(&FileSystem::OptimizeForCompactionTableWrite, o, db); }
  FileOptions OptimizeForCompactionTableRead(const FileOptions& o, const rocksdb::ImmutableDBOptions& db) const override { return Tuned(&FileSystem::OptimizeForCompactionTableRead, o, db); }
  FileOptions OptimizeForBlobFileRead(const FileOptions& o, const rocksdb::ImmutableDBOptions& db) const override { return Tuned(&FileSystem::OptimizeForBlobFileRead, o, db); }
  // clang-format on

 private:
  // Null once it is closed.
  virtual std::shared_ptr<FileSystem> Target() const = 0;

  template <typename Method, typename... Rest>
  IOStatus On(Method method, Path path, const Rest&... rest) {
    const std::shared_ptr<FileSystem> files = Target();
    return files == nullptr ? Closed(path) : (*files.*method)(path, rest...);
  }

  template <typename Method, typename... Rest>
  FileOptions Tuned(Method method, const FileOptions& options, const Rest&... rest) const {
    const std::shared_ptr<FileSystem> files = Target();
    return files == nullptr ? options : (*files.*method)(options, rest...);
  }
};

}  // namespace shield
