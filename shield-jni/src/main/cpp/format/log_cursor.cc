#include "format/log_cursor.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "format/mark_search.h"

namespace shield {

LogCursor::LogCursor(const FileKeys& keys, const Source* file, OnDamage on_damage)
    : keys_(keys), file_(file), on_damage_(on_damage), at_(LogPosition::Start(keys)) {}

void LogCursor::Rewind() {
  at_ = LogPosition::Start(keys_);
  segment_.reset();
  ahead_ = {};
}

Status LogCursor::Next(std::optional<Frame>* frame, Bytes* body) {
  SHIELD_RETURN_IF_ERROR(TryNext(frame, body));
  if (!frame->has_value()) {
    SHIELD_RETURN_IF_ERROR(ReloadAndTryNext(frame, body));
  }
  if (frame->has_value() || on_damage_ == OnDamage::kEndLog) {
    return {};
  }
  bool synced = false;
  SHIELD_RETURN_IF_ERROR(WasSynced(*file_, &keys_, at_.physical, &synced));
  if (!synced) {
    return {};
  }
  // A live writer may have written and synced this frame during the search.
  SHIELD_RETURN_IF_ERROR(ReloadAndTryNext(frame, body));
  if (frame->has_value()) {
    return {};
  }
  return Status::Damaged("the synced frame at position " + std::to_string(at_.physical) +
                         " fails authentication; restore the file from a backup, or set "
                         "shield.salvage=true to keep what comes before it. A copy that was made "
                         "while the database was open can look like this too");
}

Status LogCursor::ReloadAndTryNext(std::optional<Frame>* frame, Bytes* body) {
  buffer_.resize(kBlockBytes);
  const MutableBytes rest = MutableBytes(buffer_).first(BlockEnd(at_.physical) - at_.physical);
  size_t read = 0;
  SHIELD_RETURN_IF_ERROR(file_->ReadAt(at_.physical, rest, &read));
  ahead_ = rest.first(read);
  return TryNext(frame, body);
}

// Bytes that fail are dropped, so a bad tail is never cached.
Status LogCursor::TryNext(std::optional<Frame>* frame, Bytes* body) {
  frame->reset();
  const MutableBytes bytes = std::exchange(ahead_, {});
  const std::optional<Frame> next = Frame::Parse(at_.physical, bytes);
  if (!next || bytes.size() < next->size() ||
      !IsZero(bytes.first(next->size()).subspan(kFrameOverheadBytes + next->body_size))) {
    return {};
  }
  bool good = false;
  if (next->is_mark()) {
    SHIELD_RETURN_IF_ERROR(OpenMark(*next, bytes, &good));
  } else {
    good = at_.physical != BlockStart(at_.physical) && segment_->Open(*next, bytes);
  }
  if (!good) {
    return {};
  }
  at_.physical += next->size();
  at_.logical += next->type == FrameType::kData ? next->body_size : 0;
  at_.previous_tag = next->TagIn(bytes);
  ahead_ = bytes.subspan(next->size());
  *frame = next;
  *body = bytes.subspan(kFrameHeaderBytes, next->body_size);
  return {};
}

Status LogCursor::OpenMark(const Frame& frame, MutableBytes bytes, bool* good) {
  const Mark mark = Mark::Parse(frame, bytes);
  if (mark.at.logical != at_.logical || mark.at.previous_tag != at_.previous_tag) {
    return {};
  }
  if (segment_ != nullptr && segment_->salt() == mark.salt) {
    *good = segment_->Open(frame, bytes);
  } else {
    std::unique_ptr<Segment> segment;
    SHIELD_RETURN_IF_ERROR(Segment::Create(keys_, mark.salt, &segment));
    *good = segment->Open(frame, bytes);
    if (*good) {
      segment_ = std::move(segment);
    }
  }
  if (*good) {
    at_.synced = std::max(at_.synced, mark.at.synced);
  }
  return {};
}

Status LogCursor::SkipBlocks(const std::function<bool(const LogPosition&)>& acceptable) {
  if (segment_ == nullptr) {
    return {};
  }
  uint64_t size = 0;
  SHIELD_RETURN_IF_ERROR(file_->Size(&size));
  uint64_t low = (at_.physical / kBlockBytes) + 1;
  uint64_t high = RoundUp(size, kBlockBytes) / kBlockBytes;
  std::optional<LogPosition> best;
  while (low < high) {
    const uint64_t middle = low + ((high - low) / 2);
    std::optional<LogPosition> start;
    SHIELD_RETURN_IF_ERROR(ReadBlockStart(middle, &start));
    if (start && acceptable(*start)) {
      best = start;
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  if (best) {
    at_ = *best;
    ahead_ = {};
  }
  return {};
}

// A mark of another segment fails under this segment's key.
Status LogCursor::ReadBlockStart(uint64_t block, std::optional<LogPosition>* start) {
  std::array<uint8_t, kMarkFrameBytes> bytes{};
  size_t read = 0;
  SHIELD_RETURN_IF_ERROR(file_->ReadAt(block * kBlockBytes, bytes, &read));
  const std::optional<Frame> frame = Frame::Parse(block * kBlockBytes, Bytes(bytes).first(read));
  if (frame && frame->is_mark() && segment_->Open(*frame, bytes)) {
    *start = Mark::Parse(*frame, bytes).at;
  }
  return {};
}

Status LogCursor::MoveToEnd() {
  uint64_t size = 0;
  SHIELD_RETURN_IF_ERROR(file_->Size(&size));
  std::optional<FoundMark> last;
  SHIELD_RETURN_IF_ERROR(FindLastMark(*file_, keys_, size, &last));
  return MoveToEndFrom(last ? last->mark.at.synced : 0);
}

Status LogCursor::Length(uint64_t* length) {
  uint64_t size = 0;
  SHIELD_RETURN_IF_ERROR(file_->Size(&size));
  std::optional<FoundMark> last;
  SHIELD_RETURN_IF_ERROR(FindLastMark(*file_, keys_, size, &last));
  if (last && last->frame.type == FrameType::kSeal && on_damage_ == OnDamage::kFail &&
      last->frame.position + last->frame.size() == size) {
    *length = last->mark.at.logical;
    return {};
  }
  SHIELD_RETURN_IF_ERROR(MoveToEndFrom(last ? last->mark.at.synced : 0));
  *length = at_.logical;
  return {};
}

Status LogCursor::MoveToEndFrom(uint64_t synced) {
  // Under salvage the log may end inside its synced part, so nothing can be skipped.
  const uint64_t safe = on_damage_ == OnDamage::kFail ? synced : 0;
  while (true) {
    std::optional<Frame> frame;
    Bytes body;
    SHIELD_RETURN_IF_ERROR(Next(&frame, &body));
    if (!frame) {
      return {};
    }
    if (frame->is_mark() && BlockEnd(at_.physical) <= safe) {
      SHIELD_RETURN_IF_ERROR(
          SkipBlocks([safe](const LogPosition& start) { return start.physical <= safe; }));
    }
  }
}

}  // namespace shield
