#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "format/io.h"
#include "format/log_cursor.h"

namespace shield {

// The content of a log, which may still be growing. Thread-safe, but made for one reader that moves
// forward: calls take turns, and a step back costs a search.
class LogReader final : public Source {
 public:
  LogReader(const FileKeys& keys, std::shared_ptr<const Source> file, OnDamage on_damage)
      : file_(std::move(file)), cursor_(keys, file_.get(), on_damage) {}

  Status ReadAt(uint64_t offset, MutableBytes buffer, size_t* read) const override;
  Status Size(uint64_t* size) const override;

  // The point at which a frame ends after exactly `offset` bytes of content, if there is one.
  Status FindBoundary(uint64_t offset, std::optional<LogPosition>* boundary) const;

 private:
  Status MoveTo(uint64_t offset, bool* reached) const;
  Status NextFrame(std::optional<Frame>* frame) const;

  const std::shared_ptr<const Source> file_;
  mutable std::mutex mutex_;
  mutable LogCursor cursor_;
  // The content just before the cursor, if the last frame was a data frame.
  mutable Bytes data_;
};

}  // namespace shield
