#include "fs/stored_file.h"

#include <algorithm>

#include "format/thread_buffer.h"
#include "fs/io_status.h"

namespace shield {
namespace {

constexpr size_t kMaxDirectReadBytes = 1U << 20U;

}  // namespace

Status StoredFile::Open(rocksdb::FileSystem& storage, const std::string& path,
                        const rocksdb::FileOptions& options, std::shared_ptr<StoredFile>* result) {
  std::unique_ptr<rocksdb::FSRandomAccessFile> file;
  SHIELD_RETURN_IF_ERROR(FromIoStatus(storage.NewRandomAccessFile(path, options, &file, nullptr)));
  result->reset(new StoredFile(std::move(file), options.io_options));
#if !SHIELD_ROCKSDB_11
  if (uint64_t size = 0; storage.GetFileSize(path, {}, &size, nullptr).ok()) {
    (*result)->last_size_ = size;
  }
#endif
  return {};
}

Status StoredFile::ReadAt(uint64_t position, MutableBytes buffer, size_t* read) const {
  if (!file_->use_direct_io()) {
    return ReadInto(position, buffer, read);
  }
  const size_t alignment = file_->GetRequiredBufferAlignment();
  for (*read = 0; *read < buffer.size();) {
    const size_t wanted = std::min(buffer.size() - *read, kMaxDirectReadBytes);
    const size_t lead = (position + *read) % alignment;
    const size_t size = RoundUp(lead + wanted, alignment);
    const MutableBytes aligned = Aligned(ThreadBuffer<StoredFile>(size + alignment), alignment);
    size_t got = 0;
    SHIELD_RETURN_IF_ERROR(ReadInto(position + *read - lead, aligned.first(size), &got));
    got = std::min(got - std::min(got, lead), wanted);
    std::ranges::copy(aligned.subspan(lead, got), &buffer[*read]);
    *read += got;
    if (got < wanted) {
      break;
    }
  }
  return {};
}

Status StoredFile::ReadInto(uint64_t position, MutableBytes buffer, size_t* read) const {
  char* const scratch = reinterpret_cast<char*>(buffer.data());
  rocksdb::Slice result;
  SHIELD_RETURN_IF_ERROR(
      FromIoStatus(file_->Read(position, buffer.size(), options_, &result, scratch, nullptr)));
  if (result.data() != scratch) {
    std::copy_n(result.data(), result.size(), scratch);
  }
  *read = result.size();
  return {};
}

Status StoredFile::Size(uint64_t* size) const {
#if SHIELD_ROCKSDB_11
  return FromIoStatus(file_->GetFileSize(size));
#else
  const auto probe = [this](uint64_t position, bool* exists) {
    uint8_t byte = 0;
    size_t read = 0;
    const Status status = ReadAt(position, {&byte, 1}, &read);
    *exists = read > 0;
    return status;
  };
  SHIELD_RETURN_IF_ERROR(SearchSize(probe, last_size_, size));
  last_size_ = *size;
  return {};
#endif
}

}  // namespace shield
