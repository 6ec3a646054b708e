#include "integrity/database.h"

#include "fs/file_names.h"
#include "fs/folders.h"
#include "integrity/operations.h"

namespace shield {

namespace {

using rocksdb::IOStatus;

IOStatus NotOpen(const Site& site) {
  return ToIoStatus(site.folder, {Status::Code::kConflict,
                                  "it is locked and not open, so it is being opened or destroyed; "
                                  "a repair needs shield.salvage=true"});
}

}  // namespace

std::shared_ptr<View> Database::view() const {
  const std::scoped_lock lock(mutex_);
  return writer_ != nullptr ? std::shared_ptr<View>(writer_) : follower_;
}

std::shared_ptr<Writer> Database::writer() const {
  const std::scoped_lock lock(mutex_);
  return writer_;
}

void Database::GuessWalFolder(const std::string& folder) {
  const std::scoped_lock lock(mutex_);
  follower_->SetWalFolder(WithSlash(folder), false);
}

IOStatus Database::ExpectLogsIn(const std::string& folder, const std::string& canonical) {
  const std::scoped_lock lock(mutex_);
  if (canonical_wal_folder_.empty()) {
    canonical_wal_folder_ = canonical;
    follower_->SetWalFolder(WithSlash(folder), true);
  }
  return canonical_wal_folder_ == canonical
             ? IOStatus()
             : ToIoStatus(folder,
                          {Status::Code::kConflict,
                           "this process has the database open with its logs in " +
                               canonical_wal_folder_ + "; give all instances the same wal_dir"});
}

std::shared_ptr<Replay> Database::StartReplay() {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<CatchUpKeys> keys = catch_up_keys_.lock();
  if (keys == nullptr) {
    catch_up_keys_ = keys = std::make_shared<CatchUpKeys>();
  }
  return Replay::Start(std::move(keys));
}

void Database::AddTableFolders(const std::vector<std::string>& folders) {
  const std::scoped_lock lock(mutex_);
  for (const std::string& folder : folders) {
    table_folders_.insert(WithSlash(folder));
  }
}

IOStatus Database::PrepareCatchUp() {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<CatchUpKeys> keys = catch_up_keys_.lock();
  const std::set<std::string> folders = table_folders_;
  lock.unlock();
  return keys == nullptr ? IOStatus() : keys->Fetch(*view(), folders);
}

std::shared_ptr<Replay> Database::ReplayOfThisThread() const {
  const std::scoped_lock lock(mutex_);
  return Replay::OfThisThread(catch_up_keys_.lock());
}

IOStatus Database::NoteUseOfLogs(IOStatus status) const {
  if (const std::shared_ptr<Replay> replay = status.ok() ? nullptr : ReplayOfThisThread()) {
    replay->Note(status);
  }
  return status;
}

void Database::Locked(Site site, const std::string& canonical_wal_folder) {
  const std::scoped_lock lock(mutex_);
  state_ = State::kLocked;
  locker_ = std::this_thread::get_id();
  locked_site_ = std::move(site);
  if (canonical_wal_folder_.empty()) {
    canonical_wal_folder_ = canonical_wal_folder;
    follower_->SetWalFolder(locked_site_.wal_folder, true);
  }
}

IOStatus Database::AskedForCurrent(std::optional<bool>* exists) {
  if (Claim()) {
    std::shared_ptr<Writer> started;
    SHIELD_RETURN_IF_ERROR(Writer::Start(
        locked_site_, copies_, families > 0 ? follower_->life() : std::nullopt, &started));
    const std::scoped_lock lock(mutex_);
    writer_ = std::move(started);
    state_ = State::kOpen;
  }
  if (const std::shared_ptr<Writer> open = writer()) {
    *exists = open->manifest() != 0;
  }
  return {};
}

bool Database::IsUnchecked() {
  const std::scoped_lock lock(mutex_);
  if (state_ == State::kLocked && locker_ == std::this_thread::get_id() &&
      locked_site_.is_salvage()) {
    state_ = State::kUnchecked;
  }
  return state_ == State::kUnchecked;
}

IOStatus Database::AllowChange(bool is_removal, std::shared_ptr<Writer>* writer) {
  if ((is_removal || !IsUnchecked()) && Claim() && is_removal) {
    auto destruction = std::make_unique<Destruction>(locked_site_);
    const IOStatus begun = destruction->Begin();
    const std::scoped_lock lock(mutex_);
    state_ = begun.ok() ? State::kDestroying : State::kLocked;
    destruction_ = std::move(destruction);
    return begun;
  }
  const std::scoped_lock lock(mutex_);
  *writer = writer_;
  return state_ == State::kLocked || state_ == State::kBusy ||
                 (state_ == State::kDestroying && !is_removal)
             ? NotOpen(locked_site_)
             : IOStatus();
}

bool Database::IsBeingDestroyed(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  if (state_ == State::kDestroying && BaseName(path) == "CURRENT") {
    destruction_->Confirm();
  }
  return state_ == State::kDestroying;
}

IOStatus Database::Unlocking() {
  std::unique_lock lock(mutex_);
  const State state = std::exchange(state_, State::kBusy);
  const std::shared_ptr<Writer> writer = writer_;
  lock.unlock();

  IOStatus status;
  if (state == State::kOpen) {
    status = writer->Finish();
  } else if (state == State::kDestroying) {
    status = destruction_->End();
  } else if (state == State::kUnchecked) {
    status = AcceptLocked(locked_site_);
  } else if (state == State::kLocked &&
             IsMissing(
                 locked_site_.storage().FileExists(locked_site_.folder + "CURRENT", {}, nullptr)) &&
             Survey(Strictness::kAsFound, nullptr).Take(locked_site_, false).ok()) {
    // A destroy that found nothing to delete.
    Destruction destruction(locked_site_);
    status = destruction.Begin();
    status = status.ok() ? destruction.End() : status;
  }

  lock.lock();
  state_ = State::kUnlocked;
  writer_ = nullptr;
  // Instances that outlive the writer go on from what it knew.
  if (const std::optional<Life> life =
          writer == nullptr || families == 0 ? std::nullopt : writer->life()) {
    follower_ = std::make_shared<Follower>(locked_site_, copies_);
    follower_->SetWalFolder(locked_site_.wal_folder, true);
    follower_->Succeed(life, writer->pins());
  } else if (state == State::kDestroying && status.ok()) {
    follower_ = std::make_shared<Follower>(locked_site_, copies_);
  }
  return status;
}

bool Database::Claim() {
  const std::scoped_lock lock(mutex_);
  const bool is_first = state_ == State::kLocked && locker_ == std::this_thread::get_id();
  state_ = is_first ? State::kBusy : state_;
  return is_first;
}

}  // namespace shield
