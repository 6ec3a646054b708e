#include "anchor/anchoring_file_system.h"

#include <algorithm>
#include <array>

#include "anchor/anchored_log.h"
#include "anchor/anchored_reader.h"
#include "fs/folders.h"
#include "fs/readable_files.h"

namespace shield {
namespace {

using rocksdb::IOStatus;

bool IsCurrent(const std::string& path) { return BaseName(path) == "CURRENT"; }

// RocksDB counts on from the highest number that it sees, and would skip new logs once that
// wrapped.
bool HasHugeNumber(std::string_view name) {
  constexpr size_t kMostDigits = 18;
  size_t digits = 0;
  return std::ranges::any_of(name, [&digits](char c) {
    digits = c >= '0' && c <= '9' ? digits + 1 : 0;
    return digits > kMostDigits;
  });
}

IOStatus AuthenticateSize(rocksdb::FSRandomAccessFile& file) {
  uint64_t size = 0;
  SHIELD_RETURN_IF_ERROR(SizeOf(file, &size));
  std::array<char, 2> scratch{};
  rocksdb::Slice last;
  return file.Read(size - std::min<uint64_t>(size, 1), scratch.size(), {}, &last, scratch.data(),
                   nullptr);
}

IOStatus Rewritten(const std::string& path) {
  return NotSupported(path, "a file of an anchored database is written only once");
}

}  // namespace

IOStatus AnchoringFileSystem::NewSequentialFile(const std::string& path, const FileOptions& options,
                                                std::unique_ptr<rocksdb::FSSequentialFile>* result,
                                                Debug* dbg) {
  std::shared_ptr<View> view;
  SHIELD_RETURN_IF_ERROR(databases_->ForReading(path, &view));
  if (view != nullptr && TableNumber(path)) {
    FileOptions unmapped = options;
    unmapped.use_mmap_reads = false;
    std::unique_ptr<rocksdb::FSRandomAccessFile> table;
    SHIELD_RETURN_IF_ERROR(OpenTable(*view, path, unmapped, &table));
    *result = std::make_unique<SequentialFile>(std::move(table));
    return {};
  }
  if (view == nullptr || !view->is_anchored()) {
    return target()->NewSequentialFile(path, options, result, dbg);
  }
  if (!IsCurrent(path)) {
    return AnchoredReader::Open(view, path, result);
  }
  std::shared_ptr<const Record> record;
  SHIELD_RETURN_IF_ERROR(view->Latest(&record));
  const uint64_t manifest = record->manifests.front().log.number;
  if (manifest == 0) {
    return IOStatus::PathNotFound(path, "No such file or directory");
  }
  *result = std::make_unique<CurrentReader>(manifest);
  return {};
}

// RocksDB opens CURRENT this way only to see whether direct I/O works, and logs never.
IOStatus AnchoringFileSystem::NewRandomAccessFile(
    const std::string& path, const FileOptions& options,
    std::unique_ptr<rocksdb::FSRandomAccessFile>* result, Debug* dbg) {
  const std::shared_ptr<View> view = IsCurrent(path) ? nullptr : databases_->Of(path);
  if (view != nullptr && TableNumber(path)) {
    return OpenTable(*view, path, options, result);
  }
  return view != nullptr && view->is_anchored()
             ? NotSupported(path, "an anchored log is read only in order")
             : target()->NewRandomAccessFile(path, options, result, dbg);
}

IOStatus AnchoringFileSystem::OpenTable(
    View& view, const std::string& path, const FileOptions& options,
    std::unique_ptr<rocksdb::FSRandomAccessFile>* result) const {
  OpenedFile file;
  const IOStatus opened = ToIoStatus(path, files_->opener()->Open(path, options, &file));
  if (IsMissing(opened)) {
    SHIELD_RETURN_IF_ERROR(view.CheckTable(path, nullptr));
  }
  SHIELD_RETURN_IF_ERROR(opened);
  SHIELD_RETURN_IF_ERROR(view.CheckTable(path, &file.keys.id));
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, files_->NewReader(path, file, result)));
  // A secondary instance takes a file of the wrong size for one that the writer has deleted.
  return view.AsWriter() == nullptr ? AuthenticateSize(**result) : IOStatus();
}

