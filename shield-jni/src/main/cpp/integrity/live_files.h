#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "integrity/record_splitter.h"

namespace shield {

// What the records of a manifest say about which files are needed.
class LiveFiles {
 public:
  // Takes the manifest's content in order, in pieces of any size.
  Status Feed(Bytes piece);

  // Recovery ignores the write-ahead logs below this number.
  uint64_t oldest_log() const { return oldest_log_; }

  uint64_t next_file() const { return next_file_; }
  // Whether there was a whole record.
  bool has_records() const { return splitter_.whole_length() > 0; }

  // Whether the table or blob file is live.
  bool Contains(std::string_view name) const;

  // The live tables and blob files.
  std::vector<std::string> Names() const;

 private:
  struct Edit;

  struct Family {
    // Blob files below this are garbage, since no table refers to them.
    uint64_t OldestBlobFile() const;

    // With the oldest blob file that each refers to, or 0.
    std::unordered_map<uint64_t, uint64_t> tables;
    // With how many of their blobs are not garbage.
    std::map<uint64_t, uint64_t> blob_files;
  };

  Status Add(std::string_view record);
  void Apply(const Edit& edit);

  RecordSplitter splitter_;
  // The records of an atomic group that is not whole yet.
  std::vector<std::string> group_;
  std::map<uint64_t, Family> families_{{0, {}}};
  uint64_t oldest_log_ = 0;
  uint64_t next_file_ = 0;
};

}  // namespace shield
