#include "integrity/databases.h"

#include "fs/file_names.h"
#include "fs/folders.h"
#include "fs/rocksdb_versions.h"

namespace shield {

namespace {

using rocksdb::IOStatus;

// What RocksDB has lately shown on this thread.
struct Shown {
  enum class Step : uint8_t { kNone, kOpenedManifest, kRegistered };

  // Options may be validated for no open. Only a folder that is then created counts.
  std::string wal_folder;
  std::set<std::string> table_folders;
  std::set<std::string> created;
  bool may_create = false;
  bool may_skip_manifest = false;
  bool lists_table_folders = false;
  // The database that these options turned out to be for. A read-only open may recover it twice.
  std::string place;

  std::weak_ptr<Database> database;
  Step step = Step::kNone;
  // A folder of the instance that is being opened, which another database has.
  std::string shared_folder;
};

thread_local Shown shown;

}  // namespace

std::shared_ptr<Database> Databases::Of(const std::string& path) const {
  const std::string folder = FolderOrDot(path);
  if (TableNumber(path)) {
    return In(folder, Role::kTables);
  }
  if (WalNumber(path)) {
    const std::shared_ptr<Database> database = In(folder, Role::kLogs);
    return database == nullptr && folder.ends_with("/archive/") ? In(folder + "..", Role::kLogs)
                                                                : database;
  }
  return ManifestNumber(path) || OptionsNumber(path) || BaseName(path) == "CURRENT"
             ? In(folder, Role::kMain)
             : nullptr;
}

std::shared_ptr<Database> Databases::In(const std::string& folder, Role role) const {
  const Key key{role, places_.Canonical(folder)};
  const std::scoped_lock lock(mutex_);
  return Find(key);
}

std::shared_ptr<Database> Databases::Enter(const Site& site) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Database> database = Find({Role::kMain, site.place});
  if (database == nullptr) {
    std::erase_if(catalog_, [](const auto& entry) { return entry.second.expired(); });
    database = std::make_shared<Database>(site, copies_);
    Assign(site.folder, Role::kMain, database);
    Assign(site.folder, Role::kTables, database);
  }
  return database;
}

void Databases::NoteOptions(const rocksdb::DBOptions& options,
                            const rocksdb::ColumnFamilyOptions& family_options) {
  shown.wal_folder = options.wal_dir;
  shown.may_create = options.create_if_missing;
  shown.may_skip_manifest = MaySkipManifest(options);
  shown.lists_table_folders = ListsTableFolders(options);
  shown.place.clear();
  shown.created.clear();
  for (const auto* paths : {&options.db_paths, &family_options.cf_paths}) {
    for (const rocksdb::DbPath& path : *paths) {
      shown.table_folders.insert(WithSlash(path.path));
    }
  }
}

void Databases::NoteFolderCreated(const std::string& folder) {
  if (const std::string name = WithSlash(folder);
      name == WithSlash(shown.wal_folder) || shown.table_folders.contains(name)) {
    shown.created.insert(name);
  }
}

void Databases::Locked(Site site, const rocksdb::FileLock* lock) {
  const Shown options = std::exchange(shown, {});
  shown.lists_table_folders = options.lists_table_folders;
  site.may_create = options.may_create;
  site.may_skip_manifest = options.may_skip_manifest;
  site.logs_required = true;
  if (options.created.contains(WithSlash(options.wal_folder))) {
    site.wal_folder = WithSlash(options.wal_folder);
  }
  const std::shared_ptr<Database> database = Enter(site);
  std::unique_lock guard(mutex_);
  for (const std::string& folder : options.table_folders) {
    if (options.created.contains(folder) && Assign(folder, Role::kTables, database)) {
      site.table_folders.insert(folder);
    }
  }
  Assign(site.wal_folder, Role::kLogs, database);
  locks_[lock] = database;
  guard.unlock();
  const std::string wal_folder = places_.Canonical(site.wal_folder);
  database->Locked(std::move(site), wal_folder);
}

