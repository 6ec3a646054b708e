#pragma once

#include <cstdint>
#include <optional>

#include "format/frame.h"
#include "format/io.h"

// Finds marks and seals without trusting the frames around them.
namespace shield {

struct FoundMark {
  Frame frame;
  Mark mark;
};

// Whether a mark after `position` states that the byte there was synced. With null `keys`, for a
// file that has lost its header, marks are taken at face value.
Status WasSynced(const Source& file, const FileKeys* keys, uint64_t position, bool* synced);

// The last authentic mark or seal in the first `size` bytes.
Status FindLastMark(const Source& file, const FileKeys& keys, uint64_t size,
                    std::optional<FoundMark>* result);

}  // namespace shield
