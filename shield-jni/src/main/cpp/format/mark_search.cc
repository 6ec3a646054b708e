#include "format/mark_search.h"

#include <algorithm>
#include <memory>
#include <vector>

namespace shield {
namespace {

// What one block holds from `start` on.
class Block {
 public:
  Status Read(const Source& file, uint64_t start, uint64_t end) {
    start_ = start;
    bytes_.resize(end - start);
    size_t read = 0;
    SHIELD_RETURN_IF_ERROR(file.ReadAt(start, bytes_, &read));
    bytes_.resize(read);
    return {};
  }

  uint64_t end() const { return start_ + bytes_.size(); }

  // Ciphertext passes for a mark about once in 2^60 positions.
  std::optional<FoundMark> CandidateAt(uint64_t position) const {
    const Bytes rest = Bytes(bytes_).subspan(position - start_);
    const std::optional<Frame> frame = Frame::Parse(position, rest);
    if (!frame || !frame->is_mark()) {
      return std::nullopt;
    }
    const Mark mark = Mark::Parse(*frame, rest);
    return mark.at.synced <= position ? std::optional(FoundMark{*frame, mark}) : std::nullopt;
  }

  Status Authenticate(const FileKeys& keys, const FoundMark& found, bool* authentic) {
    std::unique_ptr<Segment> segment;
    SHIELD_RETURN_IF_ERROR(Segment::Create(keys, found.mark.salt, &segment));
    *authentic =
        segment->Open(found.frame, MutableBytes(bytes_).subspan(found.frame.position - start_));
    return {};
  }

 private:
  uint64_t start_ = 0;
  std::vector<uint8_t> bytes_;
};

}  // namespace

Status WasSynced(const Source& file, const FileKeys* keys, uint64_t position, bool* synced) {
  *synced = false;
  uint64_t size = 0;
  SHIELD_RETURN_IF_ERROR(file.Size(&size));
  Block block;
  for (uint64_t start = std::max(position + kFrameAlignment, kHeaderBytes); start < size;
       start = BlockEnd(start)) {
    SHIELD_RETURN_IF_ERROR(block.Read(file, start, std::min(BlockEnd(start), size)));
    for (uint64_t at = start; at < block.end(); at += kFrameAlignment) {
      const std::optional<FoundMark> found = block.CandidateAt(at);
      if (!found || found->mark.at.synced <= position) {
        continue;
      }
      *synced = true;
      if (keys != nullptr) {
        SHIELD_RETURN_IF_ERROR(block.Authenticate(*keys, *found, synced));
      }
      if (*synced) {
        return {};
      }
    }
  }
  return {};
}

Status FindLastMark(const Source& file, const FileKeys& keys, uint64_t size,
                    std::optional<FoundMark>* result) {
  Block block;
  for (uint64_t end = size; end > kHeaderBytes; end = BlockStart(end - 1)) {
    const uint64_t start = BlockStart(end - 1);
    SHIELD_RETURN_IF_ERROR(block.Read(file, start, end));
    for (uint64_t at = RoundDown(block.end(), kFrameAlignment); at > start;) {
      at -= kFrameAlignment;
      *result = block.CandidateAt(at);
      bool authentic = false;
      if (result->has_value()) {
        SHIELD_RETURN_IF_ERROR(block.Authenticate(keys, **result, &authentic));
      }
      if (authentic) {
        return {};
      }
    }
  }
  result->reset();
  return {};
}

}  // namespace shield
