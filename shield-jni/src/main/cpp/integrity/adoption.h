#pragma once

#include <string>

#include "integrity/stored_files.h"
#include "integrity/survey.h"

namespace shield {

// Gives pins to a manifest that has none, or whose pins no longer count.

// The pins that a surveyed database needs from now on. What the manifest does not pin yet is pinned
// as it is found. A live table that is missing is an error, unless the settings say salvage.
rocksdb::IOStatus PinDatabase(const Site& site, const Survey& survey, const StoredFiles& stored,
                              Pins* pins);

// Makes the manifest and the logs durable as far as they were surveyed.
rocksdb::IOStatus SyncSurveyed(const Site& site, const Survey& survey);

// Puts their exact lengths into an anchor's record. What an earlier writer adds later is then
// never read.
void ListSurveyed(const Survey& survey, Record* record);

// A manifest as it is to be rewritten.
struct PinnedManifest {
  // With its exact length. Rewriting replaces it.
  Pin pin;
  uint64_t number = 0;
  // Drawn anew if it is empty. Otherwise the file keeps its id too, so no anchor notices.
  std::optional<Key> secret;
  Lives earlier_lives;
};

// Replaces the manifest, in one durable step, by a copy that holds `pins`.
rocksdb::IOStatus RewriteManifest(const Site& site, const Pins& pins, PinnedManifest* manifest);

// The same for the manifest of `survey`, and then CURRENT. With `keeps_identity`, an anchor's
// record and open secondary instances stay good.
rocksdb::IOStatus Adopt(const Site& site, const Survey& survey, const Pins& pins,
                        bool keeps_identity, PinnedManifest* manifest);

// Writes an encrypted copy of the file `from` to `to`, durably.
rocksdb::IOStatus WriteEncryptedCopy(const Site& site, const std::string& from,
                                     const std::string& to, Pin* pin);

}  // namespace shield