IOStatus AnchoringFileSystem::NewWritableFile(const std::string& path, const FileOptions& options,
                                              std::unique_ptr<rocksdb::FSWritableFile>* result,
                                              Debug* dbg) {
  const std::shared_ptr<Writer> writer = WriterOf(path);
  if (writer == nullptr) {
    return target()->NewWritableFile(path, options, result, dbg);
  }
  if (IsCurrent(path)) {
    return Rewritten(path);
  }
  const std::optional<uint64_t> table = TableNumber(path);
  if (!table) {
    return AnchoredLog::Create(writer, path, options, result);
  }
  SHIELD_RETURN_IF_ERROR(writer->Clear(path));
  FileId id{};
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, files_->Create(path, options, result, &id)));
  writer->pins().Add(*table, id);
  return {};
}

IOStatus AnchoringFileSystem::ReuseWritableFile(const std::string& path,
                                                const std::string& old_path,
                                                const FileOptions& options,
                                                std::unique_ptr<rocksdb::FSWritableFile>* result,
                                                Debug* dbg) {
  if (WriterOf(path) == nullptr) {
    return target()->ReuseWritableFile(path, old_path, options, result, dbg);
  }
  SHIELD_RETURN_IF_ERROR(UnlessMissing(DeleteFile(old_path, options.io_options, dbg)));
  return NewWritableFile(path, options, result, dbg);
}

IOStatus AnchoringFileSystem::ReopenWritableFile(const std::string& path,
                                                 const FileOptions& options,
                                                 std::unique_ptr<rocksdb::FSWritableFile>* result,
                                                 Debug* dbg) {
  if (WriterOf(path) == nullptr) {
    return target()->ReopenWritableFile(path, options, result, dbg);
  }
  SHIELD_RETURN_IF_ERROR(SyncIfIngested(files_->opener()->storage(), path));
  return Rewritten(path);
}

IOStatus AnchoringFileSystem::Truncate(const std::string& path, size_t size,
                                       const IOOptions& options, Debug* dbg) {
  return WriterOf(path) != nullptr ? Rewritten(path) : target()->Truncate(path, size, options, dbg);
}

IOStatus AnchoringFileSystem::FileExists(const std::string& path, const IOOptions& options,
                                         Debug* dbg) {
  const std::shared_ptr<Writer> writer = IsCurrent(path) ? WriterOf(path) : nullptr;
  if (writer != nullptr) {
    SHIELD_RETURN_IF_ERROR(writer->Open());
  }
  if (writer == nullptr || !writer->is_anchored()) {
    return target()->FileExists(path, options, dbg);
  }
  // Told that there is none, RocksDB would start an empty database.
  std::shared_ptr<const Record> record;
  SHIELD_RETURN_IF_ERROR(writer->Known(&record));
  return record->manifests.front().log.number == 0 ? IOStatus::NotFound() : IOStatus();
}

IOStatus AnchoringFileSystem::GetFileSize(const std::string& path, const IOOptions& options,
                                          uint64_t* size, Debug* dbg) {
  const std::shared_ptr<View> view = databases_->Of(path);
  if (view != nullptr && TableNumber(path) && view->AsWriter() == nullptr &&
      databases_->IsInUse(*view)) {
    std::unique_ptr<rocksdb::FSRandomAccessFile> table;
    SHIELD_RETURN_IF_ERROR(OpenTable(*view, path, Buffered(), &table));
    return SizeOf(*table, size);
  }
  std::shared_ptr<const Record> record;
  const LogEntry* log = nullptr;
  if (view != nullptr && WalNumber(path) && view->is_anchored() && view->Known(&record).ok()) {
    log = EntryFor(*record, path);
  }
  if (log == nullptr || log->end == LogEntry::End::kOpen) {
    const IOStatus status = target()->GetFileSize(path, options, size, dbg);
    // A crash may have taken a log that holds nothing anchored.
    if (log == nullptr || log->length > 0 || !IsMissing(status)) {
      return status;
    }
  }
  *size = log->length;
  return {};
}

