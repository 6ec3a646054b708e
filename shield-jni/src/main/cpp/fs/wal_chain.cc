#include "fs/wal_chain.h"

#include <map>
#include <vector>

#include "format/mark_search.h"
#include "fs/file_names.h"
#include "fs/folders.h"
#include "fs/io_status.h"

namespace shield {
namespace {

constexpr uint8_t kPredecessorKind = 1;
constexpr size_t kNumberAt = 1;
constexpr size_t kLengthAt = 9;

using Wals = std::map<uint64_t, std::string>;

// Logs are deleted at any time, and checkpoint folders are renamed.
bool IsGone(const Status& status) {
  const auto* cause = status.cause<rocksdb::IOStatus>();
  return cause != nullptr && IsMissing(*cause);
}

// RocksDB meets a lasting failure when it opens the log itself, but might not meet one of these.
bool MayPass(const Status& failure) {
  return failure.code() == Status::Code::kKey || failure.code() == Status::Code::kClosed ||
         failure.code() == Status::Code::kUnavailable ||
         (failure.code() == Status::Code::kIo && !IsGone(failure));
}

Status ListWals(rocksdb::FileSystem& storage, const std::string& path, Wals* wals) {
  const std::string folder(Folder(path));
  std::vector<std::string> names;
  const Status status = FromIoStatus(storage.GetChildren(FolderOrDot(path), {}, &names, nullptr));
  for (const std::string& name : names) {
    if (const auto number = WalNumber(name)) {
      (*wals)[*number] = folder + name;
    }
  }
  return IsGone(status) ? Status() : status;
}

}  // namespace

Status ReadStart(const OpenedFile& file, LogStart* start) {
  if (!file.header.Has(Layout::kLog)) {
    return {};
  }
  // Damage is reported when RocksDB reads this log itself.
  LogCursor cursor(file.keys, file.stored.get(), OnDamage::kEndLog);
  std::optional<Frame> frame;
  Bytes body;
  do {
    SHIELD_RETURN_IF_ERROR(cursor.Next(&frame, &body));
  } while (frame && frame->is_mark());
  start->has_frames = frame.has_value();
  if (frame && frame->type == FrameType::kMetadata && body.size() == sizeof(PredecessorRecord) &&
      body[0] == kPredecessorKind) {
    start->predecessor = {Load<uint64_t>(&body[kNumberAt]), Load<uint64_t>(&body[kLengthAt])};
  }
  return {};
}

PredecessorRecord EncodePredecessor(const WalEnd& predecessor) {
  PredecessorRecord record{kPredecessorKind};
  Store(&record[kNumberAt], predecessor.number);
  Store(&record[kLengthAt], predecessor.length);
  return record;
}

Status HasLostRecords(const FileOpener& opener, const std::string& path, uint64_t length,
                      bool* lost) {
  *lost = false;
  const uint64_t number = WalNumber(path).value_or(0);
  // Archived logs are never replayed, and nothing syncs them.
  if (Folder(path).ends_with("/archive/")) {
    return {};
  }
  Wals wals;
  SHIELD_RETURN_IF_ERROR(ListWals(opener.storage(), path, &wals));
  if (!wals.contains(number)) {
    return {};
  }
  for (auto later = wals.upper_bound(number); later != wals.end(); ++later) {
    OpenedFile file;
    LogStart start;
    Status opened = opener.Open(later->second, Buffered(), &file);
    if (opened.ok()) {
      SHIELD_RETURN_IF_ERROR(ReadStart(file, &start));
    } else if (MayPass(opened)) {
      return opened;
    }
    if (!start.has_frames) {
      continue;
    }
    if (!start.predecessor || start.predecessor->number != number) {
      *lost = start.predecessor && start.predecessor->number > number &&
              !wals.contains(start.predecessor->number);
      return {};
    }
    *lost = start.predecessor->length > length;
    bool synced = false;
    if (*lost && opener.on_damage() == OnDamage::kFail) {
      SHIELD_RETURN_IF_ERROR(WasSynced(*file.stored, &file.keys, kHeaderBytes, &synced));
    }
    return !synced ? Status()
                   : Status::Damaged("it ends after " + std::to_string(length) + " bytes, but " +
                                     std::string(BaseName(later->second)) + " shows that " +
                                     std::to_string(start.predecessor->length) +
                                     " were synced; restore the file from a backup, or set "
                                     "shield.salvage=true to keep what is left");
  }
  return {};
}

Status SyncOlderWals(rocksdb::FileSystem& storage, const std::string& path) {
  Wals wals;
  SHIELD_RETURN_IF_ERROR(ListWals(storage, path, &wals));
  wals.erase(wals.lower_bound(WalNumber(path).value_or(0)), wals.end());
  for (const auto& [number, older] : wals) {
    const Status status = FromIoStatus(SyncStoredFile(storage, older));
    if (!status.ok() && !IsGone(status)) {
      return status;
    }
  }
  return FromIoStatus(UnlessMissing(SyncFolder(storage, FolderOrDot(path))));
}

}  // namespace shield
