#include "anchor/writer.h"

#include <algorithm>
#include <utility>

#include "anchor/freeze.h"
#include "fs/folders.h"

namespace shield {
namespace {

using rocksdb::IOStatus;

IOStatus NotOpen(const Site& site) {
  return ToIoStatus(site.folder, {Status::Code::kConflict,
                                  "it is being opened or destroyed; try again after that"});
}

}  // namespace

IOStatus Writer::Known(std::shared_ptr<const Record>* record) {
  if (!is_open()) {
    return NotOpen(site());
  }
  *record = keeper_->record();
  return {};
}

Logs Writer::Former(FileKind kind) const {
  const std::scoped_lock lock(mutex_);
  return kind == FileKind::kWal ? former_logs_ : former_manifests_;
}

IOStatus Writer::Open() {
  if (State locked = State::kLocked; std::this_thread::get_id() != locker_ ||
                                     !state_.compare_exchange_strong(locked, State::kRefused)) {
    return CheckWritable();
  }
  // The last update of a writer that has died can arrive at any time.
  constexpr int kAttempts = 3;
  IOStatus status;
  bool lost_race = true;
  for (int attempt = 0; attempt < kAttempts && lost_race; ++attempt) {
    lost_race = false;
    status = TakeOver(&lost_race);
  }
  if (status.ok()) {
    state_.store(State::kOpen);
  }
  return status;
}

IOStatus Writer::TakeOver(bool* lost_race) {
  Survey survey;
  SHIELD_RETURN_IF_ERROR(Survey::Take(site(), true, &survey));
  // A writer that crashed while it was opening may have given a pinned number to a new table.
  const bool pins_are_exact = is_anchored() && survey.manifest().end == LogEntry::End::kOpen;
  if (is_anchored() && survey.has_database()) {
    SHIELD_RETURN_IF_ERROR(Freeze(site(), &survey.record));
  }
  Pins pins;
  uint64_t position = 0;
  SHIELD_RETURN_IF_ERROR(LoadPins(site(), survey.manifest(), &position, &pins));
  SHIELD_RETURN_IF_ERROR(ReviewPins(site(), pins_are_exact, &pins));
  if (is_anchored()) {
    SHIELD_RETURN_IF_ERROR(RecordKeeper::Start(site(), survey.bytes, survey.record, &keeper_));
  }
  if (is_anchored() && (survey.has_database() || site().may_create)) {
    keeper_->Change([](Record&) {});
    if (IOStatus status = keeper_->Commit(); !status.ok()) {
      *lost_race = !keeper_->CheckNotFenced().ok();
      return status;
    }
    RemoveOverflowFiles(keeper_->OverflowName());
  }
  pins_.Load(std::move(pins));
  SortLeftovers(survey);
  return {};
}

// RocksDB is shown, as empty, those that it was about to delete or archive. Any other could come
// between two live logs, or use up the file numbers.
void Writer::SortLeftovers(const Survey& survey) {
  const Logs& live = survey.record.logs;
  const std::scoped_lock lock(mutex_);
  for (const uint64_t number : survey.leftovers) {
    if (number <= survey.record.retired && (live.empty() || number < live.begin()->first)) {
      former_logs_[number] = {.number = number, .end = LogEntry::End::kExact};
    } else {
      site().files->DeleteFile(site().WalPath(number), {}, nullptr).PermitUncheckedError();
    }
  }
}

IOStatus Writer::Finish() {
  if (state_.load() == State::kLocked) {
    return Release();
  }
  if (state_.load() != State::kOpen || keeper_ == nullptr) {
    return {};
  }
  std::unique_lock lock(mutex_);
  auto lengths = closed_lengths_;
  lock.unlock();
  // A failed sync may have swallowed an error that was meant for any of them.
  const bool all_whole =
      std::ranges::all_of(lengths, [](const auto& log) { return log.second.has_value(); });
  if (!all_whole) {
    lengths.clear();
  }
  IOStatus status = keeper_->CheckNotFenced();
  const std::shared_ptr<const Record> before = keeper_->record();
  for (const auto& [number, length] : lengths) {
    const auto log = before->logs.find(number);
    if (status.ok() && log != before->logs.end() && log->second.length < length) {
      status = SyncStoredFile(site().storage(), site().WalPath(number));
      if (status.ok()) {
        status = AdvanceLog(number, length.value_or(0));
      }
    }
  }
  keeper_->Change([&](Record& record) { record.closed = all_whole && status.ok(); });
  const IOStatus committed = keeper_->Commit();
  keeper_->Stop();
  return status.ok() ? committed : status;
}

IOStatus Writer::Release() {
  if (is_anchored()) {
    bool owns = false;
    SHIELD_RETURN_IF_ERROR(OwnsRecord(&owns));
    if (owns) {
      SHIELD_RETURN_IF_ERROR(site().settings.anchor->Release(site().name));
    }
    RemoveOverflowFiles("");
  }
  state_.store(State::kReleased);
  return {};
}

// Options that carry a name are also used to destroy checkpoints, and the stale copy on a host that
// another has taken over from.
IOStatus Writer::OwnsRecord(bool* owns) const {
  *owns = site().name == site().place;
  if (*owns) {
    return {};
  }
  std::string bytes;
  SHIELD_RETURN_IF_ERROR(site().settings.anchor->Read(site().name, &bytes));
  Record record;
  Survey survey;
  std::array<uint8_t, 16> here{};
  SHIELD_RETURN_IF_ERROR(site().DigestPlace(&here));
  *owns = Record::Decode(bytes, &record).ok() && record.place == here &&
          (record.closed || Survey::Take(site(), true, &survey).ok());
  return {};
}

IOStatus Writer::CheckWritable() const {
  if (!is_open()) {
    return NotOpen(site());
  }
  return keeper_ == nullptr ? IOStatus() : keeper_->CheckNotFenced();
}

IOStatus Writer::Clear(const std::string& path) {
  SHIELD_RETURN_IF_ERROR(CheckWritable());
  if (keeper_ == nullptr || !site().storage().FileExists(path, {}, nullptr).ok()) {
    return {};
  }
  SHIELD_RETURN_IF_ERROR(keeper_->Confirm());
  // An earlier writer may still have it open.
  return UnlessMissing(site().files->DeleteFile(path, {}, nullptr));
}

IOStatus Writer::AddLog(const LogEntry& log) {
  keeper_->Change([&log](Record& record) { record.logs[log.number] = log; });
  IOStatus status = keeper_->Commit();
  // RocksDB tries again under a new number, for as long as an outage lasts. An empty log may be
  // listed and missing.
  if (!status.ok() && keeper_->CheckNotFenced().ok()) {
    keeper_->Change([&log](Record& record) { record.logs.erase(log.number); });
    site().files->DeleteFile(site().WalPath(log.number), {}, nullptr).PermitUncheckedError();
  }
  if (status.ok()) {
    write_failed_.store(false);
  }
  return status;
}

IOStatus Writer::LogSynced(uint64_t number, uint64_t length) {
  // Freeze relies on the first sync being anchored.
  const bool is_first = number > anchored_log_.load() && length > 0;
  SHIELD_RETURN_IF_ERROR(AdvanceLog(number, length));
  IOStatus status = is_first ? keeper_->Commit() : keeper_->CommitInTime();
  write_failed_.store(!status.ok());
  if (is_first && status.ok()) {
    anchored_log_.store(number);
  }
  return status;
}

IOStatus Writer::LogSyncedForFlush(uint64_t number, uint64_t length) {
  SHIELD_RETURN_IF_ERROR(AdvanceLog(number, length));
  flush_is_waiting_.store(true);
  return {};
}

// RocksDB recovers from the first error that it meets, and after a flush's it keeps its log. If a
// sync of that log has failed meanwhile, the next write stops it for good. So in an outage, an edit
// waits for a synced write to fail first.
IOStatus Writer::CommitEdit() {
  constexpr std::chrono::milliseconds kLongestPause{100};
  const auto deadline = TaskPool::Clock::now() + site().settings.patience;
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

IOStatus Writer::ReadyLog() {
  has_writes_.store(true, std::memory_order_relaxed);
  return CheckWritable();
}

IOStatus Writer::ReadyManifest() {
  SHIELD_RETURN_IF_ERROR(CheckWritable());
  if (!flush_is_waiting_.exchange(false)) {
    return {};
  }
  IOStatus status = CommitEdit();
  if (!status.ok()) {
    flush_is_waiting_.store(true);
  }
  return status;
}

IOStatus Writer::AdvanceLog(uint64_t number, uint64_t length) {
  const std::shared_ptr<const Record> before = keeper_->record();
  const auto log = before->logs.find(number);
  if (log == before->logs.end() || log->second.length >= length) {
    return {};
  }
  // RocksDB syncs the folder only after the file.
  if (log->second.length == 0) {
    SHIELD_RETURN_IF_ERROR(SyncFolder(site().storage(), site().wal_folder));
  }
  keeper_->Change([&](Record& record) {
    if (const auto listed = record.logs.find(number); listed != record.logs.end()) {
      listed->second.length = std::max(listed->second.length, length);
    }
  });
  return {};
}

void Writer::LogClosed(uint64_t number, std::optional<uint64_t> length) {
  const std::scoped_lock lock(mutex_);
  closed_lengths_[number] = length;
}

IOStatus Writer::ManifestSynced(uint64_t number, uint64_t length) {
  std::unique_lock lock(mutex_);
  if (newest_manifest_.log.number == number) {
    newest_manifest_.log.length = length;
  }
  lock.unlock();
  if (keeper_ == nullptr || keeper_->record()->FindManifest(number) == nullptr) {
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

void Writer::AddManifest(const ManifestEntry& manifest) {
  const std::scoped_lock lock(mutex_);
  newest_manifest_ = manifest;
}

// Either manifest is good while both are listed: RocksDB has acknowledged nothing of the new one.
IOStatus Writer::SwitchManifest(const std::function<IOStatus()>& rename) {
  SHIELD_RETURN_IF_ERROR(CheckWritable());
  if (keeper_ == nullptr) {
    return rename();
  }
  SHIELD_RETURN_IF_ERROR(SyncFolder(site().storage(), site().folder));
  SHIELD_RETURN_IF_ERROR(SettleSwitch());
  std::unique_lock lock(mutex_);
  const ManifestEntry next = newest_manifest_;
  lock.unlock();
  keeper_->Change([&next](Record& record) { record.manifests.push_back(next); });
  SHIELD_RETURN_IF_ERROR(CommitEdit());
  IOStatus status = rename();
  if (status.ok()) {
    status = SyncFolder(site().storage(), site().folder);
  }
  if (status.ok()) {
    KeepOnlyManifest(next.log.number);
    status = CommitEdit();
  }
  edit_in_doubt_.store(!status.ok());
  return status;
}

// After a switch has failed, only CURRENT knows how far it got.
IOStatus Writer::SettleSwitch() {
  const std::shared_ptr<const Record> record = keeper_->record();
  if (record->manifests.size() == 1) {
    return {};
  }
  uint64_t current = 0;
  SHIELD_RETURN_IF_ERROR(ReadCurrent(site(), &current));
  if (record->FindManifest(current) == nullptr) {
    return Rollback(site().folder + "CURRENT", ManifestName(record->manifests.back().log.number),
                    current == 0 ? "no file" : ManifestName(current));
  }
  KeepOnlyManifest(current);
  return {};
}

void Writer::KeepOnlyManifest(uint64_t number) {
  const std::scoped_lock lock(mutex_);
  keeper_->Change([&](Record& record) {
    std::erase_if(record.manifests, [&](const ManifestEntry& manifest) {
      // A checkpoint may be about to copy it.
      if (manifest.log.number != number && manifest.log.number != 0) {
        former_manifests_[manifest.log.number] = manifest.log;
      }
      return manifest.log.number != number;
    });
  });
}

IOStatus Writer::Remove(const std::string& path, const std::function<IOStatus()>& remove) {
  if (state_.load() == State::kLocked && std::this_thread::get_id() == locker_) {
    SHIELD_RETURN_IF_ERROR(Release());
  }
  if (state_.load() == State::kReleased) {
    return remove();
  }
  SHIELD_RETURN_IF_ERROR(CheckWritable());
  if (keeper_ != nullptr) {
    SHIELD_RETURN_IF_ERROR(Retire(path));
  }
  if (const std::optional<uint64_t> table = TableNumber(path)) {
    pins_.Remove(*table);
  }
  const IOStatus status = remove();
  if (status.ok() || IsMissing(status)) {
    const std::scoped_lock lock(mutex_);
    former_logs_.erase(WalNumber(path).value_or(0));
    closed_lengths_.erase(WalNumber(path).value_or(0));
    former_manifests_.erase(ManifestNumber(path).value_or(0));
  }
  return status;
}

IOStatus Writer::Retire(const std::string& path) {
  if (TableNumber(path)) {
    // RocksDB spares the tables of the first edit that fails, but not those of the next.
    if (edit_in_doubt_.load()) {
      return ToIoStatus(path, {Status::Code::kUnavailable, "the manifest may still need it"});
    }
    // Where locks do not work, the name may by now be that of a later writer's table.
    return keeper_->Confirm();
  }
  if (const std::optional<uint64_t> number = WalNumber(path)) {
    const std::scoped_lock lock(mutex_);
    keeper_->Change([&](Record& record) {
      if (const auto log = record.logs.extract(*number)) {
        former_logs_[*number] = log.mapped();
        record.retired = std::max(record.retired, *number);
      }
    });
  } else if (const std::optional<uint64_t> manifest = ManifestNumber(path);
             !manifest || keeper_->record()->FindManifest(*manifest) != nullptr) {
    return ToIoStatus(path, {Status::Code::kConflict, "the anchor still lists it"});
  }
  return keeper_->Commit();
}

void Writer::RemoveOverflowFiles(const std::string& except) const {
  std::vector<std::string> names;
  site().storage().GetChildren(site().folder, {}, &names, nullptr).PermitUncheckedError();
  for (const std::string& name : names) {
    if (Overflow::IsName(name) && name != except) {
      site().files->DeleteFile(site().folder + name, {}, nullptr).PermitUncheckedError();
    }
  }
}

}  // namespace shield