std::shared_ptr<Database> Databases::Unlocking(const rocksdb::FileLock* lock) {
  const std::scoped_lock guard(mutex_);
  const auto held = locks_.extract(lock);
  return held.empty() ? nullptr : held.mapped();
}

void Databases::GuessWalFolder(Database& database) {
  if (const std::string before = std::exchange(shown.place, database.place());
      !before.empty() && before != shown.place) {
    shown.wal_folder.clear();
    shown.lists_table_folders = false;
  }
  if (!shown.wal_folder.empty()) {
    database.GuessWalFolder(shown.wal_folder);
  }
}

void Databases::NoteManifestOpened(const std::shared_ptr<Database>& database) {
  shown.database = database;
  shown.step = Shown::Step::kOpenedManifest;
  shown.shared_folder.clear();
}

void Databases::NoteManifestUsed(const std::shared_ptr<Database>& database) {
  if (shown.step == Shown::Step::kOpenedManifest || shown.database.lock() != database) {
    shown.step = Shown::Step::kNone;
  }
  shown.database = database;
}

void Databases::Register(const std::vector<std::string>& table_folders) {
  const std::string first = places_.Canonical(table_folders.at(0));
  const std::shared_ptr<Database> last = shown.database.lock();
  const bool is_opening = shown.step != Shown::Step::kNone;
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Database> owner = Find({Role::kTables, first});
  if (owner == nullptr && last != nullptr && Find({Role::kMain, last->place()}) == last) {
    owner = last;
  }
  if (owner == nullptr) {
    return;
  }
  for (const std::string& folder : table_folders) {
    if ((!Assign(folder, Role::kTables, owner) || owner != last) && is_opening) {
      shown.shared_folder = folder;
    }
  }
  shown.step = is_opening ? Shown::Step::kRegistered : Shown::Step::kNone;
  owner->AddTableFolders(table_folders);
  ++owner->families;
  families_.emplace(first, std::move(owner));
}

void Databases::Unregister(const std::vector<std::string>& table_folders) {
  shown.step = Shown::Step::kNone;
  const std::string first = places_.Canonical(table_folders.at(0));
  const std::scoped_lock lock(mutex_);
  if (const auto family = families_.find(first); family != families_.end()) {
    --family->second->families;
    families_.erase(family);
  }
}

IOStatus Databases::NoteListing(const std::string& folder) {
  const std::shared_ptr<Database> database = shown.database.lock();
  if (shown.step != Shown::Step::kRegistered || database == nullptr) {
    return {};
  }
  // Before RocksDB 11, skip_checking_sst_file_sizes_on_db_open lists the folders of tables first.
  if (shown.lists_table_folders && In(folder, Role::kTables) == database &&
      places_.Canonical(folder) != places_.Canonical(database->view()->site()->wal_folder)) {
    return {};
  }
  shown.step = Shown::Step::kNone;
  SHIELD_RETURN_IF_ERROR(database->ExpectLogsIn(folder, places_.Canonical(folder)));
  const std::scoped_lock lock(mutex_);
  const std::string shared = Assign(folder, Role::kLogs, database) ? shown.shared_folder : folder;
  return shared.empty() ? IOStatus()
                        : ToIoStatus(shared, {Status::Code::kConflict,
                                              "another open database keeps its files there; give "
                                              "each its own wal_dir, db_paths and cf_paths"});
}

std::shared_ptr<Database> Databases::Find(const Key& key) const {
  const auto found = catalog_.find(key);
  return found == catalog_.end() ? nullptr : found->second.lock();
}

bool Databases::Assign(const std::string& folder, Role role,
                       const std::shared_ptr<Database>& database) {
  std::weak_ptr<Database>& holder = catalog_[{role, places_.Canonical(folder)}];
  if (holder.expired()) {
    holder = database;
  }
  return holder.lock() == database;
}

}  // namespace shield
