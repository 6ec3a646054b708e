#include "standalone/ordered_file.h"

#include <iterator>
#include <utility>

#include "fs/file_names.h"
#include "fs/io_status.h"

namespace shield {
namespace {

// Pegasus has at most 50 writes of 4 MiB under way, by default.
constexpr size_t kMaxEarlyBytes = 512U << 20U;

}  // namespace

rocksdb::IOStatus OrderedFile::Open(rocksdb::FileSystem& files, const std::string& path,
                                    std::unique_ptr<rocksdb::FSRandomRWFile>* result) {
  uint64_t size = 0;
  SHIELD_RETURN_IF_ERROR(files.GetFileSize(path, {}, &size, nullptr));
  // Ingestion would like to patch a table, and does without when it is told so here.
  if (size > 0 && KindOf(path) == FileKind::kTable) {
    return NotSupported(path, "a table cannot be rewritten in place");
  }
  std::unique_ptr<rocksdb::FSWritableFile> file;
  SHIELD_RETURN_IF_ERROR(size == 0 ? files.NewWritableFile(path, {}, &file, nullptr)
                                   : files.ReopenWritableFile(path, {}, &file, nullptr));
  // After a power cut, a file without its header would count as damaged.
  SHIELD_RETURN_IF_ERROR(file->Sync({}, nullptr));
  result->reset(new OrderedFile(path, std::move(file), size));
  return {};
}

rocksdb::IOStatus OrderedFile::Write(uint64_t offset, const rocksdb::Slice& data,
                                     const rocksdb::IOOptions& options,
                                     rocksdb::IODebugContext* dbg) {
  const std::scoped_lock lock(mutex_);
  if (!failure_.ok() || data.empty()) {
    return failure_;
  }
  const auto after = early_.lower_bound(offset);
  if (offset < end_ || (after != early_.end() && after->first - offset < data.size()) ||
      (after != early_.begin() &&
       offset - std::prev(after)->first < std::prev(after)->second.size())) {
    return NotSupported(path_, "an encrypted file cannot be rewritten in place; delete it first");
  }
  if (offset > end_) {
    if (early_bytes_ + data.size() > kMaxEarlyBytes) {
      return NotSupported(path_, "over 512 MiB were written ahead of a gap; write in order");
    }
    early_bytes_ += early_.emplace(offset, data.ToString()).first->second.size();
    return {};
  }
  failure_ = file_->Append(data, options, dbg);
  end_ += data.size();
  for (auto next = early_.begin(); failure_.ok() && next != early_.end() && next->first == end_;
       next = early_.erase(next)) {
    failure_ = file_->Append(next->second, options, dbg);
    end_ += next->second.size();
    early_bytes_ -= next->second.size();
  }
  appended_.notify_all();
  return failure_;
}

rocksdb::IOStatus OrderedFile::Read(uint64_t /*offset*/, size_t /*n*/,
                                    const rocksdb::IOOptions& /*options*/,
                                    rocksdb::Slice* /*result*/, char* /*scratch*/,
                                    rocksdb::IODebugContext* /*dbg*/) const {
  return NotSupported(path_, "it is open for writing; read it with NewRandomAccessFile");
}

rocksdb::IOStatus OrderedFile::Sync(const rocksdb::IOOptions& options,
                                    rocksdb::IODebugContext* dbg) {
  // Pegasus writes a log's header and its first block on different threads.
  std::unique_lock lock(mutex_);
  appended_.wait_for(lock, std::chrono::seconds(30),
                     [this] { return early_.empty() || !failure_.ok(); });
  SHIELD_RETURN_IF_ERROR(CheckWhole());
  return file_->Sync(options, dbg);
}

rocksdb::IOStatus OrderedFile::Close(const rocksdb::IOOptions& options,
                                     rocksdb::IODebugContext* dbg) {
  const std::scoped_lock lock(mutex_);
  // Write has reported its own failure, and Pegasus ends its process if Close repeats one.
  const bool reported = !failure_.ok();
  const rocksdb::IOStatus whole = CheckWhole();
  failure_ = ToIoStatus(path_, {Status::Code::kClosed, "it is closed"});
  const rocksdb::IOStatus closed = file_->Close(options, dbg);
  if (reported) {
    return {};
  }
  return closed.ok() ? whole : closed;
}

rocksdb::IOStatus OrderedFile::CheckWhole() const {
  return !failure_.ok() || early_.empty()
             ? failure_
             : ToIoStatus(path_, Status::Io("nothing was written at " + std::to_string(end_) +
                                            ", so what follows that is not stored"));
}

}  // namespace shield
