#include "integrity/scan.h"

#include <algorithm>
#include <vector>

namespace shield {

// Nothing tells one plaintext file from another.
bool Scan::IsOf(const OpenedFile& file) const {
  return cursor_ != nullptr && file.header.Has(Layout::kLog) &&
         AsText(file.header.bytes()) == header_;
}

Status Scan::Continue(const OpenedFile& file, OnDamage on_damage, uint64_t limit, bool to_next_data,
                      const Visitor& visit) {
  if (file.header.state() == Header::State::kUnfinished) {
    return {};
  }
  if (file.header.state() == Header::State::kPlaintext) {
    return ReadPlaintext(*file.stored, visit);
  }
  if (file.header.layout() != Layout::kLog) {
    return Status::Damaged("it has the layout of a table; restore the file from a backup");
  }
  if (cursor_ == nullptr) {
    header_ = AsText(file.header.bytes());
    cursor_ = std::make_unique<LogCursor>(file.keys, nullptr, on_damage);
  }
  cursor_->Resume(file.stored.get());
  const Status status = ReadFrames(limit, to_next_data, visit);
  cursor_->Resume(nullptr);
  return status;
}

Status Scan::ReadFrames(uint64_t limit, bool to_next_data, const Visitor& visit) {
  // Once the cursor is past the limit, it stays there.
  while (cursor_->position().logical == length_ &&
         (length_ < limit || (length_ == limit && to_next_data))) {
    std::optional<Frame> frame;
    Bytes body;
    SHIELD_RETURN_IF_ERROR(cursor_->Next(&frame, &body));
    if (!frame) {
      break;
    }
    if (frame->type == FrameType::kData) {
      body = body.first(std::min<uint64_t>(body.size(), limit - length_));
      length_ += body.size();
      SHIELD_RETURN_IF_ERROR(visit.data(body));
    } else if (frame->type == FrameType::kMetadata && !body.empty() && body[0] != 0) {
      SHIELD_RETURN_IF_ERROR(visit.note(static_cast<NoteKind>(body[0]), AsText(body.subspan(1))));
    }
  }
  return {};
}

Status Scan::ReadPlaintext(const Source& file, const Visitor& visit) {
  std::vector<uint8_t> buffer(kBlockBytes);
  for (size_t read = buffer.size(); read == buffer.size(); length_ += read) {
    SHIELD_RETURN_IF_ERROR(file.ReadAt(length_, buffer, &read));
    SHIELD_RETURN_IF_ERROR(visit.data(Bytes(buffer).first(read)));
  }
  return {};
}

}  // namespace shield
