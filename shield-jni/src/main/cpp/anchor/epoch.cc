#include "anchor/epoch.h"

#include <algorithm>
#include <thread>

#include "fs/folders.h"

namespace shield {

using rocksdb::IOStatus;

IOStatus Epoch::Take(const Site& site, const StoredRecord& stored, std::unique_ptr<Epoch>* result,
                     bool* lost_race) {
  std::shared_ptr<RecordKeeper> keeper;
  SHIELD_RETURN_IF_ERROR(RecordKeeper::Start(site, stored.bytes, stored.record, &keeper));
  if (stored.manifest().number != 0 || site.may_create) {
    keeper->Change([](Record&) {});
    if (IOStatus status = keeper->Commit(); !status.ok()) {
      *lost_race = !keeper->CheckNotFenced().ok();
      return status;
    }
    RemoveOverflowFiles(site, keeper->OverflowName());
  }
  *result = std::make_unique<Epoch>(site, std::move(keeper));
  return {};
}

// The writer of another copy may be moving the record on.
IOStatus Epoch::Impose(const Site& site, Record record) {
  constexpr int kAttempts = 10;
  IOStatus status;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    std::string stored;
    SHIELD_RETURN_IF_ERROR(ReadEpoch(site, &stored, &record.epoch));
    std::shared_ptr<RecordKeeper> keeper;
    SHIELD_RETURN_IF_ERROR(RecordKeeper::Start(site, stored, record, &keeper));
    keeper->Change([](Record& next) { next.closed = true; });
    status = keeper->Commit();
    if (keeper->CheckNotFenced().ok()) {
      break;
    }
  }
  return status;
}

IOStatus Epoch::ReadEpoch(const Site& site, std::string* stored, uint64_t* epoch) {
  SHIELD_RETURN_IF_ERROR(site.settings.anchor->Read(site.name, stored));
  Record old;
  const Status decoded = Record::Decode(*stored, &old);
  *epoch = decoded.ok() ? old.epoch : 0;
  return decoded.code() == Status::Code::kUnsupported ? ToIoStatus(site.folder, decoded)
                                                      : IOStatus();
}

void Epoch::RemoveOverflowFiles(const Site& site, const std::string& except) {
  std::vector<std::string> names;
  site.storage().GetChildren(site.folder, {}, &names, nullptr).PermitUncheckedError();
  for (const std::string& name : names) {
    if (Overflow::IsName(name) && name != except) {
      site.files->DeleteFile(site.folder + name, {}, nullptr).PermitUncheckedError();
    }
  }
}

IOStatus Epoch::AddLog(const LogEntry& log) {
  keeper_->Change([&log](Record& record) { record.logs[log.number] = log; });
  IOStatus status = keeper_->Commit();
  // RocksDB tries again under a new number, for as long as an outage lasts. An empty log may be
  // listed and missing.
  if (!status.ok() && keeper_->CheckNotFenced().ok()) {
    keeper_->Change([&log](Record& record) { record.logs.erase(log.number); });
    site_.files->DeleteFile(site_.WalPath(log.number), {}, nullptr).PermitUncheckedError();
  }
  if (status.ok()) {
    write_failed_.store(false);
  }
  return status;
}

// A log's first sync is anchored in any mode, so that it is known which logs a gap can drop.
IOStatus Epoch::LogSynced(uint64_t number, uint64_t length) {
  const bool is_first = number > anchored_log_.load() && length > 0;
  SHIELD_RETURN_IF_ERROR(AdvanceLog(number, length));
  IOStatus status = is_first ? keeper_->Commit() : keeper_->CommitInTime();
  write_failed_.store(!status.ok());
  if (is_first && status.ok()) {
    anchored_log_.store(number);
  }
  return status;
}

IOStatus Epoch::LogSyncedForFlush(uint64_t number, uint64_t length) {
  SHIELD_RETURN_IF_ERROR(AdvanceLog(number, length));
  flush_is_waiting_.store(true);
  return {};
}

IOStatus Epoch::AdvanceLog(uint64_t number, uint64_t length) {
  const std::shared_ptr<const Record> before = keeper_->record();
  const auto log = before->logs.find(number);
  if (log == before->logs.end() || log->second.length >= length) {
    return {};
  }
  // RocksDB syncs the folder only after the file.
  if (log->second.length == 0) {
    SHIELD_RETURN_IF_ERROR(SyncFolder(site_.storage(), site_.wal_folder));
  }
  keeper_->Change([&](Record& record) {
    if (const auto listed = record.logs.find(number); listed != record.logs.end()) {
      listed->second.length = std::max(listed->second.length, length);
    }
  });
  return {};
}

