#include "fs/encrypting_file_system.h"

#include "fs/chunked_file.h"
#include "fs/io_status.h"
#include "fs/key_release.h"
#include "fs/option_checks.h"
#include "fs/readable_files.h"
#include "fs/trash.h"

namespace shield {
namespace {

using rocksdb::FileOptions;
using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

Layout LayoutFor(const std::string& path, const FileOptions& options) {
  const FileKind kind = KindOf(path);
  const bool is_copy =
      !MayBeReadWhileWritten(options) && (kind == FileKind::kTable || kind == FileKind::kBlob);
  return is_copy || IsReadOnlyWhenClosed(options) ? Layout::kChunked : Layout::kLog;
}

class Directory final : public rocksdb::FSDirectoryWrapper {
 public:
  Directory(std::string path, std::unique_ptr<FSDirectory> target,
            std::shared_ptr<BrokenCopies> broken_copies)
      : FSDirectoryWrapper(std::move(target)),
        path_(std::move(path)),
        broken_copies_(std::move(broken_copies)) {}

  IOStatus Fsync(const IOOptions& options, IODebugContext* dbg) override {
    SHIELD_RETURN_IF_ERROR(broken_copies_->Check(path_));
    return FSDirectoryWrapper::Fsync(options, dbg);
  }

  IOStatus FsyncWithDirOptions(const IOOptions& options, IODebugContext* dbg,
                               const rocksdb::DirFsyncOptions& reason) override {
    SHIELD_RETURN_IF_ERROR(broken_copies_->Check(path_));
    return FSDirectoryWrapper::FsyncWithDirOptions(options, dbg, reason);
  }

 private:
  const std::string path_;
  const std::shared_ptr<BrokenCopies> broken_copies_;
};

}  // namespace

EncryptingFileSystem::EncryptingFileSystem(const std::shared_ptr<rocksdb::FileSystem>& storage,
                                           EncryptionSettings settings)
    : Layer(storage),
      opener_(std::make_shared<FileOpener>(storage, std::move(settings))),
      broken_copies_(std::make_shared<BrokenCopies>(storage)) {}

rocksdb::Status EncryptingFileSystem::ValidateOptions(
    const rocksdb::DBOptions& options, const rocksdb::ColumnFamilyOptions& family_options) const {
  if (const Status status = CheckOptions(opener_->settings(), options, family_options);
      !status.ok()) {
    return NotSupported("RocksDB options", status.message());
  }
  return FileSystemWrapper::ValidateOptions(options, family_options);
}

IOStatus EncryptingFileSystem::NewSequentialFile(const std::string& path,
                                                 const FileOptions& options,
                                                 std::unique_ptr<rocksdb::FSSequentialFile>* result,
                                                 IODebugContext* /*dbg*/) {
  return NewSequentialOver(*this, path, options, result);
}

IOStatus EncryptingFileSystem::NewRandomAccessFile(
    const std::string& path, const FileOptions& options,
    std::unique_ptr<rocksdb::FSRandomAccessFile>* result, IODebugContext* /*dbg*/) {
  OpenedFile file;
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, opener_->Open(path, options, &file)));
  return ToIoStatus(path, NewReader(path, file, result));
}

Status EncryptingFileSystem::NewReader(const std::string& path, const OpenedFile& file,
                                       std::unique_ptr<rocksdb::FSRandomAccessFile>* result) const {
  std::unique_ptr<Source> content;
  SHIELD_RETURN_IF_ERROR(opener_->Content(file, &content));
  const bool encrypted = file.header.state() == Header::State::kPresent;
  *result = std::make_unique<RandomAccessFile>(path, file.stored, std::move(content),
                                               encrypted ? opener_->settings().traffic : nullptr);
  return {};
}

IOStatus EncryptingFileSystem::NewWritableFile(const std::string& path, const FileOptions& options,
                                               std::unique_ptr<rocksdb::FSWritableFile>* result,
                                               IODebugContext* /*dbg*/) {
  std::unique_ptr<WritableFile> file;
  FileKeys keys;
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, Create(path, options, &file, &keys)));
  *result = std::move(file);
  return {};
}

