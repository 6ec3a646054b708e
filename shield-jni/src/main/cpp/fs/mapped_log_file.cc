#include "fs/mapped_log_file.h"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "fs/io_status.h"

namespace shield {
namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

// A slower writer gains nothing, and would hold a window's pages while it idles.
constexpr auto kMaxTimePerWindow = std::chrono::seconds(1);
// Setting a window up costs as much as this many system calls, so larger records are not mapped.
constexpr uint64_t kMinAppendsPerWindow = 64;
// MADV_POPULATE_WRITE, which headers before Linux 5.14 lack.
constexpr int kPopulateWrite = 23;

// Not const, so that it takes no room in the library and reads as the kernel's zero page.
std::array<uint8_t, MappedLogFile::kWindowBytes> zeros;

// The first word goes last: a reader that sees a frame's length will find the frame.
void Publish(Bytes bytes, uint8_t* to) {
  std::memcpy(to + sizeof(uint32_t), bytes.data() + sizeof(uint32_t),
              bytes.size() - sizeof(uint32_t));
  std::atomic_ref(*reinterpret_cast<uint32_t*>(to))
      .store(Load<uint32_t>(bytes.data()), std::memory_order_release);
}

// It is retryable, so that RocksDB flushes what it has in memory, and goes on in a new log.
IOStatus LostMapping(const std::string& path) {
  IOStatus status = ToIoStatus(
      path, Status::Io("it was truncated while it was being written, or its device has failed"));
  status.SetRetryable(true);
  return status;
}

}  // namespace

MappedLogFile::MappedLogFile(std::string path, Descriptor file, const rocksdb::FileOptions& options,
                             std::shared_ptr<TaskPool> timer)
    : LocalWritableFile(std::move(path), std::move(file), 0, options),
      tail_(std::make_shared<ZeroTail>(file_.get(), std::move(timer))) {}

IOStatus MappedLogFile::Append(const rocksdb::Slice& data, const IOOptions& /*options*/,
                               IODebugContext* /*dbg*/) {
  if (synced_.load(std::memory_order_relaxed)) {
    synced_.store(false, std::memory_order_relaxed);
    RestartBurst();
    if (++syncs_in_window_ == kSyncsBeforeZeroing && size_ + (kWindowBytes / 2) < window_end_) {
      ZeroAhead();
    }
  }
  const Bytes bytes = AsBytes(data.ToStringView());
  if (sync_range_ != nullptr && size_ + bytes.size() > sync_range_->unguarded().size()) {
    SetSyncRange(nullptr);
  }
  if (size_ >= window_end_) {
    EnterWindow();
  }
  if (mapping_ != nullptr && bytes.size() <= window_end_ - size_ &&
      bytes.size() >= sizeof(uint32_t) && size_ % sizeof(uint32_t) == 0) {
    if (!mapping_->Access(
            [&](MutableBytes window) { Publish(bytes, &window[size_ % kWindowBytes]); })) {
      RestartBurst();
      return LostMapping(path());
    }
  } else {
    SHIELD_RETURN_IF_ERROR(WriteAt(size_, bytes));
  }
  size_ += bytes.size();
  ++appends_in_window_;
  tail_->NoteWrite(size_);
  return {};
}

void MappedLogFile::EnterWindow() {
  mapping_.reset();
  syncs_in_window_ = 0;
  const Clock::time_point now = Clock::now();
  const bool slow = now - std::exchange(window_entered_, now) > kMaxTimePerWindow;
  if (std::exchange(appends_in_window_, 0) < kMinAppendsPerWindow || slow) {
    RestartBurst();
  }
  const uint64_t start = RoundDown(size_, kWindowBytes);
  window_end_ = start + kWindowBytes;
  if (size_ - burst_start_ >= kUnsyncedBytesBeforeMapping && !Map(start)) {
    RestartBurst();
  }
}

// Every step that could need disk space comes first, so that a full disk is reported as one.
// Written zeros also make the pages cheaper to map than allocated ones.
bool MappedLogFile::Map(uint64_t start) {
  if (!tail_->Extend(start, window_end_) ||
      !WriteAt(size_, Bytes(zeros).first(window_end_ - size_)).ok()) {
    return false;
  }
  mapping_ = Mapping::Create(file_, start, kWindowBytes, PROT_READ | PROT_WRITE);
  // An older kernel answers EINVAL, and faults the pages in one by one.
  return mapping_ != nullptr &&
         (madvise(mapping_->unguarded().data(), kWindowBytes, kPopulateWrite) == 0 ||
          errno == EINVAL);
}

// A failure costs only speed. The zeros go in pages, since a larger write makes a larger folio, and
// each sync would write all of that.
void MappedLogFile::ZeroAhead() {
  constexpr uint64_t kPageBytes = 4096;
  if (!tail_->Extend(size_, window_end_)) {
    return;
  }
  for (uint64_t at = size_; at < window_end_; at = RoundDown(at, kPageBytes) + kPageBytes) {
    if (!WriteAt(at, Bytes(zeros).first(kPageBytes - (at % kPageBytes))).ok()) {
      return;
    }
  }
  SetSyncRange(Mapping::Create(file_, 0, window_end_, PROT_NONE));
}

void MappedLogFile::SetSyncRange(std::shared_ptr<const Mapping> range) {
  const std::scoped_lock lock(sync_range_mutex_);
  sync_range_ = std::move(range);
}

void MappedLogFile::RestartBurst() {
  mapping_.reset();
  burst_start_ = size_;
}

IOStatus MappedLogFile::Truncate(uint64_t size, const IOOptions& options, IODebugContext* dbg) {
  mapping_.reset();
  SetSyncRange(nullptr);
  tail_->Forget();
  SHIELD_RETURN_IF_ERROR(LocalWritableFile::Truncate(size, options, dbg));
  window_end_ = 0;
  RestartBurst();
  return {};
}

// On Linux these also write the pages that were changed through a mapping.
IOStatus MappedLogFile::Sync(const IOOptions& options, IODebugContext* dbg) {
  synced_.store(true, std::memory_order_relaxed);
  tail_->Announce();
  std::shared_ptr<const Mapping> range;
  {
    const std::scoped_lock lock(sync_range_mutex_);
    range = sync_range_;
  }
  if (range == nullptr) {
    return LocalWritableFile::Sync(options, dbg);
  }
  // This is fdatasync for a part of the file. It leaves out the tail, whose size keeps changing.
  return Check(msync(range->unguarded().data(), range->unguarded().size(), MS_SYNC) == 0,
               "syncing");
}

IOStatus MappedLogFile::Fsync(const IOOptions& options, IODebugContext* dbg) {
  synced_.store(true, std::memory_order_relaxed);
  tail_->Announce();
  return LocalWritableFile::Fsync(options, dbg);
}

IOStatus MappedLogFile::Close(const IOOptions& options, IODebugContext* dbg) {
  if (!file_.is_open()) {
    return {};
  }
  // Gives back the rest of the window.
  const IOStatus trimmed = Truncate(size_, options, dbg);
  const IOStatus closed = LocalWritableFile::Close(options, dbg);
  return trimmed.ok() ? closed : trimmed;
}

}  // namespace shield
