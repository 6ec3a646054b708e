#include "integrity/record_splitter.h"

#include <algorithm>

namespace shield {

namespace {

// RocksDB cuts its records into fragments that stay inside blocks of this size.
constexpr size_t kRecordBlockBytes = 32768;

}  // namespace

Status RecordSplitter::Feed(Bytes piece, const Visitor& visit) {
  while (!piece.empty()) {
    if (const size_t room = kRecordBlockBytes - (offset_ % kRecordBlockBytes);
        head_bytes_ == 0 && room < head_.size()) {
      padding_ = room;
    }
    size_t taken = 1;
    if (padding_ > 0) {
      taken = std::min(padding_, piece.size());
      padding_ -= taken;
    } else if (head_bytes_ < head_.size()) {
      TakeHeadByte(piece[0]);
    } else {
      taken = std::min(body_, piece.size());
      body_ -= taken;
      record_ += visit ? AsText(piece.first(taken)) : "";
    }
    piece = piece.subspan(taken);
    offset_ += taken;
    if (head_bytes_ == head_.size() && body_ == 0) {
      head_bytes_ = 0;
      if (!continues_) {
        whole_length_ = offset_;
        SHIELD_RETURN_IF_ERROR(visit ? visit(std::exchange(record_, {})) : Status());
      }
    }
  }
  return {};
}

// A fragment's head is a checksum (4), the body's length (2) and a type (1).
void RecordSplitter::TakeHeadByte(uint8_t byte) {
  head_.at(head_bytes_++) = byte;
  if (head_bytes_ < head_.size()) {
    return;
  }
  const uint8_t type = byte;
  if (type == 0) {
    head_bytes_ = 0;
    padding_ = kRecordBlockBytes - 1 - (offset_ % kRecordBlockBytes);
    return;
  }
  // Only write-ahead logs have these types, so their log number can count as part of the body.
  const bool has_log_number = (type >= 5 && type <= 8) || type == 11 || type == 131;
  body_ = Load<uint16_t>(&head_[4]) + (has_log_number ? sizeof(uint32_t) : 0);
  continues_ = type == 2 || type == 3 || type == 6 || type == 7;
}

}  // namespace shield