Status EncryptingFileSystem::Create(const std::string& path, const FileOptions& options,
                                    std::unique_ptr<WritableFile>* result, FileKeys* keys) const {
  if (LayoutFor(path, options) == Layout::kLog) {
    std::unique_ptr<LogFile> log;
    SHIELD_RETURN_IF_ERROR(CreateLog(path, options, &log, keys));
    *result = std::move(log);
    return {};
  }
  std::unique_ptr<StorageSink> sink;
  SHIELD_RETURN_IF_ERROR(opener_->Create(path, Layout::kChunked, options, &sink, keys, nullptr));
  broken_copies_->Forget(path);
  *result = std::make_unique<ChunkedFile>(path, std::move(sink), *keys, opener_->settings(),
                                          IsReadOnlyWhenClosed(options) ? nullptr : broken_copies_);
  return {};
}

Status EncryptingFileSystem::CreateLog(const std::string& path, const FileOptions& options,
                                       std::unique_ptr<LogFile>* result, FileKeys* keys,
                                       const FileId* id) const {
  std::unique_ptr<StorageSink> sink;
  SHIELD_RETURN_IF_ERROR(opener_->Create(path, Layout::kLog, options, &sink, keys, id));
  broken_copies_->Forget(path);
  *result = std::make_unique<LogFile>(path, std::move(sink), *keys, LogPosition::Start(*keys),
                                      opener_, broken_copies_);
  return {};
}

IOStatus EncryptingFileSystem::ReopenWritableFile(const std::string& path,
                                                  const FileOptions& options,
                                                  std::unique_ptr<rocksdb::FSWritableFile>* result,
                                                  IODebugContext* dbg) {
  if (target()->FileExists(path, options.io_options, dbg).IsNotFound()) {
    return NewWritableFile(path, options, result, dbg);
  }
  if (IsTrash(path)) {
    return ReopenTrash(*target(), path, result);
  }
  SHIELD_RETURN_IF_ERROR(SyncIfIngested(*target(), path));
  OpenedFile file;
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, opener_->Open(path, Buffered(options), &file)));
  if (!file.header.Has(Layout::kLog)) {
    return NotSupported(path, "only an encrypted log can be reopened for writing");
  }
  return ToIoStatus(path, ReopenLog(path, file, options, result));
}

Status EncryptingFileSystem::ReopenLog(const std::string& path, const OpenedFile& file,
                                       const FileOptions& options,
                                       std::unique_ptr<rocksdb::FSWritableFile>* result) const {
  // Appending after a salvaged end would destroy what follows it, so damage always fails here.
  LogCursor cursor(file.keys, file.stored.get(), OnDamage::kFail);
  SHIELD_RETURN_IF_ERROR(cursor.MoveToEnd());
  uint64_t size = 0;
  SHIELD_RETURN_IF_ERROR(file.stored->Size(&size));
  std::unique_ptr<rocksdb::FSWritableFile> stored;
  SHIELD_RETURN_IF_ERROR(
      FromIoStatus(target()->ReopenWritableFile(path, Buffered(options), &stored, nullptr)));
  auto sink = std::make_unique<StorageSink>(std::move(stored), size);
  *result = std::make_unique<LogFile>(path, std::move(sink), file.keys, cursor.position(), opener_,
                                      broken_copies_);
  return {};
}

// Recycling in place would reuse a key, and leave an old header under the new name after a crash.
IOStatus EncryptingFileSystem::ReuseWritableFile(const std::string& path,
                                                 const std::string& old_path,
                                                 const FileOptions& options,
                                                 std::unique_ptr<rocksdb::FSWritableFile>* result,
                                                 IODebugContext* dbg) {
  SHIELD_RETURN_IF_ERROR(NewWritableFile(path, options, result, dbg));
  return path == old_path ? IOStatus() : DeleteFile(old_path, options.io_options, dbg);
}

IOStatus EncryptingFileSystem::NewRandomRWFile(const std::string& path,
                                               const FileOptions& /*options*/,
                                               std::unique_ptr<rocksdb::FSRandomRWFile>* /*result*/,
                                               IODebugContext* /*dbg*/) {
  return NotSupported(path, "an encrypted file cannot be rewritten in place");
}

IOStatus EncryptingFileSystem::NewMemoryMappedFileBuffer(
    const std::string& path, std::unique_ptr<rocksdb::MemoryMappedFileBuffer>* /*result*/) {
  return NotSupported(path, "an encrypted file cannot be used as a mapped buffer");
}

