#include "jni/remote_file_system.h"

#include <atomic>
#include <chrono>
#include <utility>

#include "fs/file_names.h"
#include "fs/readable_files.h"
#include "fs/stored_file.h"
#include "jni/remote_files.h"
#include "placement/lease.h"
#include "placement/places.h"

namespace shield {
namespace {

using rocksdb::IOOptions;
using rocksdb::IOStatus;

constexpr struct {
  JavaMethod get{"get", "()Lorg/shieldkv/rocksdb/internal/storage/RemoteStorage;"};
  JavaMethod open{"open", "([BZ)Lorg/shieldkv/rocksdb/internal/storage/RemoteStorage$Reader;"};
  JavaMethod create{"create", "([B)Lorg/shieldkv/rocksdb/internal/storage/RemoteStorage$Writer;"};
  JavaMethod is_folder{"isFolder", "([B)J"};
  JavaMethod list{"list", "([B)[B"};
  JavaMethod length{"length", "([BZ)J"};
  JavaMethod modified{"modifiedEpochSecond", "([B)J"};
  JavaMethod remove{"delete", "([B)V"};
  JavaMethod rename{"rename", "([B[B)V"};
  JavaMethod sync{"sync", "([B)V"};
  JavaMethod create_folder{"createFolder", "([BZ)V"};
  JavaMethod remove_folder{"deleteFolder", "([B)V"};
  JavaMethod lock{"lock", "([B[B)Lorg/shieldkv/rocksdb/internal/storage/RemoteStorage$Lock;"};
} kStorageMethods;

// A change to a folder is durable when it returns.
struct Directory final : rocksdb::FSDirectory {
  IOStatus Fsync(const IOOptions& /*options*/, rocksdb::IODebugContext* /*dbg*/) override {
    return {};
  }
  IOStatus Close(const IOOptions& /*options*/, rocksdb::IODebugContext* /*dbg*/) override {
    return {};
  }
};

class JavaLease final : public Lease {
 public:
  using Clock = std::chrono::steady_clock;

  IOStatus Confirm() override {
    static constexpr JavaMethod kMillisHeld{"millisHeld", "()J"};
    const Clock::time_point now = Clock::now();
    if (now >= held_until_.load(std::memory_order_relaxed)) {
      jlong millis = 0;
      SHIELD_RETURN_IF_ERROR(lock_.Call(kMillisHeld, &millis));
      held_until_.store(now + std::chrono::milliseconds(millis), std::memory_order_relaxed);
    }
    return {};
  }

  JavaObject& lock() { return lock_; }

