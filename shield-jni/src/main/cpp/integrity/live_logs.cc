#include "integrity/live_logs.h"

#include <algorithm>
#include <ranges>

#include "fs/file_names.h"
#include "fs/folders.h"
#include "fs/io_status.h"

namespace shield {

namespace {

using rocksdb::IOStatus;

uint64_t WrittenLength(const LiveLogs::Log& log) {
  return log.file == nullptr ? 0 : log.file->content()->length();
}

}  // namespace

void LiveLogs::Inherit(uint64_t number, const Pin& pin) {
  auto log = std::make_shared<Log>();
  log->number = number;
  log->pin = pin;
  log->is_closed = true;
  log->is_listed = true;
  const std::scoped_lock lock(mutex_);
  logs_[number] = std::move(log);
}

IOStatus LiveLogs::Create(const std::string& path, const rocksdb::FileOptions& options,
                          std::shared_ptr<Log>* result) {
  auto log = std::make_shared<Log>();
  log->number = WalNumber(path).value_or(0);
  FileKeys keys;
  SHIELD_RETURN_IF_ERROR(
      ToIoStatus(path, site_.files->CreateLog(path, options, &log->file, &keys)));
  log->pin = Pin::Of(keys);
  const std::scoped_lock lock(mutex_);
  *result = logs_[log->number] = log;
  return {};
}

IOStatus LiveLogs::Append(Log& log, const rocksdb::Slice& data) {
  if (log.failed.load(std::memory_order_relaxed)) {
    IOStatus status =
        ToIoStatus(site_.WalPath(log.number), Status::Io("an earlier write to it has failed"));
    status.SetRetryable(true);
    return status;
  }
  IOStatus status = last_written_.load(std::memory_order_relaxed) == log.number
                        ? IOStatus()
                        : NotePredecessor(log);
  if (status.ok() && log.manifest_changes != manifests_->changes()) {
    status = NoteManifest(log);
  }
  if (status.ok()) {
    status = log.file->Append(data, {}, nullptr);
  }
  if (!status.ok()) {
    log.failed.store(true);
  }
  return status;
}

IOStatus LiveLogs::Sync(Log& log, bool use_fsync) {
  SHIELD_RETURN_IF_ERROR(SyncEarlier(log.number));
  return SyncOne(log, use_fsync);
}

IOStatus LiveLogs::Close(Log& log) {
  const bool is_needed = log.number >= manifests_->oldest_log();
  IOStatus status;
  if (!is_needed) {
    log.file->SkipSyncAtClose();
  } else if (status = SyncEarlier(log.number); status.ok() && !log.failed.load() &&
                                               log.number >= last_written_.load() &&
                                               log.manifest_changes != manifests_->changes() &&
                                               manifests_->progress() != Progress{}) {
    status = NoteManifest(log);
  }
  const std::scoped_lock syncing(log.syncing);
  log.is_closed = true;
  const IOStatus closed = log.file->Close({}, nullptr);
  if (is_needed && status.ok() && closed.ok() && !log.failed.load()) {
    log.durable.store(log.cut.value_or(WrittenLength(log)));
    const std::scoped_lock lock(mutex_);
    log.final_length = log.durable.load();
  }
  return status.ok() ? closed : status;
}

IOStatus LiveLogs::List() {
  const std::vector<std::shared_ptr<Log>> logs = All();
  std::unique_lock lock(mutex_);
  if (!std::ranges::all_of(logs, &Log::is_listed)) {
    lock.unlock();
    SHIELD_RETURN_IF_ERROR(SyncFolder(site_.storage(), site_.wal_folder));
    lock.lock();
  }
  for (const std::shared_ptr<Log>& log : logs) {
    if (log->file != nullptr && !log->is_leaving) {
      log->is_listed = true;
      book_->Put(WalName(log->number), {log->pin.id, log->pin.token, log->durable.load()});
    }
  }
  std::erase_if(gone_, [this](uint64_t number) {
    const bool is_obsolete = number < manifests_->oldest_log();
    if (is_obsolete) {
      book_->Erase(WalName(number));
    }
    return is_obsolete;
  });
  return {};
}

// RocksDB may drop a log that holds nothing of use, and not tell the manifest.
IOStatus LiveLogs::Retire(uint64_t number) {
  const std::shared_ptr<Log> log = Get(number);
  if (log == nullptr) {
    return {};
  }
  std::unique_lock lock(mutex_);
  log->is_leaving = true;
  const bool may_be_missed =
      log->is_listed || (WrittenLength(*log) > 0 && manifests_->progress() != Progress{});
  lock.unlock();
  if (!may_be_missed || number < manifests_->oldest_log()) {
    return {};
  }
  Pin gone = log->pin;
  gone.end = Pin::End::kGone;
  return manifests_->Record({{WalName(number), gone}});
}

void LiveLogs::Removed(uint64_t number, bool is_archived) {
  const std::scoped_lock lock(mutex_);
  const auto log = logs_.extract(number);
  if (!log.empty() && WrittenLength(*log.mapped()) > 0) {
    last_removed_ = std::max(last_removed_, {number, WrittenLength(*log.mapped())});
  }
  if (!is_archived) {
    gone_.push_back(number);
  } else if (!log.empty() && !book_->Find(WalName(number))) {
    Pin gone = log.mapped()->pin;
    gone.end = Pin::End::kGone;
    book_->Put(WalName(number), gone);
  }
}

IOStatus LiveLogs::Finish(bool* is_clean, std::map<uint64_t, uint64_t>* lengths) {
  SHIELD_RETURN_IF_ERROR(List());
  Pins pins;
  *is_clean = true;
  for (const std::shared_ptr<Log>& log : All()) {
    const std::scoped_lock lock(mutex_);
    if (log->file != nullptr && !log->is_leaving && log->number >= manifests_->oldest_log()) {
      *is_clean = *is_clean && log->final_length;
      pins[WalName(log->number)] =
          log->pin.WithExactly((*lengths)[log->number] = log->final_length.value_or(0));
    }
  }
  // A failed sync may have swallowed an error that was meant for any of them.
  if (!*is_clean || manifests_->progress() == Progress{}) {
    lengths->clear();
    return {};
  }
  return manifests_->Record(pins);
}

std::optional<Pin> LiveLogs::Find(uint64_t number) const {
  const std::shared_ptr<Log> log = Get(number);
  if (log == nullptr || log->file == nullptr) {
    return log == nullptr ? std::nullopt : std::optional(log->pin);
  }
  const Pin pin{log->pin.id, log->pin.token, WrittenLength(*log)};
  // If that fails, the reader finds the log too short.
  static_cast<void>(log->file->content()->Drain());
  return pin;
}

bool LiveLogs::Has(uint64_t number) const {
  const std::scoped_lock lock(mutex_);
  const auto found = logs_.find(number);
  return found != logs_.end() && !found->second->is_leaving;
}

std::vector<std::string> LiveLogs::Names() const {
  std::vector<std::string> names;
  for (const std::shared_ptr<Log>& log : All()) {
    names.push_back(WalName(log->number));
  }
  return names;
}

std::optional<uint64_t> LiveLogs::StoredSize(uint64_t number) const {
  const std::shared_ptr<Log> log = Get(number);
  uint64_t size = 0;
  return log != nullptr && log->file != nullptr && log->file->content()->StoredSize(&size).ok()
             ? std::optional(size)
             : std::nullopt;
}

std::shared_ptr<LiveLogs::Log> LiveLogs::Get(uint64_t number) const {
  const std::scoped_lock lock(mutex_);
  const auto found = logs_.find(number);
  return found == logs_.end() ? nullptr : found->second;
}

std::vector<std::shared_ptr<LiveLogs::Log>> LiveLogs::All() const {
  const std::scoped_lock lock(mutex_);
  const auto logs = std::views::values(logs_);
  return {logs.begin(), logs.end()};
}

// RocksDB may start a log before it has finished the one before, so this can be said again. A log
// that is gone is named too, since an earlier manifest would still need it.
IOStatus LiveLogs::NotePredecessor(Log& log) {
  const std::vector<std::shared_ptr<Log>> logs = All();
  std::unique_lock lock(mutex_);
  Progress predecessor = last_removed_.number < log.number ? last_removed_ : Progress{};
  lock.unlock();
  for (const std::shared_ptr<Log>& earlier : logs) {
    if (earlier->number < log.number && earlier->number > predecessor.number &&
        WrittenLength(*earlier) > 0) {
      // After a failed write, it may end inside a record.
      const bool failed = earlier->failed.load();
      predecessor = {earlier->number, failed ? 0 : WrittenLength(*earlier)};
      SHIELD_RETURN_IF_ERROR(
          failed ? IOStatus()
                 : ToIoStatus(site_.WalPath(earlier->number), earlier->file->content()->Drain()));
    }
  }
  if (std::exchange(log.predecessor, predecessor) != predecessor) {
    SHIELD_RETURN_IF_ERROR(ToIoStatus(site_.WalPath(log.number),
                                      WriteNote(*log.file, NoteKind::kPredecessor, predecessor)));
  }
  last_written_.store(log.number);
  return {};
}

IOStatus LiveLogs::NoteManifest(Log& log) {
  const std::string path = site_.WalPath(log.number);
  log.manifest_changes = manifests_->changes();
  Digest proof{};
  SHIELD_RETURN_IF_ERROR(
      ToIoStatus(path, ProofOfMembership(manifests_->secret(), log.number, log.pin.token, &proof)));
  return ToIoStatus(path,
                    WriteNote(*log.file, NoteKind::kMembership, manifests_->progress(), proof));
}

// A synced log vouches for those before it. RocksDB syncs them first, but for any that it is about
// to drop.
IOStatus LiveLogs::SyncEarlier(uint64_t number) {
  for (const std::shared_ptr<Log>& log : All()) {
    if (log->number < number && log->number >= manifests_->oldest_log() &&
        log->durable.load() < WrittenLength(*log) && !log->failed.load()) {
      SHIELD_RETURN_IF_ERROR(SyncOne(*log, false));
    }
  }
  return {};
}

IOStatus LiveLogs::SyncOne(Log& log, bool use_fsync) {
  const std::scoped_lock lock(log.syncing);
  if (log.is_closed) {
    return {};
  }
  const uint64_t length = WrittenLength(log);
  IOStatus status = use_fsync ? log.file->Fsync({}, nullptr) : log.file->Sync({}, nullptr);
  if (!status.ok()) {
    log.sync_failed.store(true);
    log.failed.store(true);
  } else if (!log.sync_failed.load()) {
    log.durable.store(length);
  }
  return status;
}

}  // namespace shield
