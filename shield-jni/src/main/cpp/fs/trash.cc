#include "fs/trash.h"

#include "format/header.h"
#include "fs/io_status.h"

namespace shield {
namespace {

class TrashFile final : public rocksdb::FSWritableFile {
 public:
  using IOStatus = rocksdb::IOStatus;
  using IOOptions = rocksdb::IOOptions;
  using Debug = rocksdb::IODebugContext;
  using FSWritableFile::Append;

  TrashFile(std::string path, std::unique_ptr<FSWritableFile> stored)
      : path_(std::move(path)), stored_(std::move(stored)) {}

  IOStatus Append(const rocksdb::Slice& /*data*/, const IOOptions& /*options*/,
                  Debug* /*dbg*/) override {
    return NotSupported(path_, "it is being deleted");
  }
  // When this fails, RocksDB deletes the rest at once.
  IOStatus Truncate(uint64_t size, const IOOptions& options, Debug* dbg) override {
    return size < kHeaderBytes ? Append({}, options, dbg) : stored_->Truncate(size, options, dbg);
  }
  IOStatus Sync(const IOOptions& options, Debug* dbg) override {
    return stored_->Fsync(options, dbg);
  }
  IOStatus Flush(const IOOptions& /*options*/, Debug* /*dbg*/) override { return {}; }
  IOStatus Close(const IOOptions& options, Debug* dbg) override {
    return stored_->Close(options, dbg);
  }
  uint64_t GetFileSize(const IOOptions& options, Debug* dbg) override {
    return stored_->GetFileSize(options, dbg);
  }

 private:
  const std::string path_;
  const std::unique_ptr<FSWritableFile> stored_;
};

}  // namespace

rocksdb::IOStatus ReopenTrash(rocksdb::FileSystem& storage, const std::string& path,
                              std::unique_ptr<rocksdb::FSWritableFile>* result) {
  std::unique_ptr<rocksdb::FSWritableFile> stored;
  SHIELD_RETURN_IF_ERROR(storage.ReopenWritableFile(path, {}, &stored, nullptr));
  *result = std::make_unique<TrashFile>(path, std::move(stored));
  return {};
}

}  // namespace shield
