#include "fs/rocksdb_versions.h"

#include <algorithm>
#include <memory>

#include "fs/file_names.h"
#include "fs/io_status.h"

namespace shield {

#if SHIELD_ROCKSDB_11

bool IsReadOnlyWhenClosed(const rocksdb::FileOptions& options) {
  return HasFileOpenContract(options.open_contract,
                             rocksdb::FileOpenContract::kNoReadersWhileOpenForWrite);
}

bool MayBeReadWhileWritten(const rocksdb::FileOptions& options) {
  return options.open_contract != rocksdb::FileOpenContract::kDefault &&
         !IsReadOnlyWhenClosed(options);
}

rocksdb::IOStatus SyncStoredFile(rocksdb::FileSystem& storage, const std::string& path) {
  return storage.SyncFile(path, {}, {}, false, nullptr);
}

rocksdb::IOStatus SyncIfIngested(rocksdb::FileSystem& /*storage*/, const std::string& /*path*/) {
  return {};
}

rocksdb::IOStatus SizeOf(rocksdb::FSRandomAccessFile& file, uint64_t* size) {
  return file.GetFileSize(size);
}

#else

bool IsReadOnlyWhenClosed(const rocksdb::FileOptions& /*options*/) { return false; }

bool MayBeReadWhileWritten(const rocksdb::FileOptions& /*options*/) { return false; }

// ReopenWritableFile would bring back a file that has just been deleted.
rocksdb::IOStatus SyncStoredFile(rocksdb::FileSystem& storage, const std::string& path) {
  std::unique_ptr<rocksdb::FSRandomRWFile> file;
  SHIELD_RETURN_IF_ERROR(storage.NewRandomRWFile(path, {}, &file, nullptr));
  SHIELD_RETURN_IF_ERROR(file->Sync({}, nullptr));
  return file->Close({}, nullptr);
}

rocksdb::IOStatus SyncIfIngested(rocksdb::FileSystem& storage, const std::string& path) {
  return TableNumber(path) ? SyncStoredFile(storage, path) : rocksdb::IOStatus();
}

rocksdb::IOStatus SizeOf(rocksdb::FSRandomAccessFile& file, uint64_t* size) {
  const auto probe = [&file](uint64_t position, bool* exists) {
    char byte = 0;
    rocksdb::Slice read;
    const Status status = FromIoStatus(file.Read(position, 1, {}, &read, &byte, nullptr));
    *exists = !read.empty();
    return status;
  };
  return ToIoStatus("A file's length", SearchSize(probe, 0, size));
}

#endif

Status SearchSize(const std::function<Status(uint64_t position, bool* exists)>& probe,
                  uint64_t guess, uint64_t* size) {
  constexpr uint64_t kLongest = uint64_t{1} << 62U;
  bool exists = true;
  if (guess > 0) {
    SHIELD_RETURN_IF_ERROR(probe(guess - 1, &exists));
  }
  // The length is from `low` to `high`.
  uint64_t low = exists ? guess : 0;
  uint64_t high = exists ? kLongest : guess - 1;
  for (uint64_t step = 1; low < high; step = std::min(2 * step, kLongest)) {
    const uint64_t position = low + std::min(step - 1, (high - low) / 2);
    SHIELD_RETURN_IF_ERROR(probe(position, &exists));
    if (exists) {
      low = position + 1;
    } else {
      high = position;
    }
  }
  *size = low;
  return {};
}

}  // namespace shield
