#pragma once

#include <memory>
#include <string>

#include "format/chunked_writer.h"
#include "fs/broken_copies.h"
#include "fs/encryption_settings.h"
#include "fs/writable_file.h"

namespace shield {

// A table or blob file being written. Sync covers the whole chunks so far; if it was called, Close
// makes the last chunk durable too.
class ChunkedFile final : public WritableFile {
 public:
  // `broken_copies` is null if the caller is known to check Close.
  ChunkedFile(std::string path, std::unique_ptr<StorageSink> sink, const FileKeys& keys,
              const EncryptionSettings& settings, std::shared_ptr<BrokenCopies> broken_copies)
      : WritableFile(std::move(path), std::move(sink), settings.traffic),
        writer_(keys, &this->sink(), settings.batching),
        broken_copies_(std::move(broken_copies)) {}
  ~ChunkedFile() override { Close({}, nullptr).PermitUncheckedError(); }

  rocksdb::IOStatus Truncate(uint64_t size, const rocksdb::IOOptions& options,
                             rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Sync(const rocksdb::IOOptions& options, rocksdb::IODebugContext* dbg) override;
  uint64_t GetFileSize(const rocksdb::IOOptions& /*options*/,
                       rocksdb::IODebugContext* /*dbg*/) override {
    return writer_.length();
  }

 private:
  Status AppendContent(Bytes data) override { return writer_.Append(data); }
  Status Finish() override;

  ChunkedWriter writer_;
  const std::shared_ptr<BrokenCopies> broken_copies_;
  bool synced_ = false;
};

}  // namespace shield
