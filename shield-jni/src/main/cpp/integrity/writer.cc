#include "integrity/writer.h"

#include <algorithm>

#include "fs/file_names.h"
#include "fs/folders.h"
#include "fs/rocksdb_versions.h"
#include "integrity/adoption.h"
#include "integrity/destruction.h"
#include "integrity/files_of_life.h"
#include "integrity/migration.h"

namespace shield {

namespace {

using rocksdb::IOStatus;

// It needs no keys. A file that only poses as the right one fails when RocksDB opens it.
IOStatus CheckHeaders(const Site& site, const StoredFiles& files,
                      const std::function<std::optional<Pin>(const std::string&)>& find) {
  for (const auto& [name, path] : files) {
    OpenedFile file;
    const std::optional<Pin> pin = find(name);
    const IOStatus read = ToIoStatus(path, site.opener().ReadHeader(path, Buffered(), &file));
    SHIELD_RETURN_IF_ERROR(IsMissing(read) ? Lost(site, path, pin.value_or(Pin())) : read);
    SHIELD_RETURN_IF_ERROR(CheckHeader(site, path, pin, file));
  }
  return {};
}

StoredFiles LiveAmong(StoredFiles stored, const Survey& survey) {
  std::erase_if(
      stored, [&survey](const auto& file) { return !survey.manifest().live.Contains(file.first); });
  return stored;
}

}  // namespace

// The last update of a writer that has died can reach the anchor at any time.
IOStatus Writer::Start(const Site& site, const std::shared_ptr<const Copies>& copies,
                       const std::optional<Life>& followed, std::shared_ptr<Writer>* result) {
  constexpr int kAttempts = 3;
  IOStatus status;
  bool lost_race = true;
  for (int attempt = 0; attempt < kAttempts && std::exchange(lost_race, false); ++attempt) {
    status = TryToStart(site, copies, followed, result, &lost_race);
  }
  return status;
}

IOStatus Writer::TryToStart(const Site& site, const std::shared_ptr<const Copies>& copies,
                            const std::optional<Life>& followed, std::shared_ptr<Writer>* result,
                            bool* lost_race) {
  Survey survey = Survey::For(site, copies);
  survey.Succeed(followed, {});
  SHIELD_RETURN_IF_ERROR(survey.Take(site, true));
  StoredFiles stored;
  Pins pins;
  if (survey.has_database()) {
    SHIELD_RETURN_IF_ERROR(ListStoredFiles(site, &stored));
    SHIELD_RETURN_IF_ERROR(PinDatabase(site, survey, stored, &pins));
    SHIELD_RETURN_IF_ERROR(SyncSurveyed(site, survey));
  }
  std::unique_ptr<Epoch> epoch;
  if (site.is_anchored()) {
    // A folder that is refused must not fence the writer of the right one.
    SHIELD_RETURN_IF_ERROR(
        CheckHeaders(site, LiveAmong(stored, survey),
                     [&pins](const std::string& name) { return FindPin(pins, name); }));
    StoredRecord next = survey.stored();
    ListSurveyed(survey, &next.record);
    SHIELD_RETURN_IF_ERROR(Epoch::Take(site, next, &epoch, lost_race));
  }
  PinnedManifest manifest{.pin = survey.manifest().pin};
  if (!survey.has_database()) {
    SHIELD_RETURN_IF_ERROR(survey.is_being_destroyed() && site.may_create ? FinishDestruction(site)
                                                                          : IOStatus());
  } else if (!survey.has_pins() && !site.is_salvage()) {
    SHIELD_RETURN_IF_ERROR(Adopt(site, survey, pins, true, &manifest));
  }
  *result = std::make_shared<Writer>(site, survey, manifest.pin, pins, stored, std::move(epoch));
  return (*result)->manifests_.Start();
}

Writer::Writer(const Site& site, const Survey& survey, const Pin& manifest, const Pins& pins,
               const StoredFiles& stored, std::unique_ptr<Epoch> epoch)
    : site_(std::make_shared<Site>(site)),
      epoch_(std::move(epoch)),
      manifests_(*site_, &book_, survey.lives(), survey.manifest().number, manifest,
                 survey.manifest().live.oldest_log()),
      logs_(*site_, &book_, &manifests_),
      unused_number_(
          std::max(survey.manifest().live.next_file(), survey.manifest().live.oldest_log()) + 2),
      leftover_logs_(survey.logs().leftovers()),
      unchecked_(site.is_anchored() || site.is_salvage() ? StoredFiles()
                                                         : LiveAmong(stored, survey)) {
  for (const auto& [name, pin] : pins) {
    book_.Put(name, pin);
    if (survey.logs().needed().contains(name)) {
      logs_.Inherit(WalNumber(name).value_or(0), pin);
    }
  }
  for (const uint64_t number : survey.logs().obsolete()) {
    if (const std::optional<Pin> pin = FindPin(pins, WalName(number))) {
      logs_.Inherit(number, *pin);
    } else {
      leftover_logs_.push_back(number);
    }
  }
}

IOStatus Writer::Current(bool /*must_descend*/, bool /*with_logs*/, uint64_t* manifest) {
  *manifest = manifests_.current();
  return {};
}

IOStatus Writer::Logs(std::vector<std::string>* names) {
  *names = logs_.Names();
  return {};
}

std::optional<Pin> Writer::Find(const std::string& name) {
  if (const std::optional<uint64_t> manifest = ManifestNumber(name)) {
    return manifests_.Find(*manifest);
  }
  const std::optional<uint64_t> log = WalNumber(name);
  const std::optional<Pin> live = log ? logs_.Find(*log) : std::nullopt;
  return live ? live : book_.Find(name);
}

IOStatus Writer::Create(const std::string& path, const rocksdb::FileOptions& options,
                        std::unique_ptr<rocksdb::FSWritableFile>* result) {
  SHIELD_RETURN_IF_ERROR(Clear(path));
  if (const std::optional<uint64_t> manifest = ManifestNumber(path)) {
    SHIELD_RETURN_IF_ERROR(manifests_.Create(path, options));
    *result = std::make_unique<ManifestOfLife>(Shared(), *manifest);
    return {};
  }
  if (WalNumber(path) && !IsArchived(*site_, path)) {
    std::shared_ptr<LiveLogs::Log> log;
    SHIELD_RETURN_IF_ERROR(logs_.Create(path, options, &log));
    if (IOStatus listed =
            epoch_ == nullptr ? IOStatus() : epoch_->AddLog({log->number, log->pin.id});
        !listed.ok()) {
      logs_.Removed(log->number, false);
      return listed;
    }
    *result = std::make_unique<LogOfLife>(Shared(), std::move(log));
    return {};
  }
  if (!TableNumber(path)) {
    return WrittenOnce(path);
  }
  std::unique_ptr<WritableFile> file;
  FileKeys keys;
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, site_->files->Create(path, options, &file, &keys)));
  book_.Put(PinnedName(path), Pin::Of(keys));
  file->OnClose([writer = Shared(), name = PinnedName(path), pin = Pin::Of(keys)](uint64_t length) {
    if (writer->book_.Find(name) == pin) {
      writer->book_.Put(name, pin.WithExactly(length));
    }
  });
  *result = std::move(file);
  return {};
}

