#include "integrity/catch_up.h"

#include "fs/file_names.h"
#include "fs/folders.h"
#include "integrity/stored_files.h"

namespace shield {
namespace {

using rocksdb::IOStatus;

thread_local std::weak_ptr<Replay> latest_replay;

}  // namespace

// RocksDB also opens the tables that later edits drop again, if they are still there.
IOStatus CatchUpKeys::Fetch(View& view, const std::set<std::string>& table_folders) {
  const std::shared_ptr<const Site> site = view.site();
  const std::scoped_lock lock(mutex_);
  std::map<std::string, HeldKeys::Hold> holds;
  for (const std::string& folder : table_folders) {
    std::vector<std::string> names;
    SHIELD_RETURN_IF_ERROR(ListFolder(site->storage(), folder, &names));
    for (const std::string& name : names) {
      SHIELD_RETURN_IF_ERROR(TableNumber(name) ? FetchOne(view, folder + name, &holds)
                                               : IOStatus());
    }
  }
  for (const std::string& name : view.KnownLogs()) {
    SHIELD_RETURN_IF_ERROR(FetchOne(view, site->wal_folder + name, &holds));
  }
  holds_ = std::move(holds);
  return {};
}

// A file that is missing or damaged is left for RocksDB to come upon.
IOStatus CatchUpKeys::FetchOne(View& view, const std::string& path,
                               std::map<std::string, HeldKeys::Hold>* holds) {
  const std::optional<Pin> pin = view.Find(PinnedName(path));
  if (!pin) {
    return {};
  }
  HeldKeys::Hold& hold = holds_[path];
  if (hold == nullptr || (pin->id != FileId{} && pin->id != hold->id)) {
    const std::shared_ptr<const Site> site = view.site();
    const Status held = site->opener().HoldKeys(path, &hold);
    if (held.code() == Status::Code::kUnavailable ||
        (held.code() == Status::Code::kKey && view.Needs(PinnedName(path)))) {
      return ToIoStatus(path, held);
    }
  }
  (*holds)[path] = hold;
  return {};
}

std::shared_ptr<Replay> Replay::Start(std::shared_ptr<CatchUpKeys> keys) {
  auto replay = std::make_shared<Replay>(std::move(keys));
  latest_replay = replay;
  return replay;
}

// An instance opens its next manifest, and closes this one before it reads that.
Replay::~Replay() {
  if (const std::shared_ptr<Replay> next = OfThisThread(keys_);
      has_missed_ && next != nullptr && !next->has_read_) {
    next->has_missed_ = true;
  }
}

IOStatus Replay::Continue(const std::string& manifest) {
  latest_replay = weak_from_this();
  has_read_ = true;
  return has_missed_
             ? ToIoStatus(manifest, {Status::Code::kConflict,
                                     "an earlier catch-up failed half way, so this instance "
                                     "may lack writes; close it, and open it again"})
             : IOStatus();
}

std::shared_ptr<Replay> Replay::OfThisThread(const std::shared_ptr<CatchUpKeys>& keys) {
  const std::shared_ptr<Replay> replay = latest_replay.lock();
  return replay != nullptr && replay->keys_ == keys ? replay : nullptr;
}

void Replay::EndOnThisThread() { latest_replay.reset(); }

// RocksDB takes a missing log for one that the writer has flushed, and finishes the catch-up.
void Replay::Note(const IOStatus& status) {
  if (!status.ok() && !status.IsPathNotFound()) {
    has_missed_ = true;
  }
}

}  // namespace shield