 private:
  JavaObject lock_;
  std::atomic<Clock::time_point> held_until_;
};

bool MayGrow(const std::string& path) {
  return KindOf(path) != FileKind::kTable && BaseName(path) != "CURRENT";
}

// To FileExists and GetChildren, RocksDB wants another answer than to the rest.
IOStatus AsNotFound(const IOStatus& status) {
  return status.IsPathNotFound() ? IOStatus::NotFound() : status;
}

}  // namespace

void RemoteFileSystem::Close() {
  lazy_.Release();
  const std::scoped_lock lock(mutex_);
  storage_.Release();
}

template <typename Result, typename... Arguments>
IOStatus RemoteFileSystem::Call(const JavaMethod& method, Result result,
                                const Arguments&... arguments) {
  if (const std::scoped_lock lock(mutex_); !connected_) {
    SHIELD_RETURN_IF_ERROR(lazy_.Call(kStorageMethods.get, &storage_));
    connected_ = true;
  }
  return storage_.Call(method, result, arguments...);
}

IOStatus RemoteFileSystem::NewSequentialFile(const std::string& path, const FileOptions& options,
                                             std::unique_ptr<rocksdb::FSSequentialFile>* result,
                                             Debug* dbg) {
  std::unique_ptr<rocksdb::FSRandomAccessFile> file;
  SHIELD_RETURN_IF_ERROR(NewRandomAccessFile(path, options, &file, dbg));
  *result = std::make_unique<SequentialFile>(std::move(file));
  return {};
}

IOStatus RemoteFileSystem::NewRandomAccessFile(const std::string& path, const FileOptions& options,
                                               std::unique_ptr<rocksdb::FSRandomAccessFile>* result,
                                               Debug* /*dbg*/) {
  auto file = std::make_unique<RemoteReader>();
  SHIELD_RETURN_IF_ERROR(Call(kStorageMethods.open, file->object(), path,
                              MayGrow(path) && !IsReadOnlyWhenClosed(options)));
  *result = std::move(file);
  return {};
}

IOStatus RemoteFileSystem::NewWritableFile(const std::string& path, const FileOptions& options,
                                           std::unique_ptr<rocksdb::FSWritableFile>* result,
                                           Debug* /*dbg*/) {
  const bool is_read_while_open =
      KindOf(path) != FileKind::kTable && !IsReadOnlyWhenClosed(options);
  auto file = std::make_unique<RemoteWriter>(options, is_read_while_open);
  SHIELD_RETURN_IF_ERROR(Call(kStorageMethods.create, file->object(), path));
  *result = std::move(file);
  return {};
}

IOStatus RemoteFileSystem::ReopenWritableFile(const std::string& path, const FileOptions& options,
                                              std::unique_ptr<rocksdb::FSWritableFile>* result,
                                              Debug* dbg) {
  uint64_t size = 0;
  SHIELD_RETURN_IF_ERROR(GetFileSize(path, options.io_options, &size, dbg));
  *result = std::make_unique<ClosedFile>(size);
  return {};
}

IOStatus RemoteFileSystem::NewDirectory(const std::string& /*path*/, const IOOptions& /*options*/,
                                        std::unique_ptr<rocksdb::FSDirectory>* result,
                                        Debug* /*dbg*/) {
  *result = std::make_unique<Directory>();
  return {};
}

IOStatus RemoteFileSystem::FileExists(const std::string& path, const IOOptions& options,
                                      Debug* dbg) {
  bool is_folder = false;
  return AsNotFound(IsDirectory(path, options, &is_folder, dbg));
}

IOStatus RemoteFileSystem::IsDirectory(const std::string& path, const IOOptions& /*options*/,
                                       bool* is_folder, Debug* /*dbg*/) {
  uint64_t answer = 0;
  SHIELD_RETURN_IF_ERROR(Number(kStorageMethods.is_folder, path, &answer));
  if (is_folder != nullptr) {
    *is_folder = answer != 0;
  }
  return {};
}

IOStatus RemoteFileSystem::GetChildren(const std::string& folder, const IOOptions& /*options*/,
                                       std::vector<std::string>* names, Debug* /*dbg*/) {
  names->clear();
  std::string all;
  SHIELD_RETURN_IF_ERROR(AsNotFound(Call(kStorageMethods.list, &all, folder)));
  for (size_t start = 0, end = 0; (end = all.find('/', start)) != std::string::npos;
       start = end + 1) {
    names->push_back(all.substr(start, end - start));
  }
  return {};
}

IOStatus RemoteFileSystem::GetFileSize(const std::string& path, const IOOptions& /*options*/,
                                       uint64_t* size, Debug* /*dbg*/) {
  jlong length = 0;
  SHIELD_RETURN_IF_ERROR(Call(kStorageMethods.length, &length, path, MayGrow(path)));
  *size = length;
  return {};
}

IOStatus RemoteFileSystem::GetFileModificationTime(const std::string& path,
                                                   const IOOptions& /*options*/, uint64_t* seconds,
                                                   Debug* /*dbg*/) {
  return Number(kStorageMethods.modified, path, seconds);
}

IOStatus RemoteFileSystem::DeleteFile(const std::string& path, const IOOptions& /*options*/,
                                      Debug* /*dbg*/) {
  return Call(kStorageMethods.remove, nullptr, path);
}

IOStatus RemoteFileSystem::RenameFile(const std::string& from, const std::string& to,
                                      const IOOptions& /*options*/, Debug* /*dbg*/) {
  return Call(kStorageMethods.rename, nullptr, from, to);
}

IOStatus RemoteFileSystem::SyncFile(const std::string& path, const FileOptions& /*file_options*/,
                                    const IOOptions& /*options*/, bool /*use_fsync*/,
                                    Debug* /*dbg*/) {
  return Call(kStorageMethods.sync, nullptr, path);
}

IOStatus RemoteFileSystem::CreateDir(const std::string& folder, const IOOptions& /*options*/,
                                     Debug* /*dbg*/) {
  return Call(kStorageMethods.create_folder, nullptr, folder, false);
}

IOStatus RemoteFileSystem::CreateDirIfMissing(const std::string& folder,
                                              const IOOptions& /*options*/, Debug* /*dbg*/) {
  return Call(kStorageMethods.create_folder, nullptr, folder, true);
}

IOStatus RemoteFileSystem::DeleteDir(const std::string& folder, const IOOptions& /*options*/,
                                     Debug* /*dbg*/) {
  return Call(kStorageMethods.remove_folder, nullptr, folder);
}

IOStatus RemoteFileSystem::LockFile(const std::string& path, const IOOptions& options,
                                    rocksdb::FileLock** lock, Debug* /*dbg*/) {
  *lock = nullptr;
  const auto lease = std::make_shared<JavaLease>();
  const auto leader = options.property_bag.find(kLeadingLock);
  SHIELD_RETURN_IF_ERROR(
      Call(kStorageMethods.lock, &lease->lock(), Folder(path),
           leader == options.property_bag.end() ? std::string_view() : Folder(leader->second)));
  auto held = std::make_unique<LeasedLock>();
  held->lease = lease;
  *lock = held.release();
  return {};
}

IOStatus RemoteFileSystem::UnlockFile(rocksdb::FileLock* lock, const IOOptions& /*options*/,
                                      Debug* /*dbg*/) {
  const std::unique_ptr<LeasedLock> held(static_cast<LeasedLock*>(lock));
  return CloseAndRelease(static_cast<JavaLease&>(*held->lease).lock());
}

IOStatus RemoteFileSystem::Number(const JavaMethod& method, const std::string& path,
                                  uint64_t* number) {
  jlong answer = 0;
  SHIELD_RETURN_IF_ERROR(Call(method, &answer, path));
  *number = answer;
  return {};
}

}  // namespace shield
