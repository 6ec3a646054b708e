#include "anchor/record_keeper.h"

#include "crypto/primitives.h"

namespace shield {
namespace {

using rocksdb::IOStatus;

// RocksDB gives up for good on any other error.
IOStatus Retryable(IOStatus status) {
  status.SetRetryable(!status.ok());
  return status;
}

}  // namespace

IOStatus RecordKeeper::Start(Site site, std::string stored, Record record,
                             std::shared_ptr<RecordKeeper>* result) {
  SHIELD_RETURN_IF_ERROR(ToIoStatus(site.folder, RandomBytes(record.writer)));
  SHIELD_RETURN_IF_ERROR(site.DigestPlace(&record.place));
  ++record.epoch;
  record.closed = false;
  record.overflow = {};
  *result = std::make_shared<RecordKeeper>(std::move(site), std::move(stored), std::move(record));
  return {};
}

RecordKeeper::RecordKeeper(Site site, std::string stored, Record record)
    : site_(std::move(site)),
      wanted_(std::make_shared<Record>(std::move(record))),
      committed_generation_(wanted_->generation),
      stored_(std::move(stored)) {}

std::shared_ptr<const Record> RecordKeeper::record() const {
  const std::scoped_lock lock(mutex_);
  return wanted_;
}

IOStatus RecordKeeper::Commit() {
  const uint64_t needed = record()->generation;
  const std::scoped_lock commit(commit_mutex_);
  SHIELD_RETURN_IF_ERROR(CheckNotFenced());
  std::unique_lock lock(mutex_);
  if (committed_generation_ >= needed) {
    return {};
  }
  const std::shared_ptr<const Record> sent = wanted_;
  const Clock::time_point sent_at = Clock::now();
  lock.unlock();
  SHIELD_RETURN_IF_ERROR(Store(*sent));
  lock.lock();
  committed_generation_ = sent->generation;
  waiting_since_ = wanted_ == sent ? std::nullopt : std::optional(sent_at);
  return {};
}

IOStatus RecordKeeper::CommitInTime() {
  SHIELD_RETURN_IF_ERROR(CheckNotFenced());
  const std::chrono::milliseconds window = site_.settings.window;
  std::unique_lock lock(mutex_);
  if (!waiting_since_ ||
      (Clock::now() < *waiting_since_ + window && StartTimer(*waiting_since_ + window / 2))) {
    return {};
  }
  lock.unlock();
  return Commit();
}

IOStatus RecordKeeper::Confirm() {
  const std::scoped_lock commit(commit_mutex_);
  SHIELD_RETURN_IF_ERROR(CheckNotFenced());
  return Reread();
}

IOStatus RecordKeeper::CheckNotFenced() const { return fenced_.load() ? fence_ : IOStatus(); }

std::string RecordKeeper::OverflowName() {
  const std::scoped_lock commit(commit_mutex_);
  return overflow_.name();
}

void RecordKeeper::Stop() {
  const std::scoped_lock lock(commit_mutex_, mutex_);
  stopped_ = true;
  overflow_.Close();
}

IOStatus RecordKeeper::Store(Record record) {
  // Files must not pile up for as long as an outage lasts.
  SHIELD_RETURN_IF_ERROR(overflow_.has_old_files() ? Reread() : IOStatus());
  SHIELD_RETURN_IF_ERROR(overflow_.MakeRoom(&record));
  std::string bytes;
  SHIELD_RETURN_IF_ERROR(ToIoStatus(site_.folder, record.Encode(site_.Context(), &bytes)));
  // Each turn after the first is owed to an update of ours that has taken effect unannounced.
  // Finding it there does not show that it is durable.
  constexpr int kTurns = 4;
  bool replaced = false;
  for (int turn = 0; !replaced; ++turn) {
    if (turn == kTurns) {
      return ToIoStatus(site_.folder, {Status::Code::kUnavailable,
                                       "the anchor keeps refusing to replace its record"});
    }
    SHIELD_RETURN_IF_ERROR(
        Retryable(site_.settings.anchor->Replace(site_.name, stored_, bytes, &replaced)));
    if (replaced) {
      stored_ = bytes;
    } else {
      SHIELD_RETURN_IF_ERROR(Reread());
    }
  }
  overflow_.DeleteOldFiles();
  return {};
}

IOStatus RecordKeeper::Reread() {
  std::string bytes;
  SHIELD_RETURN_IF_ERROR(Retryable(site_.settings.anchor->Read(site_.name, &bytes)));
  const std::shared_ptr<const Record> own = record();
  Record found;
  const bool decoded = Record::Decode(bytes, &found).ok();
  if (bytes == stored_ || (decoded && found.writer == own->writer)) {
    stored_ = std::move(bytes);
    return {};
  }
  const char* const otherwise = bytes.empty() ? "no record" : "a record that cannot be read";
  fence_ = Unexpected(Status::Code::kRollback, site_.folder,
                      "this writer's epoch " + std::to_string(own->epoch) + " in the anchor",
                      decoded ? "epoch " + std::to_string(found.epoch) + " of another" : otherwise,
                      "the database was taken over or released, so close this instance");
  fenced_.store(true);
  return fence_;
}

bool RecordKeeper::StartTimer(Clock::time_point when) {
  timer_started_ =
      timer_started_ || site_.settings.timer->Schedule(when, [weak = weak_from_this()] {
        if (const std::shared_ptr<RecordKeeper> keeper = weak.lock()) {
          keeper->OnTimer();
        }
      });
  return timer_started_;
}

void RecordKeeper::OnTimer() {
  std::unique_lock lock(mutex_);
  timer_started_ = false;
  if (stopped_) {
    return;
  }
  lock.unlock();
  if (!Commit().ok() && !fenced_.load()) {
    lock.lock();
    StartTimer(Clock::now() + site_.settings.window / 2);
  }
}

}  // namespace shield
