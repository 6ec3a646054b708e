#pragma once

#include <array>
#include <compare>
#include <string>
#include <vector>

#include "anchor/fields.h"
#include "fs/log_file.h"
#include "integrity/pin.h"

namespace shield {

// The metadata frames in which files speak of each other. docs/design/formats/files.md has their
// bytes.

enum class NoteKind : uint8_t {
  kPredecessor = 1,
  kSecret = 2,
  kFormat1Pins = 3,
  kPins = 4,
  kLeastLength = 5,
  kCopyPoint = 6,
  kEarlierLives = 7,
  kMembership = 8,
};

// A manifest or a log, and how long it was at some time. Later ones compare greater.
struct Progress {
  auto operator<=>(const Progress&) const = default;

  uint64_t number = 0;
  uint64_t length = 0;
};

using LifeId = std::array<uint8_t, 16>;

// A life, and how far its manifest had got when the next one began.
struct Life {
  LifeId id{};
  Progress end;
};

// The newest last. A follower that has missed more than this many must be opened again.
using Lives = std::vector<Life>;
inline constexpr size_t kMostEarlierLives = 64;

// These two follow from a life's secret. The second shows that a log is of that life.
Status IdOfLife(const Key& secret, LifeId* id);
Status ProofOfMembership(const Key& secret, uint64_t log_number, const Token& token, Digest* proof);

template <Field... Fields>
Status WriteNote(LogFile& file, NoteKind kind, const Fields&... fields) {
  std::string note;
  PutFields(&note, kind, fields...);
  return file.AppendMetadata(AsBytes(note));
}

// What every manifest starts with.
Status WriteStart(LogFile& manifest, const Key& secret, const Lives& earlier);

Status WritePins(LogFile& file, const Pins& pins);

// Adds the pins in the body of a note to `pins`. A later pin replaces an earlier one.
Status ReadPins(std::string_view body, Pins* pins);

}  // namespace shield
