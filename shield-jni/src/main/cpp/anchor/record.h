#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "crypto/secret.h"
#include "format/header.h"

// The anchor record of docs/design/formats/anchors.md.
namespace shield {

// What is known of a write-ahead log or a manifest.
struct LogEntry {
  enum class End : uint8_t {
    kOpen,   // Its writer may have got further.
    kExact,  // A later writer has recovered from exactly this much.
    kGone,   // Only in an overflow file, where it cancels the earlier entries of its number.
  };

  bool operator==(const LogEntry&) const = default;

  uint64_t number = 0;
  FileId id{};
  // The logical length that is durable.
  uint64_t length = 0;
  End end = End::kOpen;
};

using Logs = std::map<uint64_t, LogEntry>;

struct ManifestEntry {
  // Number 0 stands for a folder that has no CURRENT yet.
  LogEntry log;
  // Authenticates the record. It is kept in the manifest, never in the record.
  Key secret;
};

// The file that lists the logs for which the record has no room.
struct Overflow {
  std::string Name() const;
  static bool IsName(std::string_view name);

  uint64_t tag = 0;
  FileId id{};
  // How many of its first entries count; 0 if there is no such file.
  uint64_t count = 0;
};

struct Record {
  static constexpr size_t kMaxLogs = 96;

  // `context` is the store and the name, to which the record is bound. It takes up to kMaxLogs.
  Status Encode(std::string_view context, std::string* bytes) const;
  // Does not authenticate, and leaves the secrets zero.
  static Status Decode(std::string_view bytes, Record* record);
  // Checks decodable `bytes` with the secret of their manifest number `index`.
  static Status Authenticate(std::string_view bytes, std::string_view context, size_t index,
                             const Key& secret);

  const LogEntry* FindManifest(uint64_t number) const;

  uint64_t epoch = 0;
  // Counts changes, so that no two records are the same.
  uint64_t generation = 0;
  // Random. Two writers that race for an epoch differ in it.
  std::array<uint8_t, 16> writer{};
  // A digest of the writer's path, which tells the database from its copies.
  std::array<uint8_t, 16> place{};
  bool closed = false;
  // The highest log number that was taken out.
  uint64_t retired = 0;
  // The one that CURRENT names and, during a switch, the next.
  std::vector<ManifestEntry> manifests{1};
  Logs logs;
  Overflow overflow;
};

std::string EncodeLogs(const Logs& logs);
// Applies the entries to `logs` in turn. False unless `bytes` are exactly `count` entries.
bool DecodeLogs(std::string_view bytes, uint64_t count, Logs* logs);

}  // namespace shield
