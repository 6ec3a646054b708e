#pragma once

#include <functional>
#include <optional>
#include <string>

#include "format/log_cursor.h"
#include "fs/file_opener.h"
#include "integrity/notes.h"

namespace shield {

// Reads a file of the log layout, or a plaintext one, once from start to end. It can go on after
// the file has grown, and holds nothing open in between. Not thread-safe.
class Scan {
 public:
  struct Visitor {
    std::function<Status(Bytes piece)> data;
    std::function<Status(NoteKind kind, std::string_view body)> note;
  };

  // Whether Continue can go on in `file`: it is the one that was read so far.
  bool IsOf(const OpenedFile& file) const;

  // Reads an unlocked file up to its end, or up to `limit` bytes of content. With `to_next_data`,
  // it takes in the notes that follow them. After a failure the scan is of no more use.
  Status Continue(const OpenedFile& file, OnDamage on_damage, uint64_t limit, bool to_next_data,
                  const Visitor& visit);

  uint64_t length() const { return length_; }
  // Whether a mark shows that any frame was synced.
  bool was_synced() const { return cursor_ && cursor_->position().synced > kHeaderBytes; }

 private:
  Status ReadFrames(uint64_t limit, bool to_next_data, const Visitor& visit);
  Status ReadPlaintext(const Source& file, const Visitor& visit);

  std::string header_;
  std::unique_ptr<LogCursor> cursor_;
  uint64_t length_ = 0;
};

}  // namespace shield