IOStatus EncryptingFileSystem::NewDirectory(const std::string& path, const IOOptions& options,
                                            std::unique_ptr<rocksdb::FSDirectory>* result,
                                            IODebugContext* dbg) {
  std::unique_ptr<rocksdb::FSDirectory> directory;
  SHIELD_RETURN_IF_ERROR(target()->NewDirectory(path, options, &directory, dbg));
  *result = std::make_unique<Directory>(path, std::move(directory), broken_copies_);
  return {};
}

IOStatus EncryptingFileSystem::NewLogger(const std::string& path, const IOOptions& options,
                                         std::shared_ptr<rocksdb::Logger>* result,
                                         IODebugContext* dbg) {
  SHIELD_RETURN_IF_ERROR(CheckDatabaseBeside(path));
  // The base class logs through our NewWritableFile; the wrapper's version would log in the clear.
  return FileSystem::NewLogger(path, options, result, dbg);  // NOLINT(bugprone-parent-virtual-call)
}

// RocksDB rolls its info log before it reads anything. With the wrong key, or on a plaintext
// database, the open must fail before that, and leave the folder as it was.
IOStatus EncryptingFileSystem::CheckDatabaseBeside(const std::string& path) const {
  const std::string current = std::string(Folder(path)) + "CURRENT";
  OpenedFile file;
  const Status status = opener_->Open(current, Buffered(), &file);
  // A missing or damaged CURRENT is for RocksDB to create, report or repair.
  const bool ours = status.code() == Status::Code::kIo || status.code() == Status::Code::kDamaged;
  return ours ? IOStatus() : ToIoStatus(current, status);
}

IOStatus EncryptingFileSystem::GetFileSize(const std::string& path, const IOOptions& options,
                                           uint64_t* size, IODebugContext* dbg) {
  return IsTrash(path) ? target()->GetFileSize(path, options, size, dbg)
                       : ToIoStatus(path, opener_->Length(path, size));
}

IOStatus EncryptingFileSystem::GetChildrenFileAttributes(
    const std::string& folder, const IOOptions& options,
    std::vector<rocksdb::FileAttributes>* result, IODebugContext* dbg) {
  SHIELD_RETURN_IF_ERROR(target()->GetChildrenFileAttributes(folder, options, result, dbg));
  // One bad file keeps its physical size and fails when it is read. Failing the listing would make
  // every backup in a folder unusable.
  for (rocksdb::FileAttributes& child : *result) {
    if (uint64_t size = 0; GetFileSize(folder + "/" + child.name, options, &size, dbg).ok()) {
      child.size_bytes = size;
    }
  }
  return {};
}

IOStatus EncryptingFileSystem::Truncate(const std::string& path, size_t size,
                                        const IOOptions& options, IODebugContext* dbg) {
  SHIELD_RETURN_IF_ERROR(target()->FileExists(path, options, dbg));
  std::unique_ptr<rocksdb::FSWritableFile> file;
  SHIELD_RETURN_IF_ERROR(ReopenWritableFile(path, Buffered(), &file, dbg));
  SHIELD_RETURN_IF_ERROR(file->Truncate(size, options, dbg));
  return file->Close(options, dbg);
}

IOStatus EncryptingFileSystem::RenameFile(const std::string& from, const std::string& to,
                                          const IOOptions& options, IODebugContext* dbg) {
  if (KindOf(from) == FileKind::kInfoLog) {
    SHIELD_RETURN_IF_ERROR(CheckDatabaseBeside(from));
  }
  const auto rename = [&] { return target()->RenameFile(from, to, options, dbg); };
  // No other file is ever replaced, and a file that is renamed to itself must keep its key.
  return (BaseName(to) == "CURRENT" || ManifestNumber(to)) && BaseName(from) != BaseName(to)
             ? RemoveAndRelease(*target(), *opener_->settings().key_source, to, rename)
             : rename();
}

IOStatus EncryptingFileSystem::DeleteFile(const std::string& path, const IOOptions& options,
                                          IODebugContext* dbg) {
  return RemoveAndRelease(*target(), *opener_->settings().key_source, path,
                          [&] { return target()->DeleteFile(path, options, dbg); });
}

}  // namespace shield