// RocksDB recovers from the first error that it meets, and after a flush's it keeps its log. If a
// sync of that log has failed meanwhile, the next write stops it for good. So in an outage, an edit
// waits for a synced write to fail first.
IOStatus Epoch::CommitEdit() {
  constexpr std::chrono::milliseconds kLongestPause{100};
  const auto deadline = TaskPool::Clock::now() + site_.settings.patience;
  IOStatus status = keeper_->Commit();
  for (std::chrono::milliseconds pause{1};
       status.GetRetryable() && has_writes_.load() && TaskPool::Clock::now() < deadline;
       pause = std::min(2 * pause, kLongestPause)) {
    const bool is_last = write_failed_.load();
    std::this_thread::sleep_for(is_last ? kLongestPause : pause);
    if (is_last) {
      break;
    }
    status = keeper_->Commit();
  }
  return status;
}

IOStatus Epoch::ReadyManifest() {
  if (!flush_is_waiting_.exchange(false)) {
    return {};
  }
  IOStatus status = CommitEdit();
  if (!status.ok()) {
    flush_is_waiting_.store(true);
  }
  return status;
}

IOStatus Epoch::ManifestSynced(uint64_t number, uint64_t length) {
  if (keeper_->record()->FindManifest(number) == nullptr) {
    return {};
  }
  keeper_->Change([&](Record& record) {
    for (ManifestEntry& manifest : record.manifests) {
      manifest.log.length = manifest.log.number == number ? length : manifest.log.length;
    }
  });
  IOStatus status = CommitEdit();
  if (!status.ok()) {
    edit_in_doubt_.store(true);
  }
  return status;
}

// Either manifest is good while both are listed: RocksDB has acknowledged nothing of the new one.
IOStatus Epoch::SwitchManifest(const ManifestEntry& next,
                               const std::function<IOStatus(uint64_t*)>& read_current,
                               const std::function<IOStatus()>& rename) {
  if (const std::shared_ptr<const Record> record = keeper_->record();
      record->manifests.size() > 1) {
    uint64_t current = 0;
    SHIELD_RETURN_IF_ERROR(read_current(&current));
    if (record->FindManifest(current) == nullptr) {
      return site_.Mismatch(site_.folder + "CURRENT",
                            ManifestName(record->manifests.back().log.number),
                            current == 0 ? "no file" : ManifestName(current));
    }
    KeepOnlyManifest(current);
  }
  keeper_->Change([&next](Record& record) { record.manifests.push_back(next); });
  SHIELD_RETURN_IF_ERROR(CommitEdit());
  IOStatus status = rename();
  if (status.ok()) {
    KeepOnlyManifest(next.log.number);
    status = CommitEdit();
  }
  edit_in_doubt_.store(!status.ok());
  return status;
}

void Epoch::KeepOnlyManifest(uint64_t number) {
  keeper_->Change([number](Record& record) {
    std::erase_if(record.manifests, [number](const ManifestEntry& manifest) {
      return manifest.log.number != number;
    });
  });
}

IOStatus Epoch::Retire(const std::string& path) {
  if (TableNumber(path)) {
    // RocksDB spares the tables of the first edit that fails, but not those of the next.
    if (edit_in_doubt_.load()) {
      return ToIoStatus(path, {Status::Code::kUnavailable, "the manifest may still need it"});
    }
    // Where locks do not work, the name may by now be that of a later writer's table.
    return keeper_->Confirm();
  }
  if (const std::optional<uint64_t> number = WalNumber(path)) {
    if (keeper_->record()->logs.contains(*number)) {
      keeper_->Change([&](Record& record) {
        record.logs.erase(*number);
        record.retired = std::max(record.retired, *number);
      });
    }
  } else if (const std::optional<uint64_t> manifest = ManifestNumber(path);
             !manifest || keeper_->record()->FindManifest(*manifest) != nullptr) {
    return ToIoStatus(path, {Status::Code::kConflict, "the anchor still lists it"});
  }
  return keeper_->Commit();
}

IOStatus Epoch::AllowNoDatabase() {
  keeper_->Change([](Record& record) {
    record.manifests.emplace_back();
    record.closed = true;
  });
  return keeper_->Commit();
}

IOStatus Epoch::Finish(bool is_clean, const std::map<uint64_t, uint64_t>& lengths) {
  IOStatus status = keeper_->CheckNotFenced();
  for (const auto& [number, length] : lengths) {
    status = status.ok() ? AdvanceLog(number, length) : status;
  }
  keeper_->Change([&](Record& record) { record.closed = is_clean && status.ok(); });
  const IOStatus committed = keeper_->Commit();
  keeper_->Stop();
  return status.ok() ? committed : status;
}

}  // namespace shield
