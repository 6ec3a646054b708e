#include "integrity/follower.h"

#include <ranges>

#include "fs/file_names.h"
#include "fs/io_status.h"

namespace shield {

using rocksdb::IOStatus;

std::shared_ptr<const Site> Follower::site() const {
  const std::scoped_lock lock(mutex_);
  return site_;
}

// RocksDB lists the logs only after it has opened the tables. A writer may have flushed by then,
// and deleted a log that this manifest needs. So the logs are surveyed, and opened, now.
IOStatus Follower::Current(bool must_descend, bool with_logs, uint64_t* manifest) {
  const std::scoped_lock lock(mutex_);
  if (!must_descend) {
    survey_.StartOver();
  }
  has_logs_ = false;
  with_logs = with_logs && site_->logs_required;
  SHIELD_RETURN_IF_ERROR(Tentatively([&] {
    const IOStatus status = survey_.Take(*site_, with_logs);
    has_logs_ = with_logs && status.ok();
    return status.ok() || !with_logs || knows_wal_folder_ ? status : survey_.Take(*site_, false);
  }));
  *manifest = survey_.manifest().number;
  oldest_log_ = survey_.manifest().live.oldest_log();
  return {};
}

IOStatus Follower::Logs(std::vector<std::string>* names) {
  const std::scoped_lock lock(mutex_);
  if (site_->logs_required && !has_logs_) {
    SHIELD_RETURN_IF_ERROR(survey_.Take(*site_, true));
    if (survey_.manifest().live.oldest_log() != oldest_log_) {
      return ToIoStatus(site_->folder, {Status::Code::kConflict,
                                        "its writer flushed while it was being opened; try again"});
    }
    has_logs_ = true;
  }
  std::ranges::copy(std::views::keys(survey_.logs().needed()), std::back_inserter(*names));
  return {};
}

std::vector<std::string> Follower::KnownLogs() {
  const std::scoped_lock lock(mutex_);
  const auto names = std::views::keys(survey_.logs().needed());
  return {names.begin(), names.end()};
}

std::optional<Pin> Follower::Find(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  return survey_.PinOf(name);
}

void Follower::SetWalFolder(const std::string& folder, bool certain) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(knows_wal_folder_, knows_wal_folder_ || certain) ||
      folder == site_->wal_folder) {
    return;
  }
  auto changed = std::make_shared<Site>(*site_);
  changed->wal_folder = folder;
  site_ = std::move(changed);
  has_logs_ = false;
}

std::optional<Life> Follower::life() const {
  const std::scoped_lock lock(mutex_);
  return survey_.life();
}

std::optional<OpenedFile> Follower::TakeOpened(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  return survey_.logs().TakeOpened(WalNumber(name).value_or(0));
}

void Follower::Succeed(const std::optional<Life>& life, Pins pins) {
  const std::scoped_lock lock(mutex_);
  survey_.Succeed(life, std::move(pins));
}

IOStatus Follower::Refresh() {
  const std::scoped_lock lock(mutex_);
  return survey_.Take(*site_, false);
}

bool Follower::Needs(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  return survey_.Needs(name);
}

}  // namespace shield
