#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "format/frame.h"
#include "format/io.h"

namespace shield {

// Appends frames to a log. Only Sync may be called concurrently with another method.
//
// A failed write appends nothing, and the writer stays usable: the next write first cuts off what
// the failure left, and goes on under a new key.
class LogWriter {
 public:
  // `sink` must outlive the writer, and holds a log that ends at `end`. If other bytes follow
  // there, `torn_tail` is set. Nothing is written before the first append.
  LogWriter(FileKeys keys, Sink* sink, SaltSource salts, const LogPosition& end, bool torn_tail);

  // The data has reached the sink when this returns.
  Status Append(Bytes data);
  // Takes up to kMaxMetadataBytes.
  Status AppendMetadata(Bytes record);
  Status Sync();
  // Records the latest sync now, rather than before the next frame.
  Status MarkSync();
  // Does nothing if this writer has changed nothing.
  Status Seal();
  // Drops all that follows `end`, durably.
  Status Truncate(const LogPosition& end);

  uint64_t length() const { return end_.logical; }
  uint64_t stored_size() const { return end_.physical; }
  const FileKeys& keys() const { return keys_; }
  bool has_unsynced_frames() const { return synced_.load() < content_end_; }

  static constexpr size_t kMaxMetadataBytes = 16384;

 private:
  class Batch;

  template <typename AddFrames>
  Status Write(size_t payload_size, AddFrames add_frames);
  Status StartSegment();
  Status CutTail();
  Status SyncSink();

  const FileKeys keys_;
  Sink* const sink_;
  const SaltSource salts_;
  // Null when the next write must start a segment.
  std::unique_ptr<Segment> segment_;
  // Its `synced` is the one in the last mark.
  LogPosition end_;
  // Where the last data or metadata frame of this writer ends.
  uint64_t content_end_ = 0;
  bool torn_tail_;
  bool changed_ = false;

  // Shared with Sync.
  std::atomic<uint64_t> written_;
  std::atomic<uint64_t> synced_;
  std::atomic<bool> sync_failed_ = false;
};

}  // namespace shield
