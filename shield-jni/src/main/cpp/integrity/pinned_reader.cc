#include "integrity/pinned_reader.h"

#include <algorithm>
#include <array>

#include "fs/file_names.h"
#include "fs/rocksdb_versions.h"
#include "integrity/databases.h"
#include "integrity/stored_files.h"

namespace shield {

namespace {

using rocksdb::IOStatus;

class CurrentReader final : public rocksdb::FSSequentialFile {
 public:
  explicit CurrentReader(uint64_t manifest) : rest_(ManifestName(manifest) + "\n") {}

  IOStatus Read(size_t n, const rocksdb::IOOptions& /*options*/, rocksdb::Slice* result,
                char* scratch, rocksdb::IODebugContext* /*dbg*/) override {
    *result = {scratch, rest_.copy(scratch, n)};
    return Skip(n);
  }

  IOStatus Skip(uint64_t n) override {
    rest_.erase(0, n);
    return {};
  }

 private:
  std::string rest_;
};

}  // namespace

IOStatus NewWholeReader(const Site& site, const std::string& path, const OpenedFile& file,
                        const Pin& pin, std::unique_ptr<rocksdb::FSRandomAccessFile>* result) {
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, site.files->NewReader(path, file, result)));
  // The header has shown that already.
  if (pin.end == Pin::End::kExact && file.header.Has(Layout::kChunked)) {
    return {};
  }
  uint64_t size = 0;
  SHIELD_RETURN_IF_ERROR(SizeOf(**result, &size));
  if (size < pin.length) {
    return CutShort(site, path, pin.length, size);
  }
  // This authenticates the size. A secondary instance takes a table of the wrong size for one that
  // the writer has deleted.
  std::array<char, 2> scratch{};
  rocksdb::Slice last;
  return (*result)->Read(size - std::min<uint64_t>(size, 1), scratch.size(), {}, &last,
                         scratch.data(), nullptr);
}

std::unique_ptr<rocksdb::FSSequentialFile> NewCurrentReader(uint64_t manifest) {
  return std::make_unique<CurrentReader>(manifest);
}

IOStatus PinnedReader::Open(std::shared_ptr<Database> database, const std::string& path,
                            bool is_for_instance, std::unique_ptr<FSSequentialFile>* result) {
  const std::shared_ptr<View> view = database->view();
  auto reader = std::make_unique<PinnedReader>(std::move(database), path, is_for_instance);
  SHIELD_RETURN_IF_ERROR(reader->Noted(reader->Follow(*view)));
  *result = std::move(reader);
  return {};
}

PinnedReader::PinnedReader(std::shared_ptr<Database> database, std::string path,
                           bool is_for_instance)
    : database_(std::move(database)),
      path_(std::move(path)),
      name_(PinnedName(path_)),
      is_manifest_(ManifestNumber(path_).has_value()),
      replay_(is_for_instance ? database_->StartReplay() : nullptr),
      is_replayed_log_(!is_manifest_ && database_->ReplayOfThisThread() != nullptr &&
                       !IsArchived(*database_->view()->site(), path_)) {}

// Where a secondary instance reads on at the end of a log, RocksDB reports a failure only if bytes
// came with it. It does not use them.
IOStatus PinnedReader::Read(size_t n, const rocksdb::IOOptions& /*options*/, rocksdb::Slice* result,
                            char* scratch, rocksdb::IODebugContext* /*dbg*/) {
  IOStatus status = Noted(ReadPinned(n, result, scratch));
  if (!status.ok() && n > 0) {
    *scratch = 0;
    *result = {scratch, 1};
  }
  return status;
}

IOStatus PinnedReader::ReadPinned(size_t n, rocksdb::Slice* result, char* scratch) {
  *result = {};
  if (is_manifest_) {
    Databases::NoteManifestUsed(database_);
  }
  SHIELD_RETURN_IF_ERROR(replay_ == nullptr ? IOStatus() : replay_->Continue(path_));
  // Its tables and logs would go unchecked once this file is closed.
  if (replay_ != nullptr && database_->families == 0 && database_->writer() == nullptr) {
    return NotSupported(path_,
                        "RegisterDbPaths does not reach SHIELD; make each file system on top of it "
                        "pass that call on, and UnregisterDbPaths too");
  }
  const std::shared_ptr<View> view = database_->view();
  SHIELD_RETURN_IF_ERROR(Follow(*view));
  const size_t pinned = std::min<uint64_t>(n, pin_.length - std::min(pin_.length, offset_));
  const size_t wanted = pin_.end == Pin::End::kExact ? pinned : n;
  if (content_ == nullptr || wanted == 0) {
    return {};
  }
  SHIELD_RETURN_IF_ERROR(
      view->UnlessLost(path_, content_->Read(offset_, wanted, {}, result, scratch, nullptr)));
  if (result->size() < pinned) {
    return CutShort(*view->site(), path_, pin_.length, offset_ + result->size());
  }
  offset_ += result->size();
  return {};
}

IOStatus PinnedReader::Skip(uint64_t n) {
  offset_ += n;
  return {};
}

IOStatus PinnedReader::Follow(View& view) {
  const std::optional<Pin> now = view.Find(name_);
  if (content_ == nullptr) {
    // A trusted volume shows all its logs, since only the plaintext ones among them have no pin.
    const bool is_empty = now ? now->end == Pin::End::kExact && now->length == 0
                              : !is_manifest_ && view.site()->has_trusted_volume;
    if (is_empty) {
      return {};
    }
    OpenedFile file;
    SHIELD_RETURN_IF_ERROR(view.Open(path_, Buffered(), &file, &pin_));
    id_ = file.keys.id;
    return ToIoStatus(path_, view.site()->files->NewReader(path_, file, &content_));
  }
  if (!now || now->match > Pin::Match::kTokenOrPlaintext) {
    return {};
  }
  if (now->id != id_ && id_ != FileId{} && now->match == Pin::Match::kToken) {
    return view.site()->Mismatch(path_, Described(now->id),
                                 Described(id_) + ", which this instance has open");
  }
  pin_ = *now;
  return {};
}

}  // namespace shield
