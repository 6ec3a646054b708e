#include "placement/placing_file_system.h"

#include <algorithm>

#include "fs/file_names.h"
#include "fs/folders.h"
#include "fs/io_status.h"
#include "placement/marks.h"

namespace shield {
namespace {

using rocksdb::IOOptions;
using rocksdb::IOStatus;

constexpr std::string_view kLockName = "LOCK";

IOStatus Exists(const Place& place) { return place.storage->FileExists(place.path, {}, nullptr); }

std::string Parent(const std::string& path) {
  const std::string folder = FolderOrDot(path);
  return folder.substr(0, std::max<size_t>(folder.find_last_not_of('/') + 1, 1));
}

class PlacedDirectory final : public rocksdb::FSDirectoryWrapper {
 public:
  PlacedDirectory(std::unique_ptr<FSDirectory> main, std::vector<Place> others)
      : FSDirectoryWrapper(std::move(main)), others_(std::move(others)) {}

  IOStatus Fsync(const IOOptions& options, rocksdb::IODebugContext* dbg) override {
    return FsyncWithDirOptions(options, dbg, rocksdb::DirFsyncOptions());
  }

  // The reason may name a file by RocksDB's path, which the main file system would not find.
  IOStatus FsyncWithDirOptions(const IOOptions& options, rocksdb::IODebugContext* dbg,
                               const rocksdb::DirFsyncOptions& /*reason*/) override {
    for (const Place& other : others_) {
      SHIELD_RETURN_IF_ERROR(UnlessMissing(SyncFolder(*other.storage, other.path)));
    }
    return FSDirectoryWrapper::Fsync(options, dbg);
  }

