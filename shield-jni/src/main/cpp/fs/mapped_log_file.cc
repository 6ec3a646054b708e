#include "fs/mapped_log_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "status.h"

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

}  // namespace

MappedLogFile::MappedLogFile(std::string path, Descriptor file, const rocksdb::FileOptions& options)
    : LocalWritableFile(std::move(path), std::move(file), 0, options) {}

IOStatus MappedLogFile::Append(const rocksdb::Slice& data, const IOOptions& /*options*/,
                               IODebugContext* /*dbg*/) {
  if (synced_.load(std::memory_order_relaxed)) {
    synced_.store(false, std::memory_order_relaxed);
    RestartBurst();
  }
  if (size_ >= window_end_) {
    EnterWindow();
  }
  const Bytes bytes = AsBytes(data.ToStringView());
  if (mapping_ != nullptr && bytes.size() <= window_end_ - size_ &&
      bytes.size() >= sizeof(uint32_t) && size_ % sizeof(uint32_t) == 0) {
    Publish(bytes, mapping_ + (size_ % kWindowBytes));
  } else {
    SHIELD_RETURN_IF_ERROR(WriteAt(size_, bytes));
  }
  size_ += bytes.size();
  ++appends_in_window_;
  return {};
}

void MappedLogFile::EnterWindow() {
  Unmap();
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

// Every step that could need disk space is a call that can fail cleanly, so that no later store
// raises SIGBUS. Written zeros also make the pages cheaper to map than allocated ones.
bool MappedLogFile::Map(uint64_t start) {
  if (fallocate(file_.get(), 0, static_cast<off_t>(start), kWindowBytes) != 0 ||
      !WriteAt(size_, Bytes(zeros).first(window_end_ - size_)).ok()) {
    return false;
  }
  void* const mapping = mmap(nullptr, kWindowBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(),
                             static_cast<off_t>(start));
  if (mapping == MAP_FAILED) {
    return false;
  }
  mapping_ = static_cast<uint8_t*>(mapping);
  // An older kernel answers EINVAL, and faults the pages in one by one.
  return madvise(mapping, kWindowBytes, kPopulateWrite) == 0 || errno == EINVAL;
}

void MappedLogFile::Unmap() {
  if (mapping_ != nullptr) {
    munmap(std::exchange(mapping_, nullptr), kWindowBytes);
  }
}

void MappedLogFile::RestartBurst() {
  Unmap();
  burst_start_ = size_;
}

IOStatus MappedLogFile::Truncate(uint64_t size, const IOOptions& options, IODebugContext* dbg) {
  Unmap();
  SHIELD_RETURN_IF_ERROR(LocalWritableFile::Truncate(size, options, dbg));
  window_end_ = 0;
  RestartBurst();
  return {};
}

// On Linux these also write the pages that were changed through a mapping.
IOStatus MappedLogFile::Sync(const IOOptions& options, IODebugContext* dbg) {
  synced_.store(true, std::memory_order_relaxed);
  return LocalWritableFile::Sync(options, dbg);
}

IOStatus MappedLogFile::Fsync(const IOOptions& options, IODebugContext* dbg) {
  synced_.store(true, std::memory_order_relaxed);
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
