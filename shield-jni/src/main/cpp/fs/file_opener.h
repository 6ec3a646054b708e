#pragma once

#include <rocksdb/file_system.h>

#include <memory>
#include <string>

#include "format/header.h"
#include "format/log_cursor.h"
#include "fs/encryption_settings.h"
#include "fs/held_keys.h"
#include "fs/storage_sink.h"
#include "fs/stored_file.h"

namespace shield {

// A file whose header has been read.
struct OpenedFile {
  std::shared_ptr<StoredFile> stored;
  Header header;
  // Set by Unlock if the header is present.
  FileKeys keys;
};

// Decides whether a stored file may be read, and how. Thread-safe.
class FileOpener {
 public:
  FileOpener(std::shared_ptr<rocksdb::FileSystem> storage, EncryptionSettings settings)
      : storage_(std::move(storage)), settings_(std::move(settings)) {}

  // Needs no key.
  Status ReadHeader(const std::string& path, const rocksdb::FileOptions& options,
                    OpenedFile* file) const;

  // Refuses plaintext outside a migration, a wrong key, store or name, and an unfinished file that
  // no crash can explain.
  Status Unlock(const std::string& path, OpenedFile* file) const;

  // ReadHeader and then Unlock.
  Status Open(const std::string& path, const rocksdb::FileOptions& options, OpenedFile* file) const;

  // While `hold` is kept, the file opens without the key source. It is left as it is for a file
  // without keys.
  Status HoldKeys(const std::string& path, HeldKeys::Hold* hold) const;

  // The logical bytes of an unlocked file. An unfinished log has none.
  Status Content(const OpenedFile& file, std::unique_ptr<Source>* content) const;

  // The first `max_bytes` of them, or all.
  Status ReadStart(const OpenedFile& file, size_t max_bytes, std::string* text) const;

  // The logical length. Content is authenticated when it is read, so only a log needs its key here.
  Status Length(const std::string& path, uint64_t* length) const;

  // Creates or replaces a file, and writes its header. If there is no key, storage is not touched.
  // `id` is null unless the file is to keep that of another.
  Status Create(const std::string& path, Layout layout, rocksdb::FileOptions options,
                std::unique_ptr<StorageSink>* sink, FileKeys* keys, const FileId* id) const;

  rocksdb::FileSystem& storage() const { return *storage_; }
  const EncryptionSettings& settings() const { return settings_; }
  OnDamage on_damage() const { return settings_.salvage ? OnDamage::kEndLog : OnDamage::kFail; }

 private:
  Status CheckUnfinished(const std::string& path, const OpenedFile& file) const;

  const std::shared_ptr<rocksdb::FileSystem> storage_;
  const EncryptionSettings settings_;
  const std::shared_ptr<HeldKeys> held_keys_ = std::make_shared<HeldKeys>();
};

// Options for ordinary reads and writes through the page cache. Logs need them: they grow, and
// their frames are not aligned.
rocksdb::FileOptions Buffered(rocksdb::FileOptions options = {});

}  // namespace shield
