#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "anchor/stored_record.h"
#include "integrity/copies.h"
#include "integrity/log_survey.h"
#include "integrity/manifest.h"

namespace shield {

// Finds out what a database's files must be, and changes nothing. Taken again, it reads only what
// is new, and refuses a manifest that does not descend from the one before. Not thread-safe.
class Survey {
 public:
  using IOStatus = rocksdb::IOStatus;

  // `copies` may be null.
  Survey(Strictness strictness, std::shared_ptr<const Copies> copies)
      : strictness_(strictness), copies_(std::move(copies)) {}
  // As strict as the settings of `site` ask for.
  static Survey For(const Site& site, std::shared_ptr<const Copies> copies) {
    return {site.is_salvage() ? Strictness::kAsFound : Strictness::kStrict, std::move(copies)};
  }

  // The database may be open for writing elsewhere.
  IOStatus Take(const Site& site, bool with_logs);
  // Lets the next survey find any database.
  void StartOver();
  // Goes on from what a writer knew when it closed.
  void Succeed(const std::optional<Life>& life, Pins pins);

  bool has_database() const { return manifest_.number != 0; }
  // Without a database: whether a destroy was interrupted.
  bool is_being_destroyed() const { return is_being_destroyed_; }
  // False for a manifest that is older than format 2, and in a survey that is not strict.
  bool has_pins() const { return has_pins_; }
  // Empty if no such file may be read. The pin may say that the file is gone.
  std::optional<Pin> PinOf(std::string_view name) const;
  // Whether an open would need the file.
  bool Needs(std::string_view name) const;
  // Empty unless the manifest has pins.
  const std::optional<Life>& life() const { return life_; }
  // The lives up to the present one.
  Lives lives() const;

  const Manifest& manifest() const { return manifest_; }
  const LogSurvey& logs() const { return logs_; }
  LogSurvey& logs() { return logs_; }
  // Empty without an anchor.
  const StoredRecord& stored() const { return stored_; }

 private:
  IOStatus TakeOnce(const Site& site, bool with_logs);
  IOStatus TakeAsFound(const Site& site);
  IOStatus CheckNoDatabase(const Site& site);
  IOStatus ReadManifest(const Site& site, uint64_t number);
  IOStatus CheckManifest(const Site& site, Manifest* manifest, bool* has_pins);
  IOStatus CheckDescent(const Site& site, const Manifest& manifest) const;

  const Strictness strictness_;
  const std::shared_ptr<const Copies> copies_;
  StoredRecord stored_;
  Manifest manifest_;
  bool has_pins_ = false;
  // Whether manifest_ can be read on.
  bool can_continue_ = false;
  // Whether a manifest in format 1 pins its tables, as it did under an anchor.
  bool has_format_1_pins_ = false;
  bool is_being_destroyed_ = false;
  std::optional<Life> life_;
  // Those of the manifest before, whose tables a read-only instance may not have opened yet.
  Pins earlier_pins_;
  LogSurvey logs_;
  // What the last attempt saw of the anchor and the manifest.
  std::string seen_;
};

}  // namespace shield
