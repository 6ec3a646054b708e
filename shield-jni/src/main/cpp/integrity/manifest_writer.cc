#include "integrity/manifest_writer.h"

#include "crypto/primitives.h"
#include "fs/file_names.h"
#include "fs/io_status.h"

namespace shield {

using rocksdb::IOStatus;

ManifestWriter::ManifestWriter(const Site& site, PinBook* book, Lives earlier, uint64_t inherited,
                               const Pin& pin, uint64_t oldest_log)
    : site_(site),
      book_(book),
      earlier_(std::move(earlier)),
      pins_{{inherited, pin}},
      current_(inherited),
      oldest_log_(oldest_log) {}

IOStatus ManifestWriter::Start() {
  return ToIoStatus(site_.folder, RandomBytes(secret_.ExposeForWriting()));
}

IOStatus ManifestWriter::Create(const std::string& path, const rocksdb::FileOptions& options) {
  const uint64_t number = ManifestNumber(path).value_or(0);
  const std::scoped_lock lock(writing_);
  Open manifest;
  FileKeys keys;
  SHIELD_RETURN_IF_ERROR(
      ToIoStatus(path, site_.files->CreateLog(path, options, &manifest.file, &keys)));
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, WriteStart(*manifest.file, secret_, earlier_)));
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, WritePins(*manifest.file, book_->TakeUnwritten(true))));
  manifest.pin = Pin::Of(keys);
  Publish(number, open_[number] = std::move(manifest), false);
  return {};
}

// After a failure, RocksDB starts a new manifest, which gets all pins.
IOStatus ManifestWriter::Append(uint64_t number, const rocksdb::Slice& data) {
  const std::scoped_lock lock(writing_);
  Open* manifest = nullptr;
  SHIELD_RETURN_IF_ERROR(FindOpen(number, &manifest));
  const std::string path = site_.ManifestPath(number);
  manifest->copy_point.reset();
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, manifest->live.Feed(AsBytes(data.ToStringView()))));
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, WritePins(*manifest->file, book_->TakeUnwritten(false))));
  return manifest->file->Append(data, {}, nullptr);
}

IOStatus ManifestWriter::Sync(uint64_t number, bool use_fsync, uint64_t* length) {
  const std::scoped_lock lock(writing_);
  Open* manifest = nullptr;
  SHIELD_RETURN_IF_ERROR(FindOpen(number, &manifest));
  LogFile& file = *manifest->file;
  *length = file.GetFileSize({}, nullptr);
  if (!manifest->synced) {
    SHIELD_RETURN_IF_ERROR(
        ToIoStatus(site_.ManifestPath(number), WriteNote(file, NoteKind::kLeastLength, *length)));
  }
  SHIELD_RETURN_IF_ERROR(use_fsync ? file.Fsync({}, nullptr) : file.Sync({}, nullptr));
  manifest->synced = *length;
  manifest->synced_oldest_log = manifest->live.oldest_log();
  Publish(number, *manifest, false);
  return {};
}

IOStatus ManifestWriter::Newest(ManifestEntry* entry) const {
  const std::scoped_lock lock(writing_);
  if (open_.empty() || !open_.rbegin()->second.synced) {
    return NotSupported(site_.folder + "CURRENT",
                        "it can name only a manifest that was just written");
  }
  const auto& [number, manifest] = *open_.rbegin();
  *entry = {{number, manifest.pin.id, manifest.synced.value_or(0)}, secret_};
  return {};
}

void ManifestWriter::Switched() {
  const std::scoped_lock lock(writing_);
  open_.erase(open_.begin(), std::prev(open_.end()));
  Publish(open_.begin()->first, open_.begin()->second, true);
}

void ManifestWriter::Deleted(uint64_t number) {
  const std::scoped_lock lock(writing_, mutex_);
  open_.erase(number);
  pins_.erase(number);
}

IOStatus ManifestWriter::Record(const Pins& pins) {
  const std::scoped_lock lock(writing_);
  if (progress() == Progress{}) {
    return ToIoStatus(
        site_.folder,
        Status::Unsupported("RocksDB has written no manifest since it opened the database"));
  }
  for (auto& [number, manifest] : open_) {
    manifest.copy_point.reset();
    SHIELD_RETURN_IF_ERROR(ToIoStatus(site_.ManifestPath(number), WritePins(*manifest.file, pins)));
    // One that RocksDB has not synced yet is not named by CURRENT before it is.
    SHIELD_RETURN_IF_ERROR(manifest.synced ? manifest.file->Sync({}, nullptr) : IOStatus());
  }
  for (const auto& [name, pin] : pins) {
    book_->Put(name, pin);
  }
  return {};
}

IOStatus ManifestWriter::AddCopyPoint(uint64_t number, uint64_t length, uint64_t* stored_size) {
  const std::scoped_lock lock(writing_);
  const auto found = open_.find(number);
  if (found == open_.end() || found->second.file->GetFileSize({}, nullptr) != length) {
    return IOStatus::Busy("The manifest has changed");
  }
  Open& manifest = found->second;
  const std::string path = site_.ManifestPath(number);
  if (!manifest.copy_point) {
    SHIELD_RETURN_IF_ERROR(ToIoStatus(path, WriteNote(*manifest.file, NoteKind::kCopyPoint)));
    SHIELD_RETURN_IF_ERROR(ToIoStatus(path, manifest.file->content()->StoredSize(stored_size)));
    manifest.copy_point = *stored_size;
  }
  *stored_size = manifest.copy_point.value_or(0);
  return {};
}

IOStatus ManifestWriter::Close() {
  const std::scoped_lock lock(writing_);
  IOStatus status;
  for (auto& [number, manifest] : std::exchange(open_, {})) {
    const IOStatus closed = manifest.file->Close({}, nullptr);
    status = number == current() ? closed : status;
  }
  return status;
}

std::optional<Pin> ManifestWriter::Find(uint64_t number) const {
  const std::scoped_lock lock(mutex_);
  const auto found = pins_.find(number);
  return found == pins_.end() ? std::nullopt : std::optional(found->second);
}

uint64_t ManifestWriter::current() const {
  const std::scoped_lock lock(mutex_);
  return current_;
}

Progress ManifestWriter::progress() const {
  const std::scoped_lock lock(mutex_);
  return progress_;
}

IOStatus ManifestWriter::FindOpen(uint64_t number, Open** manifest) {
  const auto found = open_.find(number);
  if (found == open_.end()) {
    return ToIoStatus(site_.ManifestPath(number),
                      {Status::Code::kClosed, "it was used after it was replaced"});
  }
  *manifest = &found->second;
  return {};
}

void ManifestWriter::Publish(uint64_t number, const Open& manifest, bool is_switch) {
  const std::scoped_lock lock(mutex_);
  pins_[number] = manifest.pin.WithExactly(manifest.synced.value_or(0));
  if (is_switch || number == progress_.number) {
    current_ = number;
    progress_ = {number, manifest.synced.value_or(0)};
    oldest_log_.store(std::max(oldest_log_.load(), manifest.synced_oldest_log));
    changes_.fetch_add(1, std::memory_order_release);
  }
}

}  // namespace shield