// Tables come in by ingestion, by import, and from compaction workers.
IOStatus Writer::BringIn(const std::string& path, const std::optional<Pin>& source,
                         const Change& bring) {
  SHIELD_RETURN_IF_ERROR(Ready());
  if (BaseName(path) == "CURRENT") {
    return SwitchManifest(bring);
  }
  if (OptionsNumber(path) && source) {
    return PinOptions(path, *source, bring);
  }
  if (!TableNumber(path)) {
    return WrittenOnce(path);
  }
  SHIELD_RETURN_IF_ERROR(Clear(path));
  SHIELD_RETURN_IF_ERROR(bring());
  OpenedFile file;
  Pin pin;
  SHIELD_RETURN_IF_ERROR(
      OpenPinned(*site_, path, source.value_or(Pin{.match = Pin::Match::kAny}), &file));
  SHIELD_RETURN_IF_ERROR(PinAsFound(*site_, path, file, &pin));
  book_.Put(PinnedName(path), pin);
  return {};
}

IOStatus Writer::Remove(const std::string& path, bool is_archived, const Change& remove) {
  SHIELD_RETURN_IF_ERROR(Ready());
  const std::string name = PinnedName(path);
  if (epoch_ != nullptr && !OptionsNumber(name)) {
    SHIELD_RETURN_IF_ERROR(epoch_->Retire(path));
  }
  const std::optional<uint64_t> log = WalNumber(name);
  if (log) {
    SHIELD_RETURN_IF_ERROR(logs_.Retire(*log));
  } else if (std::optional<Pin> pin = book_.Find(name)) {
    pin->end = Pin::End::kGone;
    book_.Put(name, *pin);
  }
  IOStatus status = remove();
  SHIELD_RETURN_IF_ERROR(UnlessMissing(status));
  if (log) {
    // RocksDB may archive a log twice.
    logs_.Removed(*log, is_archived);
  } else if (const std::optional<uint64_t> manifest = ManifestNumber(name)) {
    manifests_.Deleted(*manifest);
  } else {
    book_.Erase(name);
  }
  return status;
}

