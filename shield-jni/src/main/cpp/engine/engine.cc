#include "engine/engine.h"

#include "fs/folders.h"
#include "fs/local_file_system.h"
#include "integrity/copying_file_system.h"
#include "integrity/integrity_file_system.h"
#include "placement/caching_file_system.h"
#include "placement/plain_logs.h"

namespace shield {
namespace {

// The local folders below which SHIELD makes all others itself; see fs/local_file_system.h.
std::vector<std::string> UntrustedLocalRoots(const Placement& placement) {
  constexpr std::string_view kLocal = "file:";
  std::vector<std::string> roots;
  const auto add = [&](const std::string& location) {
    if (location.starts_with(kLocal) &&
        location.find_first_not_of('/', kLocal.size()) != std::string::npos) {
      roots.push_back(location.substr(kLocal.size()));
    }
  };
  add(placement.root);
  for (size_t kind = placement.trusted ? kPlacedTables : 0; kind < placement.kinds.size(); ++kind) {
    add(placement.kinds.at(kind));
  }
  return roots;
}

}  // namespace

Engine::Engine(EngineSettings settings) : settings_(std::move(settings)) {
  settings_.placement.salvage = settings_.encryption.salvage;
  const Placement& placement = settings_.placement;
  if (settings_.local == nullptr) {
    // Only frames show where a mapped log ends.
    const bool has_frames =
        settings_.encryption.key_source != nullptr && !settings_.writes_plain_logs;
    settings_.local =
        LocalFileSystem(settings_.maps_wals && has_frames, UntrustedLocalRoots(placement));
  }
  placed_ = std::make_shared<PlacingFileSystem>(
      settings_.local,
      settings_.cache == nullptr
          ? settings_.remote
          : std::make_shared<CachingFileSystem>(settings_.remote, settings_.cache),
      placement);
  unplaced_ = std::make_shared<PlacingFileSystem>(
      settings_.local, settings_.remote,
      Placement{.salvage = placement.salvage, .logs_required = placement.logs_required});
  files_ = std::make_shared<EncryptingFileSystem>(placed_, settings_.encryption);
  copies_ = std::make_shared<Copies>(placed_->places());
  databases_ = std::make_shared<Databases>(placed_->places(), copies_);
  backups_ = std::make_shared<BackupFileSystem::Known>(placed_->places());
}

std::shared_ptr<rocksdb::FileSystem> Engine::NewFileSystem(
    const std::optional<std::string>& name) const {
  std::shared_ptr<rocksdb::FileSystem> top = placed_;
  if (settings_.encryption.key_source != nullptr) {
    const auto site_of = [engine = *this, name](const std::string& folder) {
      return engine.SiteOf(name, folder);
    };
    top = std::make_shared<CopyingFileSystem>(files_, copies_);
    top = std::make_shared<IntegrityFileSystem>(top, site_of, databases_, copies_);
    top = std::make_shared<BackupFileSystem>(top, files_, copies_, backups_);
    if (settings_.placement.trusted) {
      top = std::make_shared<PlainLogs>(top, files_->opener(), settings_.writes_plain_logs);
    }
  }
  return settings_.watcher == nullptr
             ? top
             : std::make_shared<WatchingFileSystem>(top, placed_, settings_.watcher);
}

std::shared_ptr<rocksdb::FileSystem> Engine::NewBackupFileSystem() const {
  EngineSettings together = settings_;
  together.placement = {.root = settings_.placement.root};
  together.cache = nullptr;
  together.watcher = nullptr;
  return Engine(std::move(together)).NewFileSystem(std::nullopt);
}

std::shared_ptr<rocksdb::FileSystem> Engine::NewFileSystemOfLocations(
    const EncryptionSettings& settings) const {
  if (settings.key_source == nullptr) {
    return unplaced_;
  }
  return std::make_shared<EncryptingFileSystem>(unplaced_, settings);
}

Site Engine::SiteOf(const std::optional<std::string>& name, const std::string& folder) const {
  const std::string place = placed_->places().Canonical(folder);
  return {.files = files_,
          .settings = settings_.anchoring,
          .name = name && name->empty() ? place : name.value_or(""),
          .place = place,
          .folder = WithSlash(folder),
          .wal_folder = WithSlash(folder),
          .table_folders = {WithSlash(folder)},
          .logs_required = settings_.placement.logs_required,
          .has_trusted_volume = settings_.placement.trusted};
}

std::shared_ptr<View> Engine::ViewOf(const std::string& path) const {
  const std::shared_ptr<Database> database = databases_->Of(path);
  return database == nullptr ? nullptr : database->view();
}

}  // namespace shield
