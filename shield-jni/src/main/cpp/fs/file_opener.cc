#include "fs/file_opener.h"

#include "crypto/primitives.h"
#include "format/chunked_reader.h"
#include "format/log_reader.h"
#include "format/mark_search.h"
#include "fs/file_names.h"
#include "fs/io_status.h"

namespace shield {
namespace {

// A plaintext file during a migration.
class Passthrough final : public Source {
 public:
  explicit Passthrough(std::shared_ptr<const Source> file) : file_(std::move(file)) {}

  Status ReadAt(uint64_t position, MutableBytes buffer, size_t* read) const override {
    return file_->ReadAt(position, buffer, read);
  }
  Status Size(uint64_t* size) const override { return file_->Size(size); }

 private:
  const std::shared_ptr<const Source> file_;
};

class Nothing final : public Source {
 public:
  Status ReadAt(uint64_t /*position*/, MutableBytes /*buffer*/, size_t* read) const override {
    *read = 0;
    return {};
  }
  Status Size(uint64_t* size) const override {
    *size = 0;
    return {};
  }
};

// Only CURRENT speaks for a whole database. Encrypting any other file would vouch for it.
Status NotEncrypted(const std::string& path) {
  return {Status::Code::kPlaintext,
          BaseName(path) == "CURRENT"
              ? "it is not encrypted; if this is an unencrypted database that you trust, run "
                "'shield encrypt' on it or set shield.plaintext=read"
              : "it is not encrypted; if it is yours, or a migration is unfinished, set "
                "shield.plaintext=read. Otherwise somebody has put it there"};
}

}  // namespace

rocksdb::FileOptions Buffered(rocksdb::FileOptions options) {
  options.use_direct_reads = false;
  options.use_direct_writes = false;
  options.use_mmap_reads = false;
  options.use_mmap_writes = false;
  return options;
}

Status FileOpener::ReadHeader(const std::string& path, const rocksdb::FileOptions& options,
                              OpenedFile* file) const {
  SHIELD_RETURN_IF_ERROR(StoredFile::Open(*storage_, path, options, &file->stored));
  SHIELD_RETURN_IF_ERROR(Header::Read(*file->stored, &file->header));
  if (!file->header.Has(Layout::kChunked) && (options.use_direct_reads || options.use_mmap_reads)) {
    return ReadHeader(path, Buffered(options), file);
  }
  return {};
}

Status FileOpener::Unlock(const std::string& path, OpenedFile* file) const {
  if (file->header.state() == Header::State::kUnfinished) {
    return CheckUnfinished(path, *file);
  }
  if (file->header.state() == Header::State::kPlaintext) {
    return settings_.read_plaintext ? Status() : NotEncrypted(path);
  }
  if (const HeldKeys::Hold held = held_keys_->Find(file->header)) {
    file->keys = *held;
  } else {
    SHIELD_RETURN_IF_ERROR(
        file->header.Unlock(settings_.store, *settings_.key_source, &file->keys));
  }
  if (!MayBeOpenedAs(file->header.name(), path)) {
    return Status::Damaged("it was created as '" + Printable(file->header.name()) +
                           "', so it was renamed or swapped; restore the file from a backup");
  }
  return {};
}

Status FileOpener::CheckUnfinished(const std::string& path, const OpenedFile& file) const {
  // RocksDB syncs every other file before it relies on it.
  if (const FileKind kind = KindOf(path); kind == FileKind::kWal || kind == FileKind::kInfoLog) {
    bool synced = false;
    if (!settings_.salvage) {
      SHIELD_RETURN_IF_ERROR(WasSynced(*file.stored, nullptr, 0, &synced));
    }
    if (!synced) {
      return {};
    }
    // A live writer may have got that far since the header was read.
    Header again;
    SHIELD_RETURN_IF_ERROR(Header::Read(*file.stored, &again));
    if (again.state() == Header::State::kPresent) {
      return {};
    }
  }
  return Status::Damaged("its header is cut short or blank; restore the file from a backup");
}

Status FileOpener::Open(const std::string& path, const rocksdb::FileOptions& options,
                        OpenedFile* file) const {
  SHIELD_RETURN_IF_ERROR(ReadHeader(path, options, file));
  return Unlock(path, file);
}

Status FileOpener::HoldKeys(const std::string& path, HeldKeys::Hold* hold) const {
  OpenedFile file;
  SHIELD_RETURN_IF_ERROR(Open(path, Buffered(), &file));
  return file.header.state() == Header::State::kPresent
             ? held_keys_->Add(file.header, file.keys, hold)
             : Status();
}

Status FileOpener::Content(const OpenedFile& file, std::unique_ptr<Source>* content) const {
  if (file.header.state() == Header::State::kUnfinished) {
    *content = std::make_unique<Nothing>();
  } else if (file.header.state() == Header::State::kPlaintext) {
    *content = std::make_unique<Passthrough>(file.stored);
  } else if (file.header.layout() == Layout::kLog) {
    *content = std::make_unique<LogReader>(file.keys, file.stored, on_damage());
  } else {
    return ChunkedReader::Open(file.keys, file.stored, content);
  }
  return {};
}

Status FileOpener::ReadStart(const OpenedFile& file, size_t max_bytes, std::string* text) const {
  std::unique_ptr<Source> content;
  SHIELD_RETURN_IF_ERROR(Content(file, &content));
  text->resize(max_bytes);
  size_t read = 0;
  const Status status = content->ReadAt(0, AsMutableBytes(text->data(), text->size()), &read);
  text->resize(read);
  return status;
}

Status FileOpener::Length(const std::string& path, uint64_t* length) const {
  SHIELD_RETURN_IF_ERROR(FromIoStatus(storage_->GetFileSize(path, {}, length, nullptr)));
  // LOCK is empty and must not be opened: closing any descriptor of it would drop the lock.
  if (*length == 0) {
    return {};
  }
  OpenedFile file;
  if (const Status status = ReadHeader(path, Buffered(), &file); !status.ok()) {
    bool folder = false;
    return storage_->IsDirectory(path, {}, &folder, nullptr).ok() && folder ? Status() : status;
  }
  // The path may name another file by now, as when a plaintext one has just been encrypted.
  SHIELD_RETURN_IF_ERROR(file.stored->Size(length));
  if (file.header.state() == Header::State::kPlaintext) {
    return {};
  }
  if (file.header.state() == Header::State::kUnfinished) {
    *length = 0;
    return {};
  }
  if (file.header.layout() == Layout::kChunked) {
    *length = ChunkedLength(*length);
    return {};
  }
  SHIELD_RETURN_IF_ERROR(Unlock(path, &file));
  return LogReader(file.keys, file.stored, on_damage()).Size(length);
}

Status FileOpener::Create(const std::string& path, Layout layout, rocksdb::FileOptions options,
                          std::unique_ptr<StorageSink>* sink, FileKeys* keys,
                          const FileId* id) const {
  Header header;
  SHIELD_RETURN_IF_ERROR(Header::Create(
      {settings_.cipher, layout, settings_.store, BaseName(path), kPinnedVersion, id},
      *settings_.key_source, RandomBytes, &header, keys));
  if (layout == Layout::kLog) {
    options = Buffered(options);
  }
  // RocksDB's mapped writer trims the file only after its last sync.
  options.use_mmap_writes = false;
  std::unique_ptr<rocksdb::FSWritableFile> file;
  SHIELD_RETURN_IF_ERROR(FromIoStatus(storage_->NewWritableFile(path, options, &file, nullptr)));
  *sink = std::make_unique<StorageSink>(std::move(file), 0);
  // RocksDB recovers from a full disk when it writes to a log, and never when it creates one.
  return KindOf(path) == FileKind::kWal ? (*sink)->StartWith(header.bytes())
                                        : (*sink)->Append(header.bytes());
}

}  // namespace shield
