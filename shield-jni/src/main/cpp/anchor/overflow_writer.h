#pragma once

#include <memory>
#include <string>
#include <vector>

#include "anchor/site.h"

namespace shield {

// Keeps the oldest logs of a record in a file. Changes are appended to it, and the record says how
// many of its entries count, so that each earlier record stays good. Not thread-safe.
class OverflowWriter {
 public:
  // `site` must outlive it.
  explicit OverflowWriter(const Site& site) : site_(site) {}

  // Moves logs out of `record` until the rest fit. What it writes is durable.
  rocksdb::IOStatus MakeRoom(Record* record);

  // Whether there are replaced files that the anchor may still name.
  bool has_old_files() const { return !old_files_.empty(); }
  // To be called once the anchor has the last result of MakeRoom.
  void DeleteOldFiles();
  void Close() { file_.reset(); }

  // Of the present file, or empty.
  std::string name() const { return overflow_.count == 0 ? "" : overflow_.Name(); }

 private:
  rocksdb::IOStatus Store(const Logs& logs);
  rocksdb::IOStatus Rewrite(const Logs& logs);

  const Site& site_;
  Overflow overflow_;
  // What its entries come to.
  Logs logs_;
  // Null unless it can be appended to.
  std::unique_ptr<LogFile> file_;
  std::vector<std::string> old_files_;
};

}  // namespace shield
