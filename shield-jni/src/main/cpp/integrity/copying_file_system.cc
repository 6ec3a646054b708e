#include "integrity/copying_file_system.h"

#include <algorithm>

#include "fs/file_names.h"
#include "fs/folders.h"
#include "integrity/adoption.h"
#include "integrity/pinned_reader.h"

namespace shield {

namespace {

using rocksdb::IOStatus;

// The last two folders that this thread has listed. A restore lists its target and the archive
// beside its logs, to empty them. It lists the archive last only if it keeps the logs.
struct Listings {
  std::string before;
  std::string last;
  // When the last one was listed.
  uint64_t time = 0;
};

thread_local Listings listings;

// A host may write a file as NAME.tmp first.
bool IsWorthRemembering(std::string_view path) {
  const std::string_view name = BaseName(path);
  return name.ends_with(".tmp") || name.starts_with("OPTIONS-") || name == "CURRENT" ||
         TableNumber(name) || KindOf(name) < FileKind::kInfoLog;
}

// Takes the manifest out of `pins`, along with all that a manifest does not pin.
std::optional<PinnedManifest> TakeManifest(Pins* pins) {
  std::optional<PinnedManifest> manifest;
  std::erase_if(*pins, [&manifest](const auto& file) {
    if (const std::optional<uint64_t> number = ManifestNumber(file.first)) {
      manifest = {.pin = file.second, .number = *number};
    }
    return !TableNumber(file.first) && !WalNumber(file.first) && !OptionsNumber(file.first);
  });
  return manifest;
}

// A restore may keep tables that RocksDB has found to be those of the backup, and may keep the
// logs.
IOStatus PinWhatWasKept(const Site& site, const PinnedManifest& copied, bool keeps_logs,
                        Pins* pins) {
  const std::string path = site.ManifestPath(copied.number);
  OpenedFile file;
  Manifest manifest;
  SHIELD_RETURN_IF_ERROR(OpenPinned(site, path, copied.pin, &file));
  SHIELD_RETURN_IF_ERROR(manifest.Read(path, file, OnDamage::kFail));
  for (const std::string& name : manifest.live.Names()) {
    if (!pins->contains(name)) {
      SHIELD_RETURN_IF_ERROR(
          OpenPinned(site, site.folder + name, {.match = Pin::Match::kAny}, &file));
      SHIELD_RETURN_IF_ERROR(PinAsFound(site, site.folder + name, file, &(*pins)[name]));
    }
  }
  LogSurvey logs;
  SHIELD_RETURN_IF_ERROR(
      keeps_logs ? logs.Take(site, Strictness::kAsFound, manifest, false, nullptr) : IOStatus());
  for (const auto& [name, pin] : logs.needed()) {
    if (pins->emplace(name, pin).second) {
      SHIELD_RETURN_IF_ERROR(SyncStoredFile(site.storage(), site.wal_folder + name));
    }
  }
  return {};
}

}  // namespace

IOStatus CopyingFileSystem::NewRandomAccessFile(
    const std::string& path, const FileOptions& options,
    std::unique_ptr<rocksdb::FSRandomAccessFile>* result, Debug* dbg) {
  const std::optional<Pin> pin = TableNumber(path) ? copies_->FindExported(path) : std::nullopt;
  if (!pin) {
    return target()->NewRandomAccessFile(path, options, result, dbg);
  }
  const Site site = SiteOfCopy(FolderOrDot(path));
  OpenedFile file;
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, site.opener().ReadHeader(path, options, &file)));
  SHIELD_RETURN_IF_ERROR(UnlockPinned(site, path, pin, &file));
  return NewWholeReader(site, path, file, *pin, result);
}

IOStatus CopyingFileSystem::NewWritableFile(const std::string& path, const FileOptions& options,
                                            std::unique_ptr<rocksdb::FSWritableFile>* result,
                                            Debug* /*dbg*/) {
  std::unique_ptr<WritableFile> file;
  FileKeys keys;
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, files_->Create(path, options, &file, &keys)));
  if (IsWorthRemembering(path)) {
    copies_->Take(path);
    file->OnClose([copies = copies_, path, pin = Pin::Of(keys)](uint64_t length) {
      copies->Put(path, pin.WithExactly(length));
    });
  }
  *result = std::move(file);
  return {};
}

