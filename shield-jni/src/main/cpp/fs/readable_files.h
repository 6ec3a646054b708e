#pragma once

#include <rocksdb/file_system.h>

#include <memory>
#include <string>

#include "format/io.h"
#include "fs/stored_file.h"
#include "fs/traffic.h"

// RocksDB's two kinds of readable file, over authenticated content. They derive from the plain
// interfaces and not the wrappers, so nothing that is left out here can reach the stored bytes.
namespace shield {

// MultiRead and the asynchronous reads keep their defaults, which call Read.
class RandomAccessFile final : public rocksdb::FSRandomAccessFile {
 public:
  // `traffic` is null for a plaintext file.
  RandomAccessFile(std::string path, std::shared_ptr<StoredFile> stored,
                   std::unique_ptr<Source> content, std::shared_ptr<Traffic> traffic)
      : path_(std::move(path)),
        stored_(std::move(stored)),
        content_(std::move(content)),
        traffic_(std::move(traffic)) {}

  rocksdb::IOStatus Read(uint64_t offset, size_t n, const rocksdb::IOOptions& options,
                         rocksdb::Slice* result, char* scratch,
                         rocksdb::IODebugContext* dbg) const override;
  rocksdb::IOStatus Prefetch(uint64_t offset, size_t n, const rocksdb::IOOptions& options,
                             rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus GetFileSize(uint64_t* result) SHIELD_OVERRIDE_SINCE_11;

  void Hint(AccessPattern pattern) override { stored_->file().Hint(pattern); }
  rocksdb::IOStatus InvalidateCache(size_t /*offset*/, size_t /*length*/) override {
    return stored_->file().InvalidateCache(0, 0);
  }
  rocksdb::Temperature GetTemperature() const override { return stored_->file().GetTemperature(); }

 private:
  const std::string path_;
  const std::shared_ptr<StoredFile> stored_;
  const std::unique_ptr<Source> content_;
  const std::shared_ptr<Traffic> traffic_;
};

class SequentialFile final : public rocksdb::FSSequentialFile {
 public:
  explicit SequentialFile(std::unique_ptr<rocksdb::FSRandomAccessFile> file)
      : file_(std::move(file)) {}

  rocksdb::IOStatus Read(size_t n, const rocksdb::IOOptions& options, rocksdb::Slice* result,
                         char* scratch, rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Skip(uint64_t n) override;
  rocksdb::IOStatus PositionedRead(uint64_t offset, size_t n, const rocksdb::IOOptions& options,
                                   rocksdb::Slice* result, char* scratch,
                                   rocksdb::IODebugContext* dbg) override {
    return file_->Read(offset, n, options, result, scratch, dbg);
  }

  rocksdb::IOStatus InvalidateCache(size_t offset, size_t length) override {
    return file_->InvalidateCache(offset, length);
  }
  rocksdb::Temperature GetTemperature() const override { return file_->GetTemperature(); }

 private:
  const std::unique_ptr<rocksdb::FSRandomAccessFile> file_;
  uint64_t offset_ = 0;
};

// Opens a file for reading in order, by way of `files`' own NewRandomAccessFile.
inline rocksdb::IOStatus NewSequentialOver(rocksdb::FileSystem& files, const std::string& path,
                                           rocksdb::FileOptions options,
                                           std::unique_ptr<rocksdb::FSSequentialFile>* result) {
  options.use_mmap_reads = false;
  std::unique_ptr<rocksdb::FSRandomAccessFile> file;
  SHIELD_RETURN_IF_ERROR(files.NewRandomAccessFile(path, options, &file, nullptr));
  *result = std::make_unique<SequentialFile>(std::move(file));
  return {};
}

}  // namespace shield
