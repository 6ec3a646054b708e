#include "format/frame.h"

#include <algorithm>

#include "crypto/primitives.h"

namespace shield {
namespace {

constexpr size_t kLogicalAt = 16;
constexpr size_t kSyncedAt = 24;
constexpr size_t kPreviousTagAt = 32;

uint32_t HeaderWord(const Frame& frame) {
  return static_cast<uint32_t>(frame.body_size) | (static_cast<uint32_t>(frame.type) << 16U);
}

Nonce FrameNonce(const Frame& frame) {
  Nonce nonce;
  Store(nonce.data(), frame.position);
  Store(&nonce[sizeof frame.position], HeaderWord(frame));
  return nonce;
}

void WriteHeaderAndPadding(const Frame& frame, uint8_t* out) {
  Store(out, HeaderWord(frame));
  std::fill(out + kFrameOverheadBytes + frame.body_size, out + frame.size(), 0);
}

}  // namespace

std::optional<Frame> Frame::Parse(uint64_t position, Bytes bytes) {
  if (bytes.size() < kFrameOverheadBytes || bytes[3] != 0 ||
      bytes[2] < static_cast<uint8_t>(FrameType::kMark) ||
      bytes[2] > static_cast<uint8_t>(FrameType::kSeal)) {
    return std::nullopt;
  }
  const Frame frame{position, static_cast<FrameType>(bytes[2]), Load<uint16_t>(bytes.data())};
  const size_t unpadded = kFrameOverheadBytes + frame.body_size;
  if ((frame.is_mark() && frame.body_size != kMarkBodyBytes) ||
      unpadded > std::min<uint64_t>(bytes.size(), BlockEnd(position) - position)) {
    return std::nullopt;
  }
  return frame;
}

Tag Frame::TagIn(Bytes bytes) const {
  Tag tag;
  std::ranges::copy(bytes.subspan(kFrameHeaderBytes + body_size, kTagBytes), tag.begin());
  return tag;
}

Mark Mark::Parse(const Frame& frame, Bytes bytes) {
  const Bytes body = bytes.subspan(kFrameHeaderBytes, kMarkBodyBytes);
  Mark mark{};
  std::ranges::copy(body.first(mark.salt.size()), mark.salt.begin());
  mark.at.physical = frame.position;
  mark.at.logical = Load<uint64_t>(&body[kLogicalAt]);
  mark.at.synced = Load<uint64_t>(&body[kSyncedAt]);
  std::ranges::copy(body.subspan(kPreviousTagAt), mark.at.previous_tag.begin());
  return mark;
}

Status Segment::Create(const FileKeys& keys, const SegmentSalt& salt,
                       std::unique_ptr<Segment>* result) {
  Key key;
  SHIELD_RETURN_IF_ERROR(
      HkdfSha256(keys.content_key.Expose(), salt, "shield 1 segment", key.ExposeForWriting()));
  std::unique_ptr<Aead> aead;
  SHIELD_RETURN_IF_ERROR(Aead::Create(keys.cipher, key, &aead));
  result->reset(new Segment(salt, std::move(aead)));
  return {};
}

Status Segment::SealMark(const Frame& frame, const LogPosition& at, uint8_t* out) {
  WriteHeaderAndPadding(frame, out);
  uint8_t* const body = out + kFrameHeaderBytes;
  std::ranges::copy(salt_, body);
  Store(body + kLogicalAt, at.logical);
  Store(body + kSyncedAt, at.synced);
  std::ranges::copy(at.previous_tag, body + kPreviousTagAt);
  return aead_->Seal(FrameNonce(frame), {body, kMarkBodyBytes}, {}, body + kMarkBodyBytes);
}

Status Segment::SealBody(const Frame& frame, Bytes body, uint8_t* out) {
  WriteHeaderAndPadding(frame, out);
  return aead_->Seal(FrameNonce(frame), {}, body, out + kFrameHeaderBytes);
}

bool Segment::Open(const Frame& frame, MutableBytes bytes) {
  const MutableBytes sealed = bytes.subspan(kFrameHeaderBytes, frame.body_size + kTagBytes);
  const size_t clear = frame.is_mark() ? frame.body_size : 0;
  return aead_->Open(FrameNonce(frame), sealed.first(clear), sealed.subspan(clear), sealed.data());
}

}  // namespace shield
