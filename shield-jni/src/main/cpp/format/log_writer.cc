#include "format/log_writer.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "format/thread_buffer.h"

namespace shield {
namespace {

// Bounds the working memory of one append.
constexpr size_t kMaxBatchBytes = 8 * kBlockBytes;

}  // namespace

// Frames that are sealed into working memory, and handed to the sink together.
class LogWriter::Batch {
 public:
  Batch(LogWriter* writer, bool new_segment, size_t payload_size)
      : writer_(*writer),
        at_(writer->end_),
        synced_(writer->synced_.load(std::memory_order_acquire)),
        mark_due_(new_segment || synced_ > at_.synced),
        buffer_(ThreadBuffer<Batch>(std::min(payload_size, kMaxBatchBytes) + kMinBufferBytes)) {}

  const LogPosition& end() const { return at_; }

  // The largest body that the next frame can have. Adds the marks that must come before it.
  Status Room(size_t* room) {
    while (mark_due_ || at_.physical == BlockStart(at_.physical)) {
      SHIELD_RETURN_IF_ERROR(AddMark(FrameType::kMark));
    }
    *room = BlockEnd(at_.physical) - at_.physical - kFrameOverheadBytes;
    return {};
  }

  Status AddMark(FrameType type) {
    const Frame frame{at_.physical, type, kMarkBodyBytes};
    at_.synced = synced_;
    mark_due_ = false;
    SHIELD_RETURN_IF_ERROR(Reserve(frame));
    SHIELD_RETURN_IF_ERROR(writer_.segment_->SealMark(frame, at_, &buffer_[used_]));
    Advance(frame);
    return {};
  }

  Status AddBody(FrameType type, Bytes body) {
    const Frame frame{at_.physical, type, body.size()};
    SHIELD_RETURN_IF_ERROR(Reserve(frame));
    SHIELD_RETURN_IF_ERROR(writer_.segment_->SealBody(frame, body, &buffer_[used_]));
    Advance(frame);
    return {};
  }

  Status Flush() { return writer_.sink_->Append(buffer_.first(std::exchange(used_, 0))); }

 private:
  // Room for the marks and padding of a typical append, and for any one frame of it.
  static constexpr size_t kMinBufferBytes = 1024;

  Status Reserve(const Frame& frame) {
    return used_ + frame.size() > buffer_.size() ? Flush() : Status();
  }

  void Advance(const Frame& frame) {
    at_.previous_tag = frame.TagIn(buffer_.subspan(used_));
    at_.physical += frame.size();
    at_.logical += frame.type == FrameType::kData ? frame.body_size : 0;
    used_ += frame.size();
  }

  LogWriter& writer_;
  LogPosition at_;
  const uint64_t synced_;
  bool mark_due_;
  const MutableBytes buffer_;
  size_t used_ = 0;
};

LogWriter::LogWriter(FileKeys keys, Sink* sink, SaltSource salts, const LogPosition& end,
                     bool torn_tail)
    : keys_(std::move(keys)),
      sink_(sink),
      salts_(std::move(salts)),
      end_(end),
      torn_tail_(torn_tail),
      written_(end.physical),
      synced_(end.synced) {}

template <typename AddFrames>
Status LogWriter::Write(size_t payload_size, AddFrames add_frames) {
  const bool new_segment = segment_ == nullptr;
  if (new_segment) {
    SHIELD_RETURN_IF_ERROR(StartSegment());
  }
  Batch batch(this, new_segment, payload_size);
  Status status = add_frames(batch);
  if (status.ok()) {
    status = batch.Flush();
  }
  if (!status.ok()) {
    // The nonces after end_ are spent, and the sink may have seen their frames.
    segment_.reset();
    torn_tail_ = true;
    return status;
  }
  end_ = batch.end();
  if (payload_size > 0) {
    content_end_ = end_.physical;
  }
  written_.store(end_.physical, std::memory_order_release);
  return {};
}

Status LogWriter::Append(Bytes data) {
  if (data.empty()) {
    return {};
  }
  return Write(data.size(), [&data](Batch& batch) -> Status {
    while (!data.empty()) {
      size_t room = 0;
      SHIELD_RETURN_IF_ERROR(batch.Room(&room));
      const size_t size = std::min(room, data.size());
      SHIELD_RETURN_IF_ERROR(batch.AddBody(FrameType::kData, data.first(size)));
      data = data.subspan(size);
    }
    return {};
  });
}

Status LogWriter::AppendMetadata(Bytes record) {
  if (record.size() > kMaxMetadataBytes) {
    return Status::Unsupported("a metadata record has at most " +
                               std::to_string(kMaxMetadataBytes) + " bytes");
  }
  return Write(record.size(), [record](Batch& batch) -> Status {
    size_t room = 0;
    SHIELD_RETURN_IF_ERROR(batch.Room(&room));
    if (room < record.size()) {
      SHIELD_RETURN_IF_ERROR(batch.AddBody(FrameType::kMetadata, std::vector<uint8_t>(room)));
      SHIELD_RETURN_IF_ERROR(batch.Room(&room));
    }
    return batch.AddBody(FrameType::kMetadata, record);
  });
}

Status LogWriter::Sync() {
  const uint64_t written = written_.load(std::memory_order_acquire);
  SHIELD_RETURN_IF_ERROR(SyncSink());
  uint64_t synced = synced_.load();
  while (!sync_failed_.load() && synced < written &&
         !synced_.compare_exchange_weak(synced, written)) {
  }
  return {};
}

Status LogWriter::SyncSink() {
  Status status = sink_->Sync();
  if (!status.ok()) {
    // The kernel may drop the pages of a failed sync and let the next one succeed. Claiming them
    // as synced would make recovery take their loss for tampering.
    sync_failed_.store(true);
  }
  return status;
}

Status LogWriter::MarkSync() {
  // A sync that covered only marks needs no new one.
  if (end_.synced >= content_end_ || synced_.load() <= end_.synced) {
    return {};
  }
  return Write(0, [](Batch& batch) { return batch.AddMark(FrameType::kMark); });
}

Status LogWriter::Seal() {
  if (!changed_) {
    return {};
  }
  return Write(0, [](Batch& batch) { return batch.AddMark(FrameType::kSeal); });
}

Status LogWriter::Truncate(const LogPosition& end) {
  segment_.reset();
  end_ = end;
  content_end_ = std::min(content_end_, end.physical);
  written_.store(end.physical);
  synced_.store(std::min(synced_.load(), end.physical));
  torn_tail_ = true;
  return CutTail();
}

Status LogWriter::StartSegment() {
  if (torn_tail_) {
    SHIELD_RETURN_IF_ERROR(CutTail());
  }
  SegmentSalt salt{};
  SHIELD_RETURN_IF_ERROR(salts_(salt));
  SHIELD_RETURN_IF_ERROR(Segment::Create(keys_, salt, &segment_));
  changed_ = true;
  return {};
}

// The cut is synced so that power loss cannot bring old marks back among the new frames. Only syncs
// that the caller asked for are ever claimed.
Status LogWriter::CutTail() {
  changed_ = true;
  SHIELD_RETURN_IF_ERROR(sink_->Truncate(end_.physical));
  SHIELD_RETURN_IF_ERROR(SyncSink());
  torn_tail_ = false;
  return {};
}

}  // namespace shield
