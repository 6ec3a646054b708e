#pragma once

#include <map>
#include <optional>
#include <string>

#include "integrity/live_files.h"
#include "integrity/notes.h"
#include "integrity/scan.h"

namespace shield {

// All that has been read of one manifest.
struct Manifest {
  // Reads on in the unlocked `file`, up to `limit` bytes of content.
  rocksdb::IOStatus Read(const std::string& path, const OpenedFile& file, OnDamage on_damage,
                         uint64_t limit = UINT64_MAX);

  Progress progress() const { return {number, scan.length()}; }

  // 0 if there is no database.
  uint64_t number = 0;
  // Of the manifest itself, with the length that was read.
  Pin pin;
  bool is_of_pinned_version = false;
  Scan scan;
  LiveFiles live;

  // From its notes. One that RocksDB has copied has none.
  std::optional<Key> secret;
  Lives earlier_lives;
  Pins pins;
  std::map<uint64_t, FileId> format_1_pins;
  std::optional<uint64_t> least_length;
  bool ends_in_copy_point = false;

 private:
  Status TakeNote(NoteKind kind, std::string_view body);
};

// The number of the manifest that CURRENT names, or 0 if there is no CURRENT.
rocksdb::IOStatus ReadCurrent(const Site& site, uint64_t* number);

// Whether CURRENT names a manifest that was copied by its content, and so never had pins. No
// instance opens such a folder, but its files may be read in order to copy them on.
bool IsCopiedByContent(const Site& site);

// Durably replaces a small file in the database's folder.
rocksdb::IOStatus ReplaceFile(const Site& site, const std::string& name,
                              const std::string& content);

}  // namespace shield
