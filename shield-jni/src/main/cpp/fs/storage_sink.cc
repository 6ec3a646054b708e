#include "fs/storage_sink.h"

#include <algorithm>

#include "fs/io_status.h"

namespace shield {
namespace {

constexpr size_t kDirectRunBytes = 1U << 20U;

}  // namespace

StorageSink::StorageSink(std::unique_ptr<rocksdb::FSWritableFile> file, uint64_t size)
    : file_(std::move(file)), size_(size) {
  if (file_->use_direct_io()) {
    const size_t alignment = file_->GetRequiredBufferAlignment();
    const size_t run_size = RoundUp(kDirectRunBytes, alignment);
    memory_.resize(run_size + alignment);
    run_ = Aligned(memory_, alignment).first(run_size);
  }
}

Status StorageSink::StartWith(Bytes header) {
  Status status = Append(header);
  if (const auto* cause = status.cause<rocksdb::IOStatus>();
      cause == nullptr || !cause->IsNoSpace()) {
    return status;
  }
  owed_header_.assign(header.begin(), header.end());
  return {};
}

Status StorageSink::WriteOwedHeader() {
  const std::vector<uint8_t> header = std::exchange(owed_header_, {});
  Status status = Truncate(0);
  status = status.ok() ? Append(header) : status;
  if (!status.ok()) {
    owed_header_ = header;
  }
  return status;
}

Status StorageSink::Append(Bytes bytes) {
  SHIELD_RETURN_IF_ERROR(owed_header_.empty() ? Status() : WriteOwedHeader());
  if (run_.empty()) {
    SHIELD_RETURN_IF_ERROR(FromIoStatus(file_->Append(AsText(bytes), options_, nullptr)));
    size_.store(size() + bytes.size(), std::memory_order_relaxed);
    // The POSIX file has no buffer, but another file system's may.
    return FromIoStatus(file_->Flush(options_, nullptr));
  }
  while (!bytes.empty()) {
    const size_t size = std::min(bytes.size(), run_.size() - gathered_);
    std::ranges::copy(bytes.first(size), run_.data() + gathered_);
    bytes = bytes.subspan(size);
    gathered_ += size;
    size_ += size;
    tail_written_ = false;
    if (gathered_ == run_.size()) {
      SHIELD_RETURN_IF_ERROR(WriteGathered());
      gathered_ = 0;
    }
  }
  return {};
}

Status StorageSink::WriteGathered() {
  const MutableBytes padded = run_.first(RoundUp(gathered_, file_->GetRequiredBufferAlignment()));
  std::ranges::fill(padded.subspan(gathered_), 0);
  return FromIoStatus(
      file_->PositionedAppend(AsText(padded), size_ - gathered_, options_, nullptr));
}

Status StorageSink::WriteOutTail() {
  if (tail_written_) {
    return {};
  }
  SHIELD_RETURN_IF_ERROR(WriteGathered());
  SHIELD_RETURN_IF_ERROR(FromIoStatus(file_->Truncate(size_, options_, nullptr)));
  tail_written_ = true;
  return {};
}

Status StorageSink::Sync() {
  SHIELD_RETURN_IF_ERROR(WriteOutTail());
  return FromIoStatus(use_fsync_.load() ? file_->Fsync(options_, nullptr)
                                        : file_->Sync(options_, nullptr));
}

Status StorageSink::Truncate(uint64_t size) {
  if (!run_.empty()) {
    return Status::Unsupported("a file that is written with direct I/O cannot be truncated");
  }
  SHIELD_RETURN_IF_ERROR(owed_header_.empty() ? Status() : WriteOwedHeader());
  SHIELD_RETURN_IF_ERROR(FromIoStatus(file_->Truncate(size, options_, nullptr)));
  size_ = size;
  return {};
}

Status StorageSink::Close() {
  const Status written = WriteOutTail();
  const Status closed = FromIoStatus(file_->Close(options_, nullptr));
  return written.ok() ? closed : written;
}

}  // namespace shield
