#include "anchor/freeze.h"

#include <vector>

#include "anchor/survey.h"
#include "format/log_reader.h"
#include "fs/folders.h"
#include "fs/wal_chain.h"

namespace shield {
namespace {

using rocksdb::IOStatus;

// RocksDB cuts its records into fragments that stay inside blocks of this size.
constexpr size_t kWalBlockBytes = 32768;

// Where the last record ends that does so in `block`, or 0.
size_t LastRecordEnd(Bytes block) {
  constexpr size_t kLengthAt = 4;
  constexpr size_t kTypeAt = 6;
  size_t last = 0;
  for (size_t at = 0; at + kTypeAt < block.size() && block[at + kTypeAt] != 0;) {
    const uint8_t type = block[at + kTypeAt];
    const bool has_log_number = (type >= 5 && type <= 8) || type == 11 || type == 131;
    const bool continues = type == 2 || type == 3 || type == 6 || type == 7;
    at += kTypeAt + 1 + (has_log_number ? sizeof(uint32_t) : 0) +
          Load<uint16_t>(&block[at + kLengthAt]);
    last = at <= block.size() && !continues ? at : last;
  }
  return last;
}

Status DropPartialRecord(const OpenedFile& file, uint64_t* length) {
  const LogReader log(file.keys, file.stored, OnDamage::kFail);
  std::vector<uint8_t> buffer(kWalBlockBytes);
  for (size_t end = 0; end == 0 && *length > 0;) {
    const uint64_t start = RoundDown(*length - 1, kWalBlockBytes);
    const MutableBytes block = MutableBytes(buffer).first(*length - start);
    size_t read = 0;
    SHIELD_RETURN_IF_ERROR(log.ReadAt(start, block, &read));
    if (read < block.size()) {
      return Status::Damaged("it was cut short while it was being read");
    }
    end = LastRecordEnd(block);
    *length = start + end;
  }
  return {};
}

// `start` is null for a manifest.
IOStatus FreezeLog(const Site& site, const std::string& path, LogEntry* entry, LogStart* start) {
  if (entry->end != LogEntry::End::kOpen) {
    return {};
  }
  OpenedFile file;
  SHIELD_RETURN_IF_ERROR(OpenEntry(site, path, *entry, &file));
  entry->end = LogEntry::End::kExact;
  if (!file.header.Has(Layout::kLog)) {
    return {};
  }
  LogCursor cursor(file.keys, file.stored.get(), OnDamage::kFail);
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, cursor.MoveToEnd()));
  if (cursor.position().logical < entry->length) {
    return CutShort(path, *entry, cursor.position().logical);
  }
  entry->length = cursor.position().logical;
  if (entry->length == 0) {
    return {};
  }
  if (start != nullptr) {
    SHIELD_RETURN_IF_ERROR(ToIoStatus(path, ReadStart(file, start)));
    SHIELD_RETURN_IF_ERROR(ToIoStatus(path, DropPartialRecord(file, &entry->length)));
  }
  return SyncStoredFile(site.storage(), path);
}

}  // namespace

IOStatus Freeze(const Site& site, Record* record) {
  const Record before = *record;
  LogEntry& manifest = record->manifests.front().log;
  SHIELD_RETURN_IF_ERROR(FreezeLog(site, site.ManifestPath(manifest.number), &manifest, nullptr));
  bool past_gap = false;
  for (auto& [number, log] : record->logs) {
    LogStart start;
    SHIELD_RETURN_IF_ERROR(FreezeLog(site, site.WalPath(number), &log, &start));
    // Each log states the length of the one before it, as fs/wal_chain.h explains. One that fell
    // short in front of a synced log was no longer needed, and a log's first sync is anchored in
    // any mode.
    if (const auto earlier = record->logs.find(start.predecessor ? start.predecessor->number : 0);
        start.predecessor && earlier != record->logs.end() &&
        earlier->second.length < start.predecessor->length) {
      past_gap = past_gap || !before.HasDataAfter(earlier->first);
    }
    log.length = past_gap ? 0 : log.length;
  }
  SHIELD_RETURN_IF_ERROR(UnlessMissing(SyncFolder(site.storage(), site.wal_folder)));
  return SyncFolder(site.storage(), site.folder);
}

}  // namespace shield
