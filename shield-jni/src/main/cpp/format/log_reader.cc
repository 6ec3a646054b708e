#include "format/log_reader.h"

#include <algorithm>

namespace shield {

Status LogReader::ReadAt(uint64_t offset, MutableBytes buffer, size_t* read) const {
  const std::scoped_lock lock(mutex_);
  *read = 0;
  size_t done = 0;
  // An offset that would overflow is past the end of any log.
  while (done < buffer.size() && offset + done < UINT64_MAX) {
    bool reached = false;
    SHIELD_RETURN_IF_ERROR(MoveTo(offset + done + 1, &reached));
    if (!reached) {
      break;
    }
    const Bytes available = data_.last(cursor_.position().logical - (offset + done));
    const size_t size = std::min(available.size(), buffer.size() - done);
    std::ranges::copy(available.first(size), &buffer[done]);
    done += size;
  }
  *read = done;
  return {};
}

Status LogReader::Size(uint64_t* size) const {
  const std::scoped_lock lock(mutex_);
  data_ = {};
  return cursor_.Length(size);
}

Status LogReader::FindBoundary(uint64_t offset, std::optional<LogPosition>* boundary) const {
  const std::scoped_lock lock(mutex_);
  data_ = {};
  cursor_.Rewind();
  bool reached = true;
  if (offset > 0) {
    SHIELD_RETURN_IF_ERROR(MoveTo(offset, &reached));
  }
  const bool exact = reached && cursor_.position().logical == offset;
  *boundary = exact ? std::optional(cursor_.position()) : std::nullopt;
  return {};
}

// Makes data_ the frame that holds the byte before `offset`, which is above zero.
Status LogReader::MoveTo(uint64_t offset, bool* reached) const {
  if (offset <= cursor_.position().logical - data_.size()) {
    data_ = {};
    cursor_.Rewind();
  }
  *reached = false;
  while (cursor_.position().logical < offset) {
    std::optional<Frame> frame;
    SHIELD_RETURN_IF_ERROR(NextFrame(&frame));
    if (!frame) {
      return {};
    }
    if (frame->is_mark() && offset - cursor_.position().logical > kBlockBytes) {
      SHIELD_RETURN_IF_ERROR(cursor_.SkipBlocks(
          [offset](const LogPosition& start) { return start.logical < offset; }));
    }
  }
  *reached = true;
  return {};
}

Status LogReader::NextFrame(std::optional<Frame>* frame) const {
  data_ = {};
  Bytes body;
  SHIELD_RETURN_IF_ERROR(cursor_.Next(frame, &body));
  if (frame->has_value() && (*frame)->type == FrameType::kData) {
    data_ = body;
  }
  return {};
}

}  // namespace shield
