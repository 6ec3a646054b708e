#pragma once

#include <map>
#include <optional>
#include <string>

#include "anchor/site.h"

namespace shield {

// Which file a name stands for; see docs/design/integrity.md.
struct Pin {
  // Only the first two are ever stored.
  enum class Match : uint8_t {
    kToken,
    // During a migration. The token is the one that the file will get.
    kTokenOrPlaintext,
    // All that an anchor says of a log.
    kAnyWithId,
    // A file of format 1 with this id: all that was pinned in that format.
    kId,
    // Any file that is older than format 2.
    kOlder,
    // Under salvage.
    kAny,
  };

  enum class End : uint8_t {
    kAtLeast,
    kExact,
    // The file is about to be deleted.
    kGone,
  };

  static Pin Of(const FileKeys& keys) { return {.id = keys.id, .token = keys.token}; }

  Pin WithExactly(uint64_t bytes) const { return {id, token, bytes, End::kExact, match}; }

  bool operator==(const Pin&) const = default;

  FileId id{};
  Token token{};
  uint64_t length = 0;
  End end = End::kAtLeast;
  Match match = Match::kToken;
};

// By name.
using Pins = std::map<std::string, Pin, std::less<>>;

// Empty if there is none, or the file is gone.
std::optional<Pin> FindPin(const Pins& pins, std::string_view name);

// The checks that need no key, on a file whose header is read. An empty `pin` allows no file.
rocksdb::IOStatus CheckHeader(const Site& site, const std::string& path,
                              const std::optional<Pin>& pin, const OpenedFile& file);

// Makes those checks, unlocks the file, and checks its token.
rocksdb::IOStatus UnlockPinned(const Site& site, const std::string& path,
                               const std::optional<Pin>& pin, OpenedFile* file);

// Reads the header first. A missing file is a mismatch too.
rocksdb::IOStatus OpenPinned(const Site& site, const std::string& path, const Pin& pin,
                             OpenedFile* file);

// A pin for an unlocked file as it is, but without its length.
rocksdb::IOStatus PinAsFound(const std::string& path, const OpenedFile& file, Pin* pin);

// With its exact length.
rocksdb::IOStatus PinAsFound(const Site& site, const std::string& path, const OpenedFile& file,
                             Pin* pin);

// The errors for a pinned file that is not there, and for one that has only `found` bytes.
rocksdb::IOStatus Lost(const Site& site, const std::string& path, const Pin& pin);
rocksdb::IOStatus CutShort(const Site& site, const std::string& path, uint64_t expected,
                           uint64_t found);

}  // namespace shield
