#pragma once

#include <array>
#include <functional>
#include <string>

#include "bytes.h"
#include "status.h"

namespace shield {

// Finds the records in a manifest or a write-ahead log of RocksDB, which is fed to it in pieces of
// any size. It checks no checksum: RocksDB does that.
class RecordSplitter {
 public:
  using Visitor = std::function<Status(std::string_view record)>;

  // Without a visitor, it only finds where records end.
  Status Feed(Bytes piece, const Visitor& visit = nullptr);

  // Where the last whole record ends.
  uint64_t whole_length() const { return whole_length_; }

 private:
  void TakeHeadByte(uint8_t byte);

  uint64_t offset_ = 0;
  uint64_t whole_length_ = 0;
  std::array<uint8_t, 7> head_{};
  size_t head_bytes_ = 0;
  // What is left of the padding at the end of a block, and of a fragment's body.
  size_t padding_ = 0;
  size_t body_ = 0;
  // Whether another fragment follows in the same record.
  bool continues_ = false;
  std::string record_;
};

}  // namespace shield
