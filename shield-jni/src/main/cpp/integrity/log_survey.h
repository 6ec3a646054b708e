#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "anchor/record.h"
#include "integrity/manifest.h"

namespace shield {

// How far a folder must agree with itself.
enum class Strictness : uint8_t {
  kStrict,
  // An operator has said that the files count as they are.
  kAsFound,
};

inline OnDamage OnDamageIn(Strictness strictness) {
  return strictness == Strictness::kStrict ? OnDamage::kFail : OnDamage::kEndLog;
}

// Finds the write-ahead logs that go with a manifest, and how much of each counts. Taken again, it
// reads only what is new. Not thread-safe.
class LogSurvey {
 public:
  // `record` is null without an anchor. `has_pins` says whether the manifest's pins count.
  rocksdb::IOStatus Take(const Site& site, Strictness strictness, const Manifest& manifest,
                         bool has_pins, const Record* record);

  // Makes the next survey read all logs from their start.
  void StartOver() { logs_.clear(); }

  // Those that recovery replays, with exact lengths. They hold whole records without a gap: RocksDB
  // stops at anything else, and may stop there again later, in front of newer writes.
  const Pins& needed() const { return needed_; }
  // A needed log as it was opened, once. A writer may have deleted it since.
  std::optional<OpenedFile> TakeOpened(uint64_t number);
  // Stored logs that are older than those.
  const std::vector<uint64_t>& obsolete() const { return obsolete_; }
  // Stored logs that nothing lists, and that were never written to.
  const std::vector<uint64_t>& leftovers() const { return leftovers_; }

 private:
  struct Log {
    Status TakeNote(NoteKind kind, std::string_view body);

    Scan scan;
    std::optional<OpenedFile> file;
    RecordSplitter records;
    // With the least length that is vouched for.
    Pin pin;
    // How much counts.
    uint64_t length = 0;
    std::optional<Progress> predecessor;
    std::optional<Digest> proof_of_membership;
    // The furthest that it has seen the manifest.
    Progress manifest;
  };

  class Pass;

  std::map<uint64_t, Log> logs_;
  Pins needed_;
  std::vector<uint64_t> obsolete_;
  std::vector<uint64_t> leftovers_;
};

}  // namespace shield
