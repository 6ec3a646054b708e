#include "fs/readable_files.h"

#include "fs/io_status.h"
#include "fs/read_failure.h"

namespace shield {

rocksdb::IOStatus RandomAccessFile::Read(uint64_t offset, size_t n,
                                         const rocksdb::IOOptions& /*options*/,
                                         rocksdb::Slice* result, char* scratch,
                                         rocksdb::IODebugContext* /*dbg*/) const {
  *result = {};
  if (scratch == nullptr && n > 0) {
    return NoteReadFailure(
        NotSupported(path_,
                     "plain and cuckoo tables cannot be read in place from an encrypted file; "
                     "turn allow_mmap_reads off"));
  }
  size_t read = 0;
  Status status = content_->ReadAt(offset, AsMutableBytes(scratch, n), &read);
  // The damage may be a cache's alone.
  if (status.code() == Status::Code::kDamaged && stored_->file().InvalidateCache(0, 0).ok()) {
    status = content_->ReadAt(offset, AsMutableBytes(scratch, n), &read);
  }
  if (!status.ok()) {
    return NoteReadFailure(ToIoStatus(path_, status));
  }
  if (traffic_ != nullptr) {
    traffic_->bytes_decrypted.Add(read);
  }
  *result = rocksdb::Slice(scratch, read);
  return {};
}

// Told "not supported", RocksDB reads the range into a buffer of its own, and no chunk is decrypted
// twice. The exception is a large table's index and filter, which it would only copy out again.
// Freeing that buffer also makes glibc keep later ones of its size: 15 MB for each GiB of tables.
rocksdb::IOStatus RandomAccessFile::Prefetch(uint64_t offset, size_t n,
                                             const rocksdb::IOOptions& /*options*/,
                                             rocksdb::IODebugContext* /*dbg*/) {
  constexpr size_t kLargeTailBytes = 128U << 10U;
  uint64_t length = 0;
  const bool is_large_tail =
      n >= kLargeTailBytes && content_->Size(&length).ok() && offset + n == length;
  return is_large_tail && content_->ReadAhead(offset, n) ? rocksdb::IOStatus()
                                                         : rocksdb::IOStatus::NotSupported();
}

rocksdb::IOStatus RandomAccessFile::GetFileSize(uint64_t* result) {
  return NoteReadFailure(ToIoStatus(path_, content_->Size(result)));
}

rocksdb::IOStatus SequentialFile::Read(size_t n, const rocksdb::IOOptions& options,
                                       rocksdb::Slice* result, char* scratch,
                                       rocksdb::IODebugContext* dbg) {
  SHIELD_RETURN_IF_ERROR(file_->Read(offset_, n, options, result, scratch, dbg));
  offset_ += result->size();
  return {};
}

rocksdb::IOStatus SequentialFile::Skip(uint64_t n) {
  offset_ += n;
  return {};
}

}  // namespace shield
