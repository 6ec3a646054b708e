// The calls of IntegrityFileSystem that read.

#include <algorithm>
#include <charconv>

#include "fs/file_names.h"
#include "fs/folders.h"
#include "fs/readable_files.h"
#include "fs/rocksdb_versions.h"
#include "fs/stored_size.h"
#include "integrity/integrity_file_system.h"
#include "integrity/pinned_reader.h"

namespace shield {
namespace {

using rocksdb::IOStatus;

constexpr const char* kForInstance = "shield.instance";

bool IsCurrent(const std::string& path) { return BaseName(path) == "CURRENT"; }

IOStatus OpenWhole(View& view, const std::string& path, const rocksdb::FileOptions& options,
                   std::unique_ptr<rocksdb::FSRandomAccessFile>* result) {
  OpenedFile file;
  Pin pin;
  SHIELD_RETURN_IF_ERROR(view.Open(path, options, &file, &pin));
  return NewWholeReader(*view.site(), path, file, pin, result);
}

}  // namespace

rocksdb::FileOptions IntegrityFileSystem::OptimizeForManifestRead(
    const FileOptions& options) const {
  FileOptions marked = target()->OptimizeForManifestRead(options);
  marked.io_options.property_bag[kForInstance];
  return marked;
}

IOStatus IntegrityFileSystem::NewSequentialFile(const std::string& path, const FileOptions& options,
                                                std::unique_ptr<rocksdb::FSSequentialFile>* result,
                                                Debug* dbg) {
  if (IsCurrent(path)) {
    return OpenCurrent(path, options, result);
  }
  if (ManifestNumber(path)) {
    return OpenManifest(path, options, result);
  }
  if (!WalNumber(path)) {
    return NewSequentialOver(*this, path, options, result);
  }
  std::shared_ptr<Database> database = ForReading(path);
  return database == nullptr ? target()->NewSequentialFile(path, options, result, dbg)
                             : PinnedReader::Open(std::move(database), path, false, result);
}

IOStatus IntegrityFileSystem::NewRandomAccessFile(
    const std::string& path, const FileOptions& options,
    std::unique_ptr<rocksdb::FSRandomAccessFile>* result, Debug* dbg) {
  if (const std::shared_ptr<Database> database = ForReading(path)) {
    if (!IsCurrent(path)) {
      return OpenWhole(*database->view(), path, options, result);
    }
    // RocksDB opens it this way only to see whether direct I/O works, and under salvage it may be
    // lost.
    if (const std::shared_ptr<Writer> writer = database->writer();
        writer != nullptr && writer->site()->is_salvage()) {
      return target()->NewRandomAccessFile(writer->site()->ManifestPath(writer->manifest()),
                                           options, result, dbg);
    }
  } else if (OptionsNumber(path) &&
             target()->FileExists(std::string(Folder(path)) + "CURRENT", {}, dbg).ok()) {
    // Options are loaded before the anchor's name is known. The open that follows asks the anchor.
    Site site = site_of_(FolderOrDot(path));
    site.settings.anchor = nullptr;
    Follower follower(site, copies_);
    return site.is_salvage() || IsCopiedByContent(site)
               ? target()->NewRandomAccessFile(path, options, result, dbg)
               : OpenWhole(follower, path, options, result);
  }
  return target()->NewRandomAccessFile(path, options, result, dbg);
}

IOStatus IntegrityFileSystem::FileExists(const std::string& path, const IOOptions& options,
                                         Debug* dbg) {
  std::optional<bool> exists;
  if (const std::shared_ptr<Database> database = IsCurrent(path) ? databases_->Of(path) : nullptr) {
    SHIELD_RETURN_IF_ERROR(database->AskedForCurrent(&exists));
  }
  if (!exists) {
    return target()->FileExists(path, options, dbg);
  }
  return *exists ? IOStatus() : IOStatus::NotFound();
}

IOStatus IntegrityFileSystem::GetFileSize(const std::string& path, const IOOptions& options,
                                          uint64_t* size, Debug* dbg) {
  if (const auto length = options.property_bag.find(kStoredSizeForCopy);
      length != options.property_bag.end()) {
    return GetStoredSize(path, length->second, size);
  }
  const std::shared_ptr<Database> database = IsCurrent(path) ? nullptr : databases_->Of(path);
  const std::shared_ptr<View> view =
      database == nullptr || database->families == 0 ? nullptr : database->view();
  const std::optional<Pin> pin = view == nullptr || IsArchived(*view->site(), path)
                                     ? std::nullopt
                                     : view->Find(PinnedName(path));
  if (!pin || pin->match == Pin::Match::kAny || pin->end == Pin::End::kGone) {
    return target()->GetFileSize(path, options, size, dbg);
  }
  const bool is_writer = view == database->writer();
  const bool is_exact = pin->end == Pin::End::kExact;
  // A secondary instance takes a table of the wrong size for one that the writer has deleted.
  if (TableNumber(path) && is_exact) {
    OpenedFile file;
    SHIELD_RETURN_IF_ERROR(view->UnlessLost(
        path, ToIoStatus(path, view->site()->opener().ReadHeader(path, Buffered(), &file))));
    SHIELD_RETURN_IF_ERROR(CheckHeader(*view->site(), path, pin, file));
  } else if (TableNumber(path) && !is_writer) {
    std::unique_ptr<rocksdb::FSRandomAccessFile> table;
    SHIELD_RETURN_IF_ERROR(OpenWhole(*view, path, Buffered(), &table));
    return SizeOf(*table, size);
  } else if (!is_exact && !(is_writer && WalNumber(path) && view->Needs(PinnedName(path)))) {
    return view->UnlessLost(path, target()->GetFileSize(path, options, size, dbg));
  }
  *size = pin->length;
  return {};
}

IOStatus IntegrityFileSystem::GetChildren(const std::string& folder, const IOOptions& options,
                                          std::vector<std::string>* names, Debug* dbg) {
  // Whatever else reads logs lists them in this way first.
  if (!options.do_not_recurse) {
    Replay::EndOnThisThread();
  }
  const IOStatus status = List(folder, options, names, dbg);
  const std::shared_ptr<Database> database =
      status.ok() ? nullptr : databases_->In(folder, Databases::Role::kLogs);
  return database == nullptr ? status : database->NoteUseOfLogs(status);
}

// RocksDB replays the logs that it is shown here. DestroyDB lists with recursion, and must see all.
IOStatus IntegrityFileSystem::List(const std::string& folder, const IOOptions& options,
                                   std::vector<std::string>* names, Debug* dbg) {
  SHIELD_RETURN_IF_ERROR(options.do_not_recurse ? databases_->NoteListing(folder) : IOStatus());
  IOStatus listed = target()->GetChildren(folder, options, names, dbg);
  SHIELD_RETURN_IF_ERROR(UnlessMissing(listed));
  if (const std::shared_ptr<Database> owner = databases_->In(folder, Databases::Role::kTables)) {
    std::erase_if(*names, HasHugeNumber);
    const std::shared_ptr<Writer> writer = owner->writer();
    if (const std::optional<std::string> decoy =
            writer == nullptr ? std::nullopt : writer->Decoy()) {
      names->push_back(*decoy);
    }
  }
  const std::shared_ptr<Database> database = databases_->In(folder, Databases::Role::kLogs);
  if (database == nullptr || database->IsUnchecked()) {
    return listed;
  }
  const std::shared_ptr<View> view = database->view();
  std::vector<std::string> logs;
  if (options.do_not_recurse || view == database->writer()) {
    SHIELD_RETURN_IF_ERROR(view->Logs(&logs));
    if (!view->site()->has_trusted_volume) {
      std::erase_if(*names, [](const std::string& name) { return WalNumber(name).has_value(); });
    }
  } else {
    logs = view->KnownLogs();
  }
  names->insert(names->end(), logs.begin(), logs.end());
  std::ranges::sort(*names);
  names->erase(std::ranges::unique(*names).begin(), names->end());
  return listed;
}

std::shared_ptr<Database> IntegrityFileSystem::ForReading(const std::string& path) const {
  const std::shared_ptr<Database> database = databases_->Of(path);
  return database == nullptr || database->IsUnchecked() ? nullptr : database;
}

// For a database that is not in use, the survey comes with the manifest. If that will not be
// reached, the survey says best what is wrong.
IOStatus IntegrityFileSystem::OpenCurrent(
    const std::string& path, const FileOptions& options,
    std::unique_ptr<rocksdb::FSSequentialFile>* result) const {
  std::shared_ptr<Database> database = databases_->Of(path);
  if (database == nullptr || database->IsUnchecked()) {
    IOStatus opened = target()->NewSequentialFile(path, options, result, nullptr);
    if (opened.ok() || opened.GetRetryable() || database != nullptr) {
      return opened;
    }
    database = std::make_shared<Database>(site_of_(FolderOrDot(path)), copies_);
  }
  uint64_t manifest = 0;
  SHIELD_RETURN_IF_ERROR(database->Current(database->families > 0, &manifest));
  if (manifest == 0) {
    return IOStatus::PathNotFound(path, "No such file or directory");
  }
  SHIELD_RETURN_IF_ERROR(database->PrepareCatchUp());
  *result = NewCurrentReader(manifest);
  return {};
}

IOStatus IntegrityFileSystem::OpenManifest(
    const std::string& path, const FileOptions& options,
    std::unique_ptr<rocksdb::FSSequentialFile>* result) const {
  const bool is_for_instance = options.io_options.property_bag.contains(kForInstance);
  std::shared_ptr<Database> database = databases_->Of(path);
  if (database != nullptr && database->IsUnchecked()) {
    return target()->NewSequentialFile(path, options, result, nullptr);
  }
  if (database == nullptr || !database->view()->Needs(PinnedName(path))) {
    const Site site = site_of_(FolderOrDot(path));
    uint64_t current = 0;
    // Whoever copies a folder may come across other manifests than the one that counts.
    if (database == nullptr && !is_for_instance &&
        (!ReadCurrent(site, &current).ok() || current != ManifestNumber(path) ||
         IsCopiedByContent(site))) {
      return target()->NewSequentialFile(path, options, result, nullptr);
    }
    database = databases_->Enter(site);
    if (is_for_instance) {
      Databases::GuessWalFolder(*database);
    }
    SHIELD_RETURN_IF_ERROR(database->Current(is_for_instance || database->families > 0, &current));
    if (current != ManifestNumber(path) && database->writer() == nullptr && !site.is_salvage()) {
      return IOStatus::PathNotFound(path, "CURRENT no longer names it");
    }
  }
  SHIELD_RETURN_IF_ERROR(PinnedReader::Open(database, path, is_for_instance, result));
  if (is_for_instance) {
    Databases::NoteManifestOpened(database);
  }
  return {};
}

IOStatus IntegrityFileSystem::GetStoredSize(const std::string& path, const std::string& length,
                                            uint64_t* size) const {
  const std::shared_ptr<Database> database = databases_->Of(path);
  std::optional<uint64_t> known;
  if (const std::shared_ptr<Writer> writer = database == nullptr ? nullptr : database->writer()) {
    uint64_t content_bytes = 0;
    std::from_chars(length.data(), length.data() + length.size(), content_bytes);
    SHIELD_RETURN_IF_ERROR(writer->StoredSize(path, content_bytes, &known));
  }
  if (known) {
    *size = *known;
    return {};
  }
  // HDFS knows the size of a growing file only once it is open.
  OpenedFile file;
  SHIELD_RETURN_IF_ERROR(
      ToIoStatus(path, site_of_(FolderOrDot(path)).opener().ReadHeader(path, Buffered(), &file)));
  return ToIoStatus(path, file.stored->Size(size));
}

}  // namespace shield
