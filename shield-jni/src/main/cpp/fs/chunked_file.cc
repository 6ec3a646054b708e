#include "fs/chunked_file.h"

#include <utility>

#include "fs/io_status.h"

namespace shield {

rocksdb::IOStatus ChunkedFile::Append(const rocksdb::Slice& data,
                                      const rocksdb::IOOptions& /*options*/,
                                      rocksdb::IODebugContext* /*dbg*/) {
  return ToIoStatus(path(), writer_->Append(AsBytes(data.ToStringView())));
}

rocksdb::IOStatus ChunkedFile::Truncate(uint64_t size, const rocksdb::IOOptions& /*options*/,
                                        rocksdb::IODebugContext* /*dbg*/) {
  return size == writer_->length()
             ? rocksdb::IOStatus()
             : NotSupported(path(), "a table or blob file cannot be truncated");
}

rocksdb::IOStatus ChunkedFile::Sync(const rocksdb::IOOptions& /*options*/,
                                    rocksdb::IODebugContext* /*dbg*/) {
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path(), sink().Sync()));
  synced_ = true;
  return {};
}

rocksdb::IOStatus ChunkedFile::Close(const rocksdb::IOOptions& /*options*/,
                                     rocksdb::IODebugContext* /*dbg*/) {
  if (std::exchange(closed_, true)) {
    return {};
  }
  Status status = writer_->Finish();
  if (status.ok() && synced_) {
    status = sink().Sync();
  }
  if (Status closed = sink().Close(); status.ok()) {
    status = std::move(closed);
  }
  if (!status.ok() && synced_ && broken_copies_ != nullptr) {
    broken_copies_->Add(path());
  }
  return ToIoStatus(path(), status);
}

}  // namespace shield
