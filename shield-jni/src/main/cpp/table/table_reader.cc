#include "table/table_reader.h"

#include <array>
#include <utility>

#include "status.h"

namespace shield {
namespace {

using rocksdb::IODebugContext;
using rocksdb::IOStatus;

class ShortenedFile final : public rocksdb::FSRandomAccessFileOwnerWrapper {
 public:
  ShortenedFile(std::unique_ptr<FSRandomAccessFile> file, uint64_t size)
      : FSRandomAccessFileOwnerWrapper(std::move(file)), size_(size) {}

  IOStatus GetFileSize(uint64_t* size) override {
    *size = size_;
    return {};
  }

 private:
  const uint64_t size_;
};

// RocksDB looks for a table's footer at the end of its file.
class ShorteningFileSystem final : public rocksdb::FileSystemWrapper {
 public:
  ShorteningFileSystem(const std::shared_ptr<FileSystem>& files, uint64_t size)
      : FileSystemWrapper(files), size_(size) {}

  const char* Name() const override { return "shield.shortening"; }

  IOStatus GetFileSize(const std::string& /*path*/, const rocksdb::IOOptions& /*options*/,
                       uint64_t* size, IODebugContext* /*dbg*/) override {
    *size = size_;
    return {};
  }

  IOStatus NewRandomAccessFile(const std::string& path, const rocksdb::FileOptions& options,
                               std::unique_ptr<rocksdb::FSRandomAccessFile>* result,
                               IODebugContext* dbg) override {
    std::unique_ptr<rocksdb::FSRandomAccessFile> file;
    rocksdb::FileOptions finished = options;
    finished.open_contract = rocksdb::FileOpenContract::kNoReadersWhileOpenForWrite;
    SHIELD_RETURN_IF_ERROR(target()->NewRandomAccessFile(path, finished, &file, dbg));
    *result = std::make_unique<ShortenedFile>(std::move(file), size_);
    return {};
  }

 private:
  const uint64_t size_;
};

void AppendEntry(const rocksdb::Slice& key, const rocksdb::Slice& value, std::string* batch) {
  const std::array lengths{static_cast<uint32_t>(key.size()), static_cast<uint32_t>(value.size())};
  batch->append(reinterpret_cast<const char*>(lengths.data()), kEntryHeadBytes);
  batch->append(key.ToStringView()).append(value.ToStringView());
}

}  // namespace

TableReader::TableReader(const TableStorage& storage, uint64_t table_bytes, KeyRange range)
    : range_(std::move(range)),
      from_(range_.from),
      to_(range_.to),
      env_(rocksdb::NewCompositeEnv(
          std::make_shared<ShorteningFileSystem>(storage.files, table_bytes))),
      table_(TableOptions(env_.get(), storage, {})) {}

rocksdb::Status TableReader::Open(const TableStorage& storage, const std::string& path,
                                  uint64_t table_bytes, KeyRange range,
                                  std::shared_ptr<TableReader>* result) {
  std::shared_ptr<TableReader> reader(new TableReader(storage, table_bytes, std::move(range)));
  SHIELD_RETURN_IF_ERROR(reader->table_.Open(path));
  *result = std::move(reader);
  return {};
}

rocksdb::Status TableCursor::Read(Start start, std::string_view key, size_t enough_bytes,
                                  std::string* batch) {
  batch->clear();
  if (iterator_ == nullptr) {
    rocksdb::ReadOptions options;
    options.fill_cache = manner_.fills_cache;
    options.readahead_size = manner_.readahead_bytes;
    options.prefix_same_as_start = manner_.stays_in_group;
    options.total_order_seek = !manner_.stays_in_group;
    options.iterate_lower_bound = reader_->from_.empty() ? nullptr : &reader_->from_;
    options.iterate_upper_bound = reader_->to_.empty() ? nullptr : &reader_->to_;
    if (manner_.stays_in_group) {
      options.iterate_upper_bound = &group_bound_->slice;
    }
    iterator_.reset(reader_->table_.NewIterator(options));
  }
  if (manner_.stays_in_group && start != Start::kAfterLastBatch) {
    if (start == Start::kBeforeKey) {
      return rocksdb::Status::InvalidArgument(
          "A cursor that stays in its group goes only forwards");
    }
    Bound& bound = *group_bound_;
    bound.key = AfterGroup(key);
    bound.slice = bound.key;
    if (!reader_->to_.empty() && reader_->to_.compare(bound.slice) < 0) {
      bound.slice = reader_->to_;
    }
  }
  // The iterator rests on the last entry given out, so that no block is read in vain.
  for (Move(start, key); iterator_->Valid(); iterator_->Next()) {
    AppendEntry(iterator_->key(), iterator_->value(), batch);
    if (batch->size() >= enough_bytes) {
      break;
    }
  }
  return iterator_->status();
}

void TableCursor::Move(Start start, const rocksdb::Slice& key) {
  if (start == Start::kAtOrAfterKey) {
    iterator_->Seek(key);
  } else if (start == Start::kAfterLastBatch) {
    if (iterator_->Valid()) {
      iterator_->Next();
    }
  } else if (key.empty()) {
    iterator_->SeekToLast();
  } else {
    iterator_->SeekForPrev(key);
    if (iterator_->Valid() && iterator_->key() == key) {
      iterator_->Prev();
    }
  }
}

}  // namespace shield
