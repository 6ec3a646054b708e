#include "fs/chunked_file.h"

#include "fs/io_status.h"

namespace shield {

rocksdb::IOStatus ChunkedFile::Truncate(uint64_t size, const rocksdb::IOOptions& /*options*/,
                                        rocksdb::IODebugContext* /*dbg*/) {
  return size == writer_.length()
             ? rocksdb::IOStatus()
             : NotSupported(path(), "a table or blob file cannot be truncated");
}

rocksdb::IOStatus ChunkedFile::Sync(const rocksdb::IOOptions& /*options*/,
                                    rocksdb::IODebugContext* /*dbg*/) {
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path(), writer_.Flush()));
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path(), sink().Sync()));
  synced_ = true;
  return {};
}

Status ChunkedFile::Finish() {
  Status status = writer_.Finish();
  if (status.ok() && synced_) {
    status = sink().Sync();
  }
  if (!status.ok() && synced_ && broken_copies_ != nullptr) {
    broken_copies_->Add(path());
  }
  return status;
}

}  // namespace shield
