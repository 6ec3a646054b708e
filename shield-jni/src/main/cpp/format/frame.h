#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "format/header.h"

// The frames of the log layout of docs/design/formats/files.md.
namespace shield {

inline constexpr size_t kBlockBytes = 32768;
inline constexpr size_t kFrameAlignment = 4;
inline constexpr size_t kFrameHeaderBytes = 4;
inline constexpr size_t kFrameOverheadBytes = kFrameHeaderBytes + kTagBytes;
inline constexpr size_t kMarkBodyBytes = 48;
inline constexpr size_t kMarkFrameBytes = kFrameOverheadBytes + kMarkBodyBytes;

enum class FrameType : uint8_t { kMark = 1, kData = 2, kMetadata = 3, kSeal = 4 };

using SegmentSalt = std::array<uint8_t, 16>;

constexpr uint64_t BlockStart(uint64_t position) {
  return position < kBlockBytes ? kHeaderBytes : RoundDown(position, kBlockBytes);
}

constexpr uint64_t BlockEnd(uint64_t position) {
  return RoundDown(position, kBlockBytes) + kBlockBytes;
}

// A point between two frames, with all that is needed to read or write on from it.
struct LogPosition {
  static LogPosition Start(const FileKeys& keys) { return {.previous_tag = keys.header_tag}; }

  uint64_t physical = kHeaderBytes;
  uint64_t logical = 0;
  // The physical length that is known to be synced.
  uint64_t synced = 0;
  Tag previous_tag{};
};

// Where a frame lies and what it claims to be.
struct Frame {
  // Empty unless `bytes`, which start at `position`, hold the whole of a well-formed frame.
  static std::optional<Frame> Parse(uint64_t position, Bytes bytes);

  bool is_mark() const { return type == FrameType::kMark || type == FrameType::kSeal; }
  // With the padding.
  size_t size() const {
    const uint64_t end = RoundUp(position + kFrameOverheadBytes + body_size, kFrameAlignment);
    return (BlockEnd(position) - end < kMarkFrameBytes ? BlockEnd(position) : end) - position;
  }
  // `bytes` start with the frame.
  Tag TagIn(Bytes bytes) const;

  uint64_t position;
  FrameType type;
  size_t body_size;
};

// The body of a mark or a seal.
struct Mark {
  static Mark Parse(const Frame& frame, Bytes bytes);

  SegmentSalt salt;
  // The point just before the mark.
  LogPosition at;
};

// Seals and opens the frames of one segment. Not thread-safe.
class Segment {
 public:
  static Status Create(const FileKeys& keys, const SegmentSalt& salt,
                       std::unique_ptr<Segment>* result);

  const SegmentSalt& salt() const { return salt_; }

  // These write frame.size() bytes to `out`.
  Status SealMark(const Frame& frame, const LogPosition& at, uint8_t* out);
  Status SealBody(const Frame& frame, Bytes body, uint8_t* out);

  // `bytes` start with the frame. An encrypted body is decrypted in place, or wiped on failure.
  [[nodiscard]] bool Open(const Frame& frame, MutableBytes bytes);

 private:
  Segment(const SegmentSalt& salt, std::unique_ptr<Aead> aead)
      : salt_(salt), aead_(std::move(aead)) {}

  const SegmentSalt salt_;
  const std::unique_ptr<Aead> aead_;
};

}  // namespace shield
