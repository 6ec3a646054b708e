#include "table/table_writer.h"

#include <array>
#include <cstring>
#include <utility>

#include "status.h"

namespace shield {
namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

// To SstFileWriter the file is over when the table is.
class LentFile final : public rocksdb::FSWritableFileWrapper {
 public:
  using FSWritableFileWrapper::FSWritableFileWrapper;

  IOStatus Sync(const IOOptions& /*options*/, IODebugContext* /*dbg*/) override { return {}; }
  IOStatus Close(const IOOptions& /*options*/, IODebugContext* /*dbg*/) override { return {}; }
};

class LendingFileSystem final : public rocksdb::FileSystemWrapper {
 public:
  LendingFileSystem(const std::shared_ptr<FileSystem>& files,
                    std::unique_ptr<rocksdb::FSWritableFile>* owner)
      : FileSystemWrapper(files), owner_(owner) {}

  const char* Name() const override { return "shield.lending"; }

  IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* result,
                           IODebugContext* dbg) override {
    SHIELD_RETURN_IF_ERROR(target()->NewWritableFile(path, options, owner_, dbg));
    *result = std::make_unique<LentFile>(owner_->get());
    return {};
  }

 private:
  std::unique_ptr<rocksdb::FSWritableFile>* const owner_;
};

}  // namespace

TableWriter::TableWriter(const TableStorage& storage, const TableShape& shape)
    : env_(rocksdb::NewCompositeEnv(std::make_shared<LendingFileSystem>(storage.files, &file_))),
      table_(rocksdb::EnvOptions(), TableOptions(env_.get(), storage, shape), nullptr,
             /*invalidate_page_cache=*/false) {}

rocksdb::Status TableWriter::Open(const std::string& path) {
  SHIELD_RETURN_IF_ERROR(Leave(Stage::kNew));
  SHIELD_RETURN_IF_ERROR(table_.Open(path));
  stage_ = Stage::kTable;
  return {};
}

rocksdb::Status TableWriter::Add(std::string_view batch) {
  SHIELD_RETURN_IF_ERROR(Leave(Stage::kTable));
  while (!batch.empty()) {
    std::array<uint32_t, 2> lengths{};
    std::memcpy(lengths.data(), batch.data(), std::min(batch.size(), kEntryHeadBytes));
    const size_t entry_bytes = kEntryHeadBytes + lengths[0] + lengths[1];
    if (entry_bytes > batch.size()) {
      return rocksdb::Status::InvalidArgument("A batch ends inside an entry");
    }
    SHIELD_RETURN_IF_ERROR(table_.Put(batch.substr(kEntryHeadBytes, lengths[0]),
                                      batch.substr(kEntryHeadBytes + lengths[0], lengths[1])));
    batch.remove_prefix(entry_bytes);
  }
  stage_ = Stage::kTable;
  return {};
}

rocksdb::Status TableWriter::EndTable(uint64_t* table_bytes) {
  SHIELD_RETURN_IF_ERROR(Leave(Stage::kTable));
  SHIELD_RETURN_IF_ERROR(table_.Finish());
  *table_bytes = file_->GetFileSize({}, nullptr);
  stage_ = Stage::kSuffix;
  return {};
}

rocksdb::Status TableWriter::Finish(std::string_view suffix) {
  SHIELD_RETURN_IF_ERROR(Leave(Stage::kSuffix));
  SHIELD_RETURN_IF_ERROR(file_->Append(suffix, {}, nullptr));
  SHIELD_RETURN_IF_ERROR(file_->Sync({}, nullptr));
  return file_->Close({}, nullptr);
}

rocksdb::Status TableWriter::Leave(Stage stage) {
  return std::exchange(stage_, Stage::kOver) == stage
             ? rocksdb::Status()
             : rocksdb::Status::InvalidArgument(
                   "A table's writer has failed, or is past that step");
}

}  // namespace shield
