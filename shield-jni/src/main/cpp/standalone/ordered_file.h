#pragma once

#include <rocksdb/file_system.h>

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace shield {

// Takes writes at offsets, as Pegasus makes them, and appends them in order. A piece that comes
// early waits in memory, and a Sync waits for its turn; a Close before that fails. No byte can be
// written twice, since that would repeat a nonce. Thread-safe.
class OrderedFile final : public rocksdb::FSRandomRWFile {
 public:
  // `path` must exist in `files`, and be empty or a log.
  static rocksdb::IOStatus Open(rocksdb::FileSystem& files, const std::string& path,
                                std::unique_ptr<rocksdb::FSRandomRWFile>* result);

  rocksdb::IOStatus Write(uint64_t offset, const rocksdb::Slice& data,
                          const rocksdb::IOOptions& options, rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Read(uint64_t offset, size_t n, const rocksdb::IOOptions& options,
                         rocksdb::Slice* result, char* scratch,
                         rocksdb::IODebugContext* dbg) const override;
  rocksdb::IOStatus Flush(const rocksdb::IOOptions& /*options*/,
                          rocksdb::IODebugContext* /*dbg*/) override {
    return {};
  }
  rocksdb::IOStatus Sync(const rocksdb::IOOptions& options, rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Close(const rocksdb::IOOptions& options, rocksdb::IODebugContext* dbg) override;

 private:
  OrderedFile(std::string path, std::unique_ptr<rocksdb::FSWritableFile> file, uint64_t size)
      : path_(std::move(path)), file_(std::move(file)), end_(size) {}

  rocksdb::IOStatus CheckWhole() const;

  const std::string path_;
  const std::unique_ptr<rocksdb::FSWritableFile> file_;
  std::mutex mutex_;
  std::condition_variable appended_;
  uint64_t end_;
  // By offset.
  std::map<uint64_t, std::string> early_;
  size_t early_bytes_ = 0;
  // Of an append, or that the file is closed.
  rocksdb::IOStatus failure_;
};

}  // namespace shield
