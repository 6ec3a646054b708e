#pragma once

#include <algorithm>
#include <chrono>
#include <memory>
#include <set>
#include <string>

#include "anchor/anchor.h"
#include "anchor/record.h"
#include "crypto/primitives.h"
#include "fs/encrypting_file_system.h"
#include "fs/io_status.h"
#include "task_pool.h"

namespace shield {

// docs/reference/anchors.md describes the values.
struct AnchorSettings {
  // Null if there is none.
  std::shared_ptr<Anchor> anchor;
  // For how long an acknowledged write may stay unanchored. Zero is the strict mode.
  std::chrono::milliseconds window{0};
  // For how long an edit of the manifest waits for an anchor that fails.
  std::chrono::milliseconds patience{30000};
  std::shared_ptr<TaskPool> timer = std::make_shared<TaskPool>(4);
};

// Where one database and its record are. Folders end in a slash.
struct Site {
  const FileOpener& opener() const { return *files->opener(); }
  rocksdb::FileSystem& storage() const { return opener().storage(); }
  // What the record is bound to. A store's name has no line break.
  std::string Context() const { return opener().settings().store + "\n" + name; }

  rocksdb::IOStatus DigestPlace(decltype(Record::place)* result) const {
    Digest digest{};
    const Status status = Sha256(AsBytes(place), &digest);
    std::copy_n(digest.begin(), result->size(), result->begin());
    return ToIoStatus(folder, status);
  }

  // The error for files that do not agree. Where the newest ones are known, that is a rollback.
  rocksdb::IOStatus Mismatch(std::string_view subject, const std::string& expected,
                             const std::string& found) const {
    const bool knows_newest = is_anchored() || has_trusted_volume;
    return Unexpected(knows_newest ? Status::Code::kRollback : Status::Code::kDamaged, subject,
                      expected, found, remedy);
  }

  bool is_anchored() const { return settings.anchor != nullptr; }
  bool is_salvage() const { return opener().settings().salvage; }
  std::string ManifestPath(uint64_t number) const { return folder + ManifestName(number); }
  std::string WalPath(uint64_t number) const { return wal_folder + WalName(number); }

  std::shared_ptr<EncryptingFileSystem> files;
  AnchorSettings settings;
  // Of the record. It is empty where the anchor needs a name, and was given none.
  std::string name;
  // The folder, spelt canonically.
  std::string place;
  std::string folder;
  std::string wal_folder;
  // Those that are known before the database is open.
  std::set<std::string> table_folders;
  // RocksDB's create_if_missing.
  bool may_create = false;
  // Whether RocksDB may open the database without writing a manifest.
  bool may_skip_manifest = false;
  // False lets a reader, but no writer, go without the logs.
  bool logs_required = true;
  // Logs and manifests are then fresh, and logs may be plaintext.
  bool has_trusted_volume = false;
  const char* remedy =
      "put the right files back or, if these are what you want, run 'shield anchor accept' as "
      "docs/guides/repair.md explains. A copy that was made while the database was open can look "
      "like this too";
};

inline std::string Described(const FileId& id) {
  constexpr size_t kShownBytes = 8;
  return "the file with id " + rocksdb::Slice(AsText(Bytes(id).first(kShownBytes))).ToString(true);
}

}  // namespace shield