IOStatus CopyingFileSystem::DeleteFile(const std::string& path, const IOOptions& options,
                                       Debug* dbg) {
  copies_->Take(path);
  return target()->DeleteFile(path, options, dbg);
}

IOStatus CopyingFileSystem::RenameFile(const std::string& from, const std::string& to,
                                       const IOOptions& options, Debug* dbg) {
  if (BaseName(from) == "CURRENT.tmp" && BaseName(to) == "CURRENT") {
    SHIELD_RETURN_IF_ERROR(CommitRestore(std::string(Folder(to))));
  } else if (from.ends_with(".tmp")) {
    SHIELD_RETURN_IF_ERROR(CommitFolder(from, to));
  }
  SHIELD_RETURN_IF_ERROR(target()->RenameFile(from, to, options, dbg));
  copies_->Take(to);
  if (const std::optional<Pin> pin = copies_->Take(from); pin && IsWorthRemembering(to)) {
    copies_->Put(to, *pin);
  }
  return {};
}

IOStatus CopyingFileSystem::LinkFile(const std::string& from, const std::string& to,
                                     const IOOptions& options, Debug* dbg) {
  SHIELD_RETURN_IF_ERROR(target()->LinkFile(from, to, options, dbg));
  copies_->Take(to);
  if (const std::optional<Pin> pin = copies_->Find(from)) {
    copies_->Put(to, *pin);
  }
  return {};
}

IOStatus CopyingFileSystem::CreateDir(const std::string& folder, const IOOptions& options,
                                      Debug* dbg) {
  SHIELD_RETURN_IF_ERROR(target()->CreateDir(folder, options, dbg));
  copies_->TakeFolder(folder);
  return {};
}

IOStatus CopyingFileSystem::GetChildren(const std::string& folder, const IOOptions& options,
                                        std::vector<std::string>* names, Debug* dbg) {
  listings = {.before = listings.last, .last = folder + "/", .time = copies_->now()};
  return target()->GetChildren(folder, options, names, dbg);
}

Site CopyingFileSystem::SiteOfCopy(const std::string& folder) const {
  return {.files = files_,
          .folder = WithSlash(folder),
          .wal_folder = WithSlash(folder),
          .remedy = "something has changed the copy, so make it again"};
}

IOStatus CopyingFileSystem::CommitFolder(const std::string& from, const std::string& to) const {
  Pins pins = copies_->TakeFolder(from);
  if (std::optional<PinnedManifest> manifest = TakeManifest(&pins)) {
    return RewriteManifest(SiteOfCopy(from), pins, &*manifest);
  }
  for (const auto& [name, pin] : pins) {
    copies_->Put(WithSlash(to) + name, pin, true);
  }
  return {};
}

IOStatus CopyingFileSystem::CommitRestore(const std::string& folder) const {
  constexpr std::string_view kArchive = "archive/";
  const Listings seen = std::exchange(listings, {});
  const bool keeps_logs = seen.before == folder;
  const std::string& archive = keeps_logs ? seen.last : seen.before;
  if ((!keeps_logs && seen.last != folder) || !archive.ends_with(kArchive)) {
    return {};
  }
  Site site = SiteOfCopy(folder);
  site.wal_folder = archive.substr(0, archive.size() - kArchive.size());
  Pins pins = copies_->TakeFolder(folder, seen.time);
  pins.merge(copies_->TakeFolder(site.wal_folder, seen.time));
  std::optional<PinnedManifest> manifest = TakeManifest(&pins);
  if (!manifest) {
    return site.Mismatch(folder, "a restored manifest", "none");
  }
  SHIELD_RETURN_IF_ERROR(PinWhatWasKept(site, *manifest, keeps_logs, &pins));
  SHIELD_RETURN_IF_ERROR(SyncFolder(site.storage(), site.wal_folder));
  return RewriteManifest(site, pins, &*manifest);
}

}  // namespace shield
