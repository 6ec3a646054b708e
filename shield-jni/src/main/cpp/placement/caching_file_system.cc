#include "placement/caching_file_system.h"

#include <algorithm>
#include <atomic>

#include "format/thread_buffer.h"
#include "fs/file_names.h"
#include "fs/rocksdb_versions.h"

namespace shield {
namespace {

using rocksdb::IOStatus;

constexpr size_t kPageBytes = PageCache::kPageBytes;

class CachedFile final : public rocksdb::FSRandomAccessFile {
 public:
  CachedFile(std::unique_ptr<FSRandomAccessFile> file, std::shared_ptr<PageCache> cache)
      : file_(std::move(file)), cache_(std::move(cache)), number_(cache_->NewFile()) {}
  ~CachedFile() override { cache_->Forget(number_); }

  IOStatus Read(uint64_t offset, size_t n, const rocksdb::IOOptions& options,
                rocksdb::Slice* result, char* scratch,
                rocksdb::IODebugContext* dbg) const override {
    // Compactions, scans and the opening of a table read more, and will not come back.
    bool served = n <= kPageBytes;
    for (size_t done = 0; served && done < n;) {
      const size_t size = std::min(n - done, kPageBytes - ((offset + done) % kPageBytes));
      SHIELD_RETURN_IF_ERROR(
          ReadInPage(offset + done, AsMutableBytes(scratch + done, size), options, &served));
      done += size;
    }
    if (!served) {
      return file_->Read(offset, n, options, result, scratch, dbg);
    }
    *result = rocksdb::Slice(scratch, n);
    return {};
  }

  IOStatus GetFileSize(uint64_t* size) SHIELD_OVERRIDE_SINCE_11 { return SizeOf(*file_, size); }

  IOStatus InvalidateCache(size_t /*offset*/, size_t /*length*/) override {
    cache_->Forget(number_.exchange(cache_->NewFile()));
    return {};
  }

 private:
  IOStatus ReadInPage(uint64_t offset, MutableBytes buffer, const rocksdb::IOOptions& options,
                      bool* served) const {
    const PageCache::Key key{number_.load(), offset / kPageBytes};
    const size_t start = offset % kPageBytes;
    *served = cache_->Read(key, start, buffer);
    if (*served || !cache_->IsHot(key)) {
      return {};
    }
    char* const scratch = reinterpret_cast<char*>(ThreadBuffer<CachedFile>(kPageBytes).data());
    rocksdb::Slice page;
    SHIELD_RETURN_IF_ERROR(
        file_->Read(offset - start, kPageBytes, options, &page, scratch, nullptr));
    cache_->Insert(key, AsBytes(page.ToStringView()));
    *served = start + buffer.size() <= page.size();
    if (*served) {
      std::copy_n(page.data() + start, buffer.size(), buffer.begin());
    }
    return {};
  }

  const std::unique_ptr<FSRandomAccessFile> file_;
  const std::shared_ptr<PageCache> cache_;
  std::atomic<uint64_t> number_;
};

}  // namespace

IOStatus CachingFileSystem::NewRandomAccessFile(
    const std::string& path, const rocksdb::FileOptions& options,
    std::unique_ptr<rocksdb::FSRandomAccessFile>* result, rocksdb::IODebugContext* dbg) {
  SHIELD_RETURN_IF_ERROR(target()->NewRandomAccessFile(path, options, result, dbg));
  if (auto cache = cache_.lock(); cache != nullptr && KindOf(path) == FileKind::kTable) {
    *result = std::make_unique<CachedFile>(std::move(*result), std::move(cache));
  }
  return {};
}

}  // namespace shield
