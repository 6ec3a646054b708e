// The calls that change files, and those by which RocksDB shows its folders. The calls that read
// are in integrity_file_system_reads.cc.

#include "integrity/integrity_file_system.h"

#include "fs/file_names.h"
#include "fs/folders.h"
#include "fs/rocksdb_versions.h"
#include "fs/trash.h"

namespace shield {

namespace {

using rocksdb::IOStatus;

// Tells Databases which one a thread has last written to.
class NotedManifest final : public rocksdb::FSWritableFileOwnerWrapper {
 public:
  NotedManifest(std::unique_ptr<FSWritableFile> file, const std::shared_ptr<Database>& database)
      : FSWritableFileOwnerWrapper(std::move(file)), database_(database) {}

  IOStatus Flush(const rocksdb::IOOptions& options, rocksdb::IODebugContext* dbg) override {
    Databases::NoteManifestUsed(database_.lock());
    return target()->Flush(options, dbg);
  }

 private:
  const std::weak_ptr<Database> database_;
};

// Recovery reopens the last log only to cut it to its own length, which frees what a killed writer
// had reserved behind it.
IOStatus FreeReservedSpace(rocksdb::FileSystem& storage, const std::string& path) {
  SHIELD_RETURN_IF_ERROR(storage.FileExists(path, {}, nullptr));
  std::unique_ptr<rocksdb::FSWritableFile> file;
  SHIELD_RETURN_IF_ERROR(storage.ReopenWritableFile(path, {}, &file, nullptr));
  SHIELD_RETURN_IF_ERROR(file->Truncate(file->GetFileSize({}, nullptr), {}, nullptr));
  return file->Close({}, nullptr);
}

}  // namespace

rocksdb::Status IntegrityFileSystem::ValidateOptions(
    const rocksdb::DBOptions& options, const rocksdb::ColumnFamilyOptions& family_options) const {
  Databases::NoteOptions(options, family_options);
  return target()->ValidateOptions(options, family_options);
}

rocksdb::Status IntegrityFileSystem::RegisterDbPaths(const std::vector<std::string>& paths) {
  SHIELD_RETURN_IF_ERROR(target()->RegisterDbPaths(paths));
  if (!paths.empty()) {
    databases_->Register(paths);
  }
  return {};
}

rocksdb::Status IntegrityFileSystem::UnregisterDbPaths(const std::vector<std::string>& paths) {
  if (!paths.empty()) {
    databases_->Unregister(paths);
  }
  return target()->UnregisterDbPaths(paths);
}

IOStatus IntegrityFileSystem::NewWritableFile(const std::string& path, const FileOptions& options,
                                              std::unique_ptr<rocksdb::FSWritableFile>* result,
                                              Debug* dbg) {
  std::shared_ptr<Writer> writer;
  SHIELD_RETURN_IF_ERROR(ForChange(path, false, &writer));
  if (writer == nullptr) {
    // An open may mend IDENTITY before it changes anything else.
    const std::shared_ptr<Database> database =
        path.ends_with(".dbtmp") ? databases_->In(FolderOrDot(path), Databases::Role::kMain)
                                 : nullptr;
    writer = database == nullptr ? nullptr : database->writer();
    SHIELD_RETURN_IF_ERROR(writer == nullptr ? IOStatus() : writer->Ready());
    return target()->NewWritableFile(path, options, result, dbg);
  }
  SHIELD_RETURN_IF_ERROR(writer->Create(path, options, result));
  if (ManifestNumber(path)) {
    *result = std::make_unique<NotedManifest>(std::move(*result), databases_->Of(path));
  }
  return {};
}

IOStatus IntegrityFileSystem::ReuseWritableFile(const std::string& path,
                                                const std::string& old_path,
                                                const FileOptions& options,
                                                std::unique_ptr<rocksdb::FSWritableFile>* result,
                                                Debug* dbg) {
  SHIELD_RETURN_IF_ERROR(
      path == old_path ? IOStatus() : UnlessMissing(DeleteFile(old_path, options.io_options, dbg)));
  return NewWritableFile(path, options, result, dbg);
}

// RocksDB does without, wherever it asks.
IOStatus IntegrityFileSystem::ReopenWritableFile(const std::string& path,
                                                 const FileOptions& options,
                                                 std::unique_ptr<rocksdb::FSWritableFile>* result,
                                                 Debug* dbg) {
  std::shared_ptr<Writer> writer;
  SHIELD_RETURN_IF_ERROR(ForChange(path, false, &writer));
  if (writer == nullptr) {
    return target()->ReopenWritableFile(path, options, result, dbg);
  }
  SHIELD_RETURN_IF_ERROR(SyncIfIngested(writer->site()->storage(), path));
  if (WalNumber(path) && writer->Ready().ok()) {
    // A failure costs only space.
    FreeReservedSpace(writer->site()->storage(), path).PermitUncheckedError();
  }
  return WrittenOnce(path);
}

IOStatus IntegrityFileSystem::Truncate(const std::string& path, size_t size,
                                       const IOOptions& options, Debug* dbg) {
  std::shared_ptr<Writer> writer;
  SHIELD_RETURN_IF_ERROR(ForChange(path, false, &writer));
  return writer == nullptr ? target()->Truncate(path, size, options, dbg) : WrittenOnce(path);
}

IOStatus IntegrityFileSystem::DeleteFile(const std::string& path, const IOOptions& options,
                                         Debug* dbg) {
  const auto remove = [&] { return target()->DeleteFile(path, options, dbg); };
  const std::shared_ptr<Database> database = databases_->Of(path);
  std::shared_ptr<Writer> writer;
  SHIELD_RETURN_IF_ERROR(database == nullptr ? IOStatus() : database->AllowChange(true, &writer));
  if (writer != nullptr) {
    return writer->Remove(path, false, remove);
  }
  return database != nullptr && database->IsBeingDestroyed(path) ? UnlessMissing(remove())
                                                                 : remove();
}

IOStatus IntegrityFileSystem::RenameFile(const std::string& from, const std::string& to,
                                         const IOOptions& options, Debug* dbg) {
  const Writer::Change rename = [&] { return target()->RenameFile(from, to, options, dbg); };
  std::shared_ptr<Writer> giver;
  std::shared_ptr<Writer> taker;
  SHIELD_RETURN_IF_ERROR(ForChange(from, IsTrash(to), &giver));
  const bool is_archived = giver != nullptr && IsArchived(*giver->site(), to);
  SHIELD_RETURN_IF_ERROR(is_archived ? IOStatus() : ForChange(to, false, &taker));
  const Writer::Change give = [&] {
    return giver == nullptr ? rename() : giver->Remove(from, is_archived, rename);
  };
  if (taker == nullptr) {
    return give();
  }
  return taker->BringIn(to, OptionsNumber(to) ? copies_->Take(from) : copies_->FindExported(from),
                        give);
}

IOStatus IntegrityFileSystem::LinkFile(const std::string& from, const std::string& to,
                                       const IOOptions& options, Debug* dbg) {
  const Writer::Change link = [&] { return target()->LinkFile(from, to, options, dbg); };
  const std::shared_ptr<Database> source = ForReading(from);
  std::shared_ptr<Writer> taker;
  SHIELD_RETURN_IF_ERROR(ForChange(to, false, &taker));
  if (taker != nullptr) {
    return taker->BringIn(
        to,
        source == nullptr ? copies_->FindExported(from) : source->view()->Find(PinnedName(from)),
        link);
  }
  return source == nullptr || BaseName(from) == "CURRENT"
             ? link()
             : LinkOut(*source->view(), from, to, link);
}

IOStatus IntegrityFileSystem::CreateDirIfMissing(const std::string& folder,
                                                 const IOOptions& options, Debug* dbg) {
  Databases::NoteFolderCreated(folder);
  return target()->CreateDirIfMissing(folder, options, dbg);
}

IOStatus IntegrityFileSystem::LockFile(const std::string& path, const IOOptions& options,
                                       rocksdb::FileLock** lock, Debug* dbg) {
  SHIELD_RETURN_IF_ERROR(target()->LockFile(path, options, lock, dbg));
  if (BaseName(path) == "LOCK") {
    databases_->Locked(site_of_(FolderOrDot(path)), *lock);
  }
  return {};
}

IOStatus IntegrityFileSystem::UnlockFile(rocksdb::FileLock* lock, const IOOptions& options,
                                         Debug* dbg) {
  IOStatus finished;
  if (const std::shared_ptr<Database> database = databases_->Unlocking(lock)) {
    finished = database->Unlocking();
  }
  const IOStatus unlocked = target()->UnlockFile(lock, options, dbg);
  return finished.ok() ? unlocked : finished;
}

IOStatus IntegrityFileSystem::ForChange(const std::string& path, bool is_removal,
                                        std::shared_ptr<Writer>* writer) const {
  const std::shared_ptr<Database> database = databases_->Of(path);
  return database == nullptr ? IOStatus() : database->AllowChange(is_removal, writer);
}

// The link gets the pin of its source.
IOStatus IntegrityFileSystem::LinkOut(View& view, const std::string& from, const std::string& to,
                                      const Writer::Change& link) const {
  const std::shared_ptr<const Site> site = view.site();
  std::optional<Pin> pin = view.Find(PinnedName(from));
  const bool is_log = WalNumber(from).has_value();
  if (is_log &&
      (pin ? pin->length == 0 && pin->match == Pin::Match::kToken : site->has_trusted_volume)) {
    return IOStatus::NotSupported("A log that may have no header is copied, and not linked");
  }
  SHIELD_RETURN_IF_ERROR(view.UnlessLost(from, link()));
  OpenedFile file;
  SHIELD_RETURN_IF_ERROR(ToIoStatus(to, site->opener().ReadHeader(to, Buffered(), &file)));
  SHIELD_RETURN_IF_ERROR(CheckHeader(*site, from, pin, file));
  Pin linked = pin.value_or(Pin());
  if (linked.match > Pin::Match::kTokenOrPlaintext) {
    SHIELD_RETURN_IF_ERROR(UnlockPinned(*site, from, pin, &file));
    SHIELD_RETURN_IF_ERROR(PinAsFound(*site, to, file, &linked));
  } else if (is_log) {
    SHIELD_RETURN_IF_ERROR(SyncStoredFile(site->storage(), to));
    linked = linked.WithExactly(linked.length);
  }
  copies_->Put(to, linked);
  return {};
}

}  // namespace shield
