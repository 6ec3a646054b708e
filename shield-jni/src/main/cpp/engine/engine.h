#pragma once

#include <memory>
#include <optional>
#include <string>

#include "integrity/backup_file_system.h"
#include "integrity/databases.h"
#include "offload/watching_file_system.h"
#include "placement/page_cache.h"
#include "placement/placing_file_system.h"

namespace shield {

struct EngineSettings {
  // Without a key source, nothing is encrypted or checked. That is for a worker, whose jobs bring
  // their own keys, and for the baseline of benchmarks.
  EncryptionSettings encryption;
  // Null for the local disk.
  std::shared_ptr<rocksdb::FileSystem> local;
  // Whether busy logs on the local disk may be written through a mapping.
  bool maps_wals = true;
  // The next three may be null.
  std::shared_ptr<rocksdb::FileSystem> remote;
  std::shared_ptr<PageCache> cache;
  std::shared_ptr<Watcher> watcher;
  Placement placement;
  AnchorSettings anchoring;
  // On a trusted volume.
  bool writes_plain_logs = false;
};

// Stacks the file systems, for Java and C++ alike. From the top:
//
//   Watching     tells compaction workers of the manifest     only with a watcher
//   PlainLogs    leaves logs in plaintext                     only on a trusted volume
//   Backup       pins and checks backups
//   Integrity    pins and checks open databases
//   Copying      pins checkpoints, exports and restores
//   Encrypting   encrypts and authenticates each file
//   Placing      sends each file to its location
//
// All that one engine makes know of each other's databases. It is thread-safe and cheap to copy,
// and they do not depend on it.
class Engine {
 public:
  explicit Engine(EngineSettings settings);

  // `name` is that of the anchor's record for the databases that are opened through the result. An
  // empty one stands for each database's path. Without one, an anchored database is refused.
  std::shared_ptr<rocksdb::FileSystem> NewFileSystem(const std::optional<std::string>& name) const;
  // Keeps all kinds of file together.
  std::shared_ptr<rocksdb::FileSystem> NewBackupFileSystem() const;
  // For single files, by their locations. It encrypts with `settings`, and knows of no database.
  std::shared_ptr<rocksdb::FileSystem> NewFileSystemOfLocations(
      const EncryptionSettings& settings) const;

  // For a database whose logs and tables are in `folder` too.
  Site SiteOf(const std::optional<std::string>& name, const std::string& folder) const;
  // Null unless the file is of a database that is in use.
  std::shared_ptr<View> ViewOf(const std::string& path) const;

  const EncryptionSettings& encryption() const { return settings_.encryption; }
  const std::shared_ptr<PageCache>& cache() const { return settings_.cache; }
  const PlacingFileSystem& placed() const { return *placed_; }
  // Takes locations for paths.
  const std::shared_ptr<PlacingFileSystem>& unplaced() const { return unplaced_; }

 private:
  EngineSettings settings_;
  std::shared_ptr<PlacingFileSystem> placed_;
  std::shared_ptr<PlacingFileSystem> unplaced_;
  std::shared_ptr<EncryptingFileSystem> files_;
  std::shared_ptr<Copies> copies_;
  std::shared_ptr<Databases> databases_;
  std::shared_ptr<BackupFileSystem::Known> backups_;
};

}  // namespace shield