// RocksDB replays the logs that it is shown here.
IOStatus AnchoringFileSystem::GetChildren(const std::string& folder, const IOOptions& options,
                                          std::vector<std::string>* names, Debug* dbg) {
  SHIELD_RETURN_IF_ERROR(target()->GetChildren(folder, options, names, dbg));
  const std::shared_ptr<View> view = databases_->In(folder, Catalog::Role::kLogs);
  if (view != nullptr || databases_->In(folder, Catalog::Role::kTables) != nullptr) {
    std::erase_if(*names, HasHugeNumber);
  }
  // DestroyDB has no column family, and must see every file.
  if (view == nullptr || !view->is_anchored() || !databases_->IsInUse(*view)) {
    return {};
  }
  std::shared_ptr<const Record> record;
  SHIELD_RETURN_IF_ERROR(view->Known(&record));
  Logs logs = view->Former(FileKind::kWal);
  logs.insert(record->logs.begin(), record->logs.end());
  std::erase_if(*names, [](const std::string& name) { return WalNumber(name).has_value(); });
  for (const auto& [number, log] : logs) {
    names->push_back(WalName(number));
  }
  return {};
}

IOStatus AnchoringFileSystem::DeleteFile(const std::string& path, const IOOptions& options,
                                         Debug* dbg) {
  const auto remove = [&] { return target()->DeleteFile(path, options, dbg); };
  const std::shared_ptr<Writer> writer = WriterOf(path);
  return writer == nullptr ? remove() : writer->Remove(path, remove);
}

IOStatus AnchoringFileSystem::RenameFile(const std::string& from, const std::string& to,
                                         const IOOptions& options, Debug* dbg) {
  const auto rename = [&] { return target()->RenameFile(from, to, options, dbg); };
  const std::shared_ptr<Writer> writer = WriterOf(from);
  return BringIn(to, [&] { return writer == nullptr ? rename() : writer->Remove(from, rename); });
}

IOStatus AnchoringFileSystem::LinkFile(const std::string& from, const std::string& to,
                                       const IOOptions& options, Debug* dbg) {
  return BringIn(to, [&] { return target()->LinkFile(from, to, options, dbg); });
}

// Tables come in by ingestion, by import, and from compaction workers.
IOStatus AnchoringFileSystem::BringIn(const std::string& path,
                                      const std::function<IOStatus()>& bring) const {
  const std::shared_ptr<Writer> writer = WriterOf(path);
  if (writer == nullptr) {
    return bring();
  }
  if (IsCurrent(path)) {
    return writer->SwitchManifest(bring);
  }
  const std::optional<uint64_t> table = TableNumber(path);
  if (!table) {
    return Rewritten(path);
  }
  SHIELD_RETURN_IF_ERROR(writer->Clear(path));
  SHIELD_RETURN_IF_ERROR(bring());
  OpenedFile file;
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, files_->opener()->Open(path, Buffered(), &file)));
  writer->pins().Add(*table, file.keys.id);
  return {};
}

IOStatus AnchoringFileSystem::LockFile(const std::string& path, const IOOptions& options,
                                       rocksdb::FileLock** lock, Debug* dbg) {
  SHIELD_RETURN_IF_ERROR(target()->LockFile(path, options, lock, dbg));
  databases_->Locked(path, *lock);
  return {};
}

IOStatus AnchoringFileSystem::UnlockFile(rocksdb::FileLock* lock, const IOOptions& options,
                                         Debug* dbg) {
  const std::shared_ptr<Writer> writer = databases_->Unlocking(lock);
  const IOStatus finished = writer == nullptr ? IOStatus() : writer->Finish();
  const IOStatus unlocked = target()->UnlockFile(lock, options, dbg);
  return finished.ok() ? unlocked : finished;
}

std::shared_ptr<Writer> AnchoringFileSystem::WriterOf(const std::string& path) const {
  const std::shared_ptr<View> view = databases_->Of(path);
  if (view == nullptr || view->AsWriter() == nullptr || (WalNumber(path) && !view->is_anchored())) {
    return nullptr;
  }
  return {view, view->AsWriter()};
}

}  // namespace shield
