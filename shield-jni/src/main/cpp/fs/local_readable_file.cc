#include "fs/local_readable_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "fs/io_status.h"
#include "fs/local_entry.h"

namespace shield {

rocksdb::IOStatus LocalReadableFile::Open(const std::string& path,
                                          const rocksdb::FileOptions& options,
                                          std::unique_ptr<rocksdb::FSRandomAccessFile>* result) {
  const bool direct = options.use_direct_reads && !options.use_mmap_reads;
  Descriptor descriptor;
  uint64_t size = 0;
  SHIELD_RETURN_IF_ERROR(LocalEntry(path).OpenToRead(direct ? O_DIRECT : 0, &descriptor, &size));
  std::unique_ptr<LocalReadableFile> file(new LocalReadableFile(path, std::move(descriptor)));
  if (direct) {
    file->direct_alignment_ = file->file_.DirectAlignment();
  } else if (options.use_mmap_reads && size > 0) {
    file->mapping_ = Mapping::Create(file->file_, 0, size, PROT_READ);
    if (file->mapping_ == nullptr) {
      return SystemError(errno, "mapping", path);
    }
  }
  *result = std::move(file);
  return {};
}

rocksdb::IOStatus LocalReadableFile::Read(uint64_t offset, size_t n,
                                          const rocksdb::IOOptions& /*options*/,
                                          rocksdb::Slice* result, char* scratch,
                                          rocksdb::IODebugContext* /*dbg*/) const {
  const auto copy = [&](Bytes file) {
    const std::string_view part = AsText(file).substr(std::min(offset, file.size()), n);
    // Only a caller without encryption reads in place.
    *result = scratch == nullptr ? part : std::string_view(scratch, part.copy(scratch, n));
  };
  // Where a mapping has failed, pread tells why.
  if (mapping_ != nullptr && mapping_->Access(copy)) {
    return {};
  }
  size_t done = 0;
  while (done < n) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        pread(file_.get(), scratch + done, n - done, static_cast<off_t>(offset + done)));
    if (count < 0) {
      *result = {};
      return SystemError(errno, "reading", path_);
    }
    done += count;
    // Direct I/O gives part of a block only at the end, and cannot go on from there.
    if (count == 0 || (use_direct_io() && done % direct_alignment_ != 0)) {
      break;
    }
  }
  *result = {scratch, done};
  return {};
}

rocksdb::IOStatus LocalReadableFile::Prefetch(uint64_t offset, size_t n,
                                              const rocksdb::IOOptions& /*options*/,
                                              rocksdb::IODebugContext* /*dbg*/) {
  if (use_direct_io() || mapping_ != nullptr) {
    return rocksdb::IOStatus::NotSupported();
  }
  return readahead(file_.get(), static_cast<off_t>(offset), n) == 0
             ? rocksdb::IOStatus()
             : SystemError(errno, "reading ahead in", path_);
}

rocksdb::IOStatus LocalReadableFile::GetFileSize(uint64_t* result) {
  struct stat info{};
  if (fstat(file_.get(), &info) != 0) {
    return SystemError(errno, "measuring", path_);
  }
  *result = info.st_size;
  return {};
}

void LocalReadableFile::Hint(AccessPattern pattern) {
  const auto advise = [this](int for_file, int for_mapping) {
    if (mapping_ != nullptr) {
      posix_madvise(mapping_->unguarded().data(), mapping_->unguarded().size(), for_mapping);
    } else if (!use_direct_io()) {
      posix_fadvise(file_.get(), 0, 0, for_file);
    }
  };
  switch (pattern) {
    case kRandom:
      advise(POSIX_FADV_RANDOM, POSIX_MADV_RANDOM);
      break;
    case kSequential:
      advise(POSIX_FADV_SEQUENTIAL, POSIX_MADV_SEQUENTIAL);
      break;
    case kWillNeed:
      advise(POSIX_FADV_WILLNEED, POSIX_MADV_WILLNEED);
      break;
    case kWontNeed:
      advise(POSIX_FADV_DONTNEED, POSIX_MADV_DONTNEED);
      break;
    default:
      advise(POSIX_FADV_NORMAL, POSIX_MADV_NORMAL);
      break;
  }
}

rocksdb::IOStatus LocalReadableFile::InvalidateCache(size_t offset, size_t length) {
  const int error = file_.DropCached(offset, length);
  return error == 0 ? rocksdb::IOStatus() : SystemError(error, "dropping the cache of", path_);
}

}  // namespace shield
