#pragma once

#include <rocksdb/sst_file_writer.h>

#include <memory>
#include <string>
#include <string_view>

#include "table/table_options.h"

namespace shield {

// Writes a table and then a suffix into one new file. For one thread. The calls go in the order in
// which they are declared; any other is an error, as is every call after a failed one. An
// unfinished file is the caller's to delete.
class TableWriter {
 public:
  TableWriter(const TableStorage& storage, const TableShape& shape);

  rocksdb::Status Open(const std::string& path);
  // Keys must increase, also from one batch to the next.
  rocksdb::Status Add(std::string_view batch);
  // The table must have an entry.
  rocksdb::Status EndTable(uint64_t* table_bytes);
  // The file is then durable and closed.
  rocksdb::Status Finish(std::string_view suffix);

 private:
  enum class Stage : uint8_t { kNew, kTable, kSuffix, kOver };

  // Counts the call as failed until it sets another stage.
  rocksdb::Status Leave(Stage stage);

  std::unique_ptr<rocksdb::FSWritableFile> file_;
  const std::unique_ptr<rocksdb::Env> env_;
  rocksdb::SstFileWriter table_;
  Stage stage_ = Stage::kNew;
};

}  // namespace shield
