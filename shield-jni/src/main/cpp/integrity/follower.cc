#include "integrity/follower.h"

#include <ranges>

#include "fs/file_names.h"

namespace shield {

using rocksdb::IOStatus;

std::shared_ptr<const Site> Follower::site() const {
  const std::scoped_lock lock(mutex_);
  return site_;
}

IOStatus Follower::Current(bool must_descend, uint64_t* manifest) {
  const std::scoped_lock lock(mutex_);
  if (!must_descend) {
    survey_.StartOver();
  }
  SHIELD_RETURN_IF_ERROR(survey_.Take(*site_, false));
  *manifest = survey_.manifest().number;
  oldest_log_ = survey_.manifest().live.oldest_log();
  pinned_logs_.clear();
  for (const auto& [name, pin] : survey_.manifest().pins) {
    if (const std::optional<uint64_t> log = WalNumber(name);
        log >= oldest_log_ && pin.length > 0 && pin.end != Pin::End::kGone) {
      pinned_logs_.insert(log.value_or(0));
    }
  }
  return {};
}

// A writer may have flushed since RocksDB read the manifest. RocksDB then needs the older logs too,
// and must not pass over one that is gone.
IOStatus Follower::Logs(std::vector<std::string>* names) {
  const std::scoped_lock lock(mutex_);
  if (!site_->logs_required) {
    return {};
  }
  SHIELD_RETURN_IF_ERROR(survey_.Take(*site_, true));
  std::set<uint64_t> older = pinned_logs_;
  older.insert(survey_.logs().obsolete().begin(), survey_.logs().obsolete().end());
  for (const uint64_t log : older) {
    if (log >= oldest_log_ && log < survey_.manifest().live.oldest_log()) {
      names->push_back(WalName(log));
    }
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

void Follower::SetWalFolder(const std::string& folder) {
  const std::scoped_lock lock(mutex_);
  auto changed = std::make_shared<Site>(*site_);
  changed->wal_folder = folder;
  site_ = std::move(changed);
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