IOStatus Writer::StoredSize(const std::string& path, uint64_t length,
                            std::optional<uint64_t>* size) {
  if (const std::optional<uint64_t> manifest = ManifestNumber(path)) {
    return manifests_.AddCopyPoint(*manifest, length, &size->emplace());
  }
  *size = logs_.StoredSize(WalNumber(path).value_or(0));
  return {};
}

// A life needs a manifest of its own, since only that can hold its secret.
std::optional<std::string> Writer::Decoy() const {
  return site_->may_skip_manifest && manifests_.progress() == Progress{}
             ? std::optional(NumberedName(unused_number_, ".dbtmp"))
             : std::nullopt;
}

IOStatus Writer::Finish() {
  bool is_clean = false;
  std::map<uint64_t, uint64_t> lengths;
  IOStatus status = CheckNotFenced();
  if (status.ok()) {
    status = logs_.Finish(&is_clean, &lengths);
  }
  const IOStatus closed = manifests_.Close();
  status = status.ok() ? closed : status;
  const IOStatus anchored =
      epoch_ == nullptr ? IOStatus() : epoch_->Finish(is_clean && status.ok(), lengths);
  return status.ok() ? anchored : status;
}

std::optional<Life> Writer::life() const {
  Life life{.end = manifests_.progress()};
  return life.end != Progress{} && IdOfLife(manifests_.secret(), &life.id).ok()
             ? std::optional(life)
             : std::nullopt;
}

bool Writer::Needs(const std::string& name) {
  if (const std::optional<uint64_t> log = WalNumber(name)) {
    return logs_.Has(*log);
  }
  const std::optional<Pin> pin = TableNumber(name) ? book_.Find(name) : std::nullopt;
  return (pin && pin->end != Pin::End::kGone) || ManifestNumber(name) == manifests_.current();
}

void Writer::NoteChecked(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  unchecked_.erase(name);
}

// By its first change, RocksDB has opened as many tables as it will. The rest are checked then,
// since a refusal must change nothing.
IOStatus Writer::Ready() {
  std::call_once(first_change_, [this] {
    std::unique_lock lock(mutex_);
    const StoredFiles unchecked = std::exchange(unchecked_, {});
    lock.unlock();
    readiness_ = CheckHeaders(*site_, unchecked,
                              [this](const std::string& name) { return book_.Find(name); });
    for (const uint64_t number : leftover_logs_) {
      const std::string path = site_->WalPath(number);
      OpenedFile file;
      const bool is_plain_log =
          site_->has_trusted_volume && !(site_->opener().ReadHeader(path, Buffered(), &file).ok() &&
                                         file.header.Has(Layout::kLog));
      if (readiness_.ok() && !is_plain_log) {
        readiness_ = UnlessMissing(site_->files->DeleteFile(path, {}, nullptr));
      }
    }
  });
  return readiness_.ok() ? CheckNotFenced() : readiness_;
}

// A new file must not destroy one of a later writer, where locks do not work.
IOStatus Writer::Clear(const std::string& path) {
  SHIELD_RETURN_IF_ERROR(Ready());
  if (epoch_ == nullptr || !site_->storage().FileExists(path, {}, nullptr).ok()) {
    return {};
  }
  SHIELD_RETURN_IF_ERROR(epoch_->Confirm());
  // An earlier writer may still have it open.
  return UnlessMissing(site_->files->DeleteFile(path, {}, nullptr));
}

// Logs speak of a manifest only once CURRENT durably names it.
IOStatus Writer::SwitchManifest(const Change& rename) {
  ManifestEntry next;
  SHIELD_RETURN_IF_ERROR(manifests_.Newest(&next));
  SHIELD_RETURN_IF_ERROR(SyncFolder(site_->storage(), site_->folder));
  const Change durably = [&] {
    SHIELD_RETURN_IF_ERROR(rename());
    SHIELD_RETURN_IF_ERROR(SyncFolder(site_->storage(), site_->folder));
    manifests_.Switched();
    return IOStatus();
  };
  return epoch_ == nullptr
             ? durably()
             : epoch_->SwitchManifest(
                   next, [this](uint64_t* current) { return ReadCurrent(*site_, current); },
                   durably);
}

// This is the last step of an open.
IOStatus Writer::PinOptions(const std::string& path, const Pin& pin, const Change& rename) {
  SHIELD_RETURN_IF_ERROR(manifests_.Record({{PinnedName(path), pin}}));
  SHIELD_RETURN_IF_ERROR(rename());
  return site_->opener().settings().read_plaintext && !has_migrated_.exchange(true)
             ? EncryptWhatStays(*site_, &book_, &manifests_)
             : IOStatus();
}

}  // namespace shield