 private:
  const std::vector<Place> others_;
};

struct Locks final : rocksdb::FileLock {
  std::vector<std::pair<rocksdb::FileSystem*, rocksdb::FileLock*>> held;
  // Spelt canonically.
  std::string folder;
};

}  // namespace

// A lock fences, and marks guard, only the database's own folder.
rocksdb::Status PlacingFileSystem::ValidateOptions(
    const rocksdb::DBOptions& options, const rocksdb::ColumnFamilyOptions& family_options) const {
  std::vector<std::string> folders{options.wal_dir};
  for (const auto* paths : {&options.db_paths, &family_options.cf_paths}) {
    std::ranges::transform(*paths, std::back_inserter(folders), &rocksdb::DbPath::path);
  }
  for (const std::string& folder : folders) {
    if (!folder.empty() &&
        (places_.IsRemote(places_.Main(folder)) || !places_.Others(folder).empty())) {
      return NotSupported(folder,
                          "wal_dir, db_paths and cf_paths must be local and unplaced; leave them "
                          "unset, and use shield.storage.logs or shield.storage.tables");
    }
  }
  return FileSystemWrapper::ValidateOptions(options, family_options);
}

IOStatus PlacingFileSystem::Find(const std::string& path, Place* place) const {
  *place = places_.Home(path);
  if (const Place main = places_.Fallback(path); main != *place) {
    const IOStatus exists = Exists(*place);
    if (!IsMissing(exists)) {
      return exists;
    }
    *place = main;
  }
  return {};
}

// A folder appears in the other locations when it first needs to, if it has a main one. That is how
// a backup is restored.
template <typename Create>
IOStatus PlacingFileSystem::CreateAt(const std::string& path, const Place& place,
                                     Create create) const {
  if (place == places_.Main(path)) {
    return create();
  }
  std::shared_lock shared(spreading_);
  IOStatus status = create();
  shared.unlock();
  if (IsMissing(status) && Exists(places_.Main(Parent(path))).ok()) {
    SHIELD_RETURN_IF_ERROR(Spread(Parent(path)));
    return create();
  }
  return status;
}

IOStatus PlacingFileSystem::Spread(const std::string& folder) const {
  const std::scoped_lock lock(spreading_);
  const std::vector<Place> others = places_.Others(folder);
  for (const Place& other : others) {
    SHIELD_RETURN_IF_ERROR(CreateFolders(*other.storage, other.path));
  }
  return others.empty() ? IOStatus() : CheckAndMark(places_, folder);
}

IOStatus PlacingFileSystem::NewWritableFile(const std::string& path, const FileOptions& options,
                                            std::unique_ptr<rocksdb::FSWritableFile>* result,
                                            Debug* dbg) {
  const Place home = places_.Home(path);
  SHIELD_RETURN_IF_ERROR(CreateAt(
      path, home, [&] { return home.storage->NewWritableFile(home.path, options, result, dbg); }));
  // RocksDB acknowledges nothing before it has written to one of these two.
  if (const FileKind kind = KindOf(path);
      !places_.IsRemote(home) && (kind == FileKind::kWal || kind == FileKind::kManifest)) {
    const std::scoped_lock lock(leases_mutex_);
    if (const auto lease = leases_.find(places_.Canonical(Parent(path))); lease != leases_.end()) {
      *result = UnderLease(std::move(*result), lease->second);
    }
  }
  return {};
}

IOStatus PlacingFileSystem::ReopenWritableFile(const std::string& path, const FileOptions& options,
                                               std::unique_ptr<rocksdb::FSWritableFile>* result,
                                               Debug* dbg) {
  Place place;
  SHIELD_RETURN_IF_ERROR(Find(path, &place));
  return IsMissing(Exists(place))
             ? NewWritableFile(path, options, result, dbg)
             : place.storage->ReopenWritableFile(place.path, options, result, dbg);
}

// The local file system would create a file that it does not find.
#if SHIELD_ROCKSDB_11
IOStatus PlacingFileSystem::SyncFile(const std::string& path, const FileOptions& file_options,
                                     const IOOptions& options, bool use_fsync, Debug* dbg) {
  Place place;
  SHIELD_RETURN_IF_ERROR(Find(path, &place));
  return place.storage->SyncFile(place.path, file_options, options, use_fsync, dbg);
}
#endif

IOStatus PlacingFileSystem::RenameFile(const std::string& from, const std::string& to,
                                       const IOOptions& options, Debug* dbg) {
  Place source;
  SHIELD_RETURN_IF_ERROR(Find(from, &source));
  const bool was_left_behind = source != places_.Home(from);
  const Place target = was_left_behind ? places_.Main(to) : places_.Home(to);
  if (source.storage != target.storage) {
    return NotSupported(from, "a file cannot be renamed to another file system");
  }
  if (!places_.KindAt(from)) {
    SHIELD_RETURN_IF_ERROR(RenameFolder(from, to));
  }
  return CreateAt(to, target, [&] {
    return source.storage->RenameFile(source.path, target.path, options, dbg);
  });
}

// The main folder goes last, so that a checkpoint is whole when it appears.
IOStatus PlacingFileSystem::RenameFolder(const std::string& from, const std::string& to) const {
  const std::vector<Place> sources = places_.Others(from);
  const std::vector<Place> targets = places_.Others(to);
  for (size_t i = 0; i < std::min(sources.size(), targets.size()); ++i) {
    rocksdb::FileSystem& storage = *sources[i].storage;
    SHIELD_RETURN_IF_ERROR(
        UnlessMissing(storage.RenameFile(sources[i].path, targets[i].path, {}, nullptr)));
    SHIELD_RETURN_IF_ERROR(UnlessMissing(SyncFolder(storage, Parent(targets[i].path))));
  }
  return {};
}

IOStatus PlacingFileSystem::LinkFile(const std::string& from, const std::string& to,
                                     const IOOptions& options, Debug* dbg) {
  Place source;
  SHIELD_RETURN_IF_ERROR(Find(from, &source));
  const Place target = places_.Home(to);
  if (source.storage != target.storage) {
    return NotSupported(from, "a file cannot be linked to another file system");
  }
  return CreateAt(to, target,
                  [&] { return source.storage->LinkFile(source.path, target.path, options, dbg); });
}

IOStatus PlacingFileSystem::AreFilesSame(const std::string& first, const std::string& second,
                                         const IOOptions& options, bool* same, Debug* dbg) {
  const Place one = places_.Home(first);
  const Place other = places_.Home(second);
  if (places_.IsRemote(one) || places_.IsRemote(other)) {
    *same = one == other;
    return {};
  }
  return target()->AreFilesSame(one.path, other.path, options, same, dbg);
}

IOStatus PlacingFileSystem::GetAbsolutePath(const std::string& path, const IOOptions& options,
                                            std::string* absolute, Debug* dbg) {
  // RocksDB names info logs after this answer, so a local database keeps getting the stock one.
  if (places_.Main(path) == Place{target(), path}) {
    return target()->GetAbsolutePath(path, options, absolute, dbg);
  }
  *absolute = places_.Absolute(path);
  return {};
}

IOStatus PlacingFileSystem::NewDirectory(const std::string& folder, const IOOptions& options,
                                         std::unique_ptr<rocksdb::FSDirectory>* result,
                                         Debug* dbg) {
  const Place main = places_.Main(folder);
  SHIELD_RETURN_IF_ERROR(main.storage->NewDirectory(main.path, options, result, dbg));
  if (std::vector<Place> others = places_.Others(folder); !others.empty() || main.path != folder) {
    *result = std::make_unique<PlacedDirectory>(std::move(*result), std::move(others));
  }
  return {};
}

IOStatus PlacingFileSystem::GetChildren(const std::string& folder, const IOOptions& options,
                                        std::vector<std::string>* names, Debug* dbg) {
  const Place main = places_.Main(folder);
  SHIELD_RETURN_IF_ERROR(main.storage->GetChildren(main.path, options, names, dbg));
  const auto is_trusted = [this](const std::string& name) { return places_.IsTrusted(name); };
  std::erase_if(*names, is_trusted);
  std::vector<std::string> elsewhere;
  for (const Place& other : places_.Others(folder)) {
    std::vector<std::string> more;
    SHIELD_RETURN_IF_ERROR(
        UnlessMissing(other.storage->GetChildren(other.path, options, &more, dbg)));
    if (other != places_.Of(kPlacedManifest, folder)) {
      std::erase_if(more, is_trusted);
    }
    elsewhere.insert(elsewhere.end(), more.begin(), more.end());
  }
  if (IOStatus status = CheckMarks(places_, folder, *names, elsewhere); !status.ok()) {
    names->clear();
    return status;
  }
  if (!elsewhere.empty()) {
    std::ranges::copy_if(elsewhere, std::back_inserter(*names), [this](const std::string& name) {
      return places_.KindAt(name).has_value();
    });
    std::ranges::sort(*names);
    names->erase(std::ranges::unique(*names).begin(), names->end());
  }
  std::erase_if(*names, IsMark);
  return {};
}

IOStatus PlacingFileSystem::CreateDir(const std::string& folder, const IOOptions& options,
                                      Debug* dbg) {
  const Place main = places_.Main(folder);
  SHIELD_RETURN_IF_ERROR(main.storage->CreateDir(main.path, options, dbg));
  return Spread(folder);
}

IOStatus PlacingFileSystem::DeleteDir(const std::string& folder, const IOOptions& options,
                                      Debug* dbg) {
  const Place main = places_.Main(folder);
  std::vector<Place> all = places_.Others(folder);
  all.insert(all.begin(), main);
  std::vector<Place> ours;
  for (const Place& place : all) {
    std::vector<std::string> names;
    SHIELD_RETURN_IF_ERROR(
        UnlessMissing(place.storage->GetChildren(place.path, options, &names, dbg)));
    for (const std::string& name : names) {
      if (!IsMark(name) && (name != kLockName || place == main)) {
        return IOStatus::IOError("While deleting " + place.path, "Directory not empty");
      }
      ours.push_back(place.Child(name));
    }
  }
  for (const Place& file : ours) {
    SHIELD_RETURN_IF_ERROR(file.storage->DeleteFile(file.path, options, dbg));
  }
  for (const Place& other : places_.Others(folder)) {
    SHIELD_RETURN_IF_ERROR(UnlessMissing(other.storage->DeleteDir(other.path, options, dbg)));
  }
  return main.storage->DeleteDir(main.path, options, dbg);
}

IOStatus PlacingFileSystem::LockFile(const std::string& path, const IOOptions& options,
                                     rocksdb::FileLock** lock, Debug* dbg) {
  const std::string folder = Parent(path);
  SHIELD_RETURN_IF_ERROR(RefuseStrayDatabase(folder));
  std::vector<Place> files{places_.Main(path)};
  for (const Place& other : places_.Others(folder)) {
    SHIELD_RETURN_IF_ERROR(CreateFolders(*other.storage, other.path));
    files.push_back(other.Child(kLockName));
  }
  // A remote lock is taken from its holder, which must not happen if a local one is then refused.
  for (auto file = files.begin(), local_end = file; file != files.end(); ++file) {
    if (!places_.IsRemote(*file)) {
      local_end = std::rotate(local_end, file, file + 1);
    }
  }
  auto locks = std::make_unique<Locks>();
  IOOptions following = options;
  IOStatus status;
  for (const Place& file : files) {
    rocksdb::FileLock* held = nullptr;
    status = file.storage->LockFile(file.path, following, &held, dbg);
    if (!status.ok()) {
      break;
    }
    locks->held.emplace_back(file.storage, held);
    if (places_.IsRemote(file) && following.property_bag.emplace(kLeadingLock, file.path).second) {
      locks->folder = places_.Canonical(folder);
      const std::scoped_lock guard(leases_mutex_);
      leases_[locks->folder] = static_cast<LeasedLock*>(held)->lease;
    }
  }
  if (status.ok()) {
    status = CheckAndMark(places_, folder);
  }
  *lock = locks.release();
  if (!status.ok()) {
    UnlockFile(std::exchange(*lock, nullptr), options, dbg).PermitUncheckedError();
  }
  return status;
}

// RocksDB would start a new database, and delete the old one's tables as garbage.
IOStatus PlacingFileSystem::RefuseStrayDatabase(const std::string& folder) const {
  const Place main = places_.Main(folder);
  const Place trusted = places_.Of(kPlacedManifest, folder);
  if (!places_.IsTrusted(kPlacedManifest) || !Exists(main.Child("CURRENT")).ok() ||
      !IsMissing(Exists(trusted.Child("CURRENT")))) {
    return {};
  }
  return ToIoStatus(folder,
                    {Status::Code::kConflict,
                     "this database is not on the trusted volume yet; move CURRENT, "
                     "IDENTITY, MANIFEST-* and *.log from " +
                         main.path + " to " + trusted.path + ", and run 'shield anchor accept'"});
}

IOStatus PlacingFileSystem::UnlockFile(rocksdb::FileLock* lock, const IOOptions& options,
                                       Debug* dbg) {
  const std::unique_ptr<Locks> locks(static_cast<Locks*>(lock));
  {
    const std::scoped_lock guard(leases_mutex_);
    leases_.erase(locks->folder);
  }
  IOStatus first_failure;
  for (const auto& [storage, held] : locks->held) {
    if (IOStatus status = storage->UnlockFile(held, options, dbg); first_failure.ok()) {
      first_failure = std::move(status);
    }
  }
  return first_failure;
}

std::vector<std::string> PlacingFileSystem::LocalFolders(
    const std::vector<std::string>& folders) const {
  std::vector<std::string> local;
  for (const std::string& folder : folders) {
    if (const Place main = places_.Main(folder); !places_.IsRemote(main)) {
      local.push_back(main.path);
    }
  }
  return local;
}

}  // namespace shield
