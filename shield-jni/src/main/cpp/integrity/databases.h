#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "integrity/database.h"
#include "placement/places.h"

namespace shield {

// Tells whose a file is, for all the file systems of one engine. It knows a database only while
// something uses it, since hosts delete and refill folders in between. Thread-safe.
//
// RocksDB shows a database's folders only in passing, in a fixed order of calls on one thread:
//
//   a writer:   validates its options, creates its folders, takes the lock
//   any open:   opens the manifest, registers its first column family's folders, reads the
//               manifest, and lists the folder of its logs "without recursion"
//   a family:   is added to the manifest, or read from it, and registers its folders
class Databases {
 public:
  using IOStatus = rocksdb::IOStatus;
  // kMain is for CURRENT, manifests and options.
  enum class Role : uint8_t { kMain, kLogs, kTables };

  Databases(Places places, std::shared_ptr<const Copies> copies)
      : places_(std::move(places)), copies_(std::move(copies)) {}

  // Null if the file or folder is of no database that is in use.
  std::shared_ptr<Database> Of(const std::string& path) const;
  std::shared_ptr<Database> In(const std::string& folder, Role role) const;
  // The database in the folder of `site`, which is in use for as long as the result is held.
  std::shared_ptr<Database> Enter(const Site& site);

  // The steps above.
  static void NoteOptions(const rocksdb::DBOptions& options,
                          const rocksdb::ColumnFamilyOptions& family_options);
  static void NoteFolderCreated(const std::string& folder);
  void Locked(Site site, const rocksdb::FileLock* lock);
  // Null unless `lock` is that of a database.
  std::shared_ptr<Database> Unlocking(const rocksdb::FileLock* lock);
  // Java and shield::CheckOptions validate the options of a follower too, so that this can tell.
  static void GuessWalFolder(Database& database);
  static void NoteManifestOpened(const std::shared_ptr<Database>& database);
  static void NoteManifestUsed(const std::shared_ptr<Database>& database);
  void Register(const std::vector<std::string>& table_folders);
  void Unregister(const std::vector<std::string>& table_folders);
  IOStatus NoteListing(const std::string& folder);

 private:
  using Key = std::pair<Role, std::string>;

  std::shared_ptr<Database> Find(const Key& key) const;
  // False if another database has the folder.
  bool Assign(const std::string& folder, Role role, const std::shared_ptr<Database>& database);

  const Places places_;
  const std::shared_ptr<const Copies> copies_;
  mutable std::mutex mutex_;
  // By canonical folder.
  std::map<Key, std::weak_ptr<Database>> catalog_;
  std::map<const rocksdb::FileLock*, std::shared_ptr<Database>> locks_;
  std::multimap<std::string, std::shared_ptr<Database>> families_;
};

}  // namespace shield
