#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "format/frame.h"
#include "format/io.h"

namespace shield {

// What to do at damage that a later mark shows to have been synced.
enum class OnDamage : uint8_t { kFail, kEndLog };

// Walks the frames of a log, which may still be growing. Not thread-safe. A failed call leaves the
// cursor where it was.
class LogCursor {
 public:
  // `file` must outlive the cursor.
  LogCursor(const FileKeys& keys, const Source* file, OnDamage on_damage);

  // The point after the last frame that was read.
  const LogPosition& position() const { return at_; }

  // Authenticates the next frame. At the end of the log `frame` is left empty, and a later call
  // looks again. `body` is valid until the cursor next moves.
  Status Next(std::optional<Frame>* frame, Bytes* body);

  // Moves to the last block of the current segment whose start is `acceptable`, if that lies ahead.
  // The predicate must hold for all blocks before one for which it holds.
  Status SkipBlocks(const std::function<bool(const LogPosition&)>& acceptable);

  void Rewind();

  // Goes on in another opening of the same file, and frees what was read ahead.
  void Resume(const Source* file) {
    file_ = file;
    ahead_ = {};
    buffer_ = std::vector<uint8_t>();
  }

  // Moves to the end, reading only what power loss could have torn.
  Status MoveToEnd();

  // Where the content ends. The cursor may move.
  Status Length(uint64_t* length);

 private:
  Status TryNext(std::optional<Frame>* frame, Bytes* body);
  Status OpenMark(const Frame& frame, MutableBytes bytes, bool* good);
  Status ReloadAndTryNext(std::optional<Frame>* frame, Bytes* body);
  Status ReadBlockStart(uint64_t block, std::optional<LogPosition>* start);
  Status MoveToEndFrom(uint64_t synced);

  const FileKeys keys_;
  const Source* file_;
  const OnDamage on_damage_;
  LogPosition at_;
  std::unique_ptr<Segment> segment_;
  std::vector<uint8_t> buffer_;
  // The part of buffer_ that holds the file from at_ on.
  MutableBytes ahead_;
};

}  // namespace shield
