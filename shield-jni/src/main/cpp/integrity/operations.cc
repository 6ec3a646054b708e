#include "integrity/operations.h"

#include <algorithm>

#include "anchor/epoch.h"
#include "fs/file_names.h"
#include "fs/folders.h"
#include "fs/io_status.h"
#include "integrity/adoption.h"
#include "integrity/backups.h"
#include "integrity/pinned_reader.h"

namespace shield {

namespace {

using rocksdb::IOStatus;

IOStatus NoDatabase(const Site& site) {
  return ToIoStatus(site.folder,
                    {Status::Code::kConflict,
                     "there is no database to accept; check the path or, to start an empty one "
                     "under this name, run 'shield anchor release'"});
}

IOStatus CheckWhole(const Site& site, const std::string& path, const std::optional<Pin>& pin) {
  OpenedFile file;
  const IOStatus read = ToIoStatus(path, site.opener().ReadHeader(path, Buffered(), &file));
  SHIELD_RETURN_IF_ERROR(IsMissing(read) ? Lost(site, path, pin.value_or(Pin())) : read);
  SHIELD_RETURN_IF_ERROR(UnlockPinned(site, path, pin, &file));
  std::unique_ptr<rocksdb::FSRandomAccessFile> content;
  return NewWholeReader(site, path, file, pin.value_or(Pin()), &content);
}

// A writer may have deleted the file meanwhile, or have written it after the survey.
IOStatus CheckWhileOpen(const Site& site, Survey& survey, const std::string& name,
                        const std::string& path) {
  if (CheckWhole(site, path, survey.PinOf(name)).ok()) {
    return {};
  }
  SHIELD_RETURN_IF_ERROR(survey.Take(site, false));
  const bool counts =
      TableNumber(name) ? survey.Needs(name) : site.storage().FileExists(path, {}, nullptr).ok();
  return counts ? CheckWhole(site, path, survey.PinOf(name)) : IOStatus();
}

}  // namespace

IOStatus Inspect(const Site& site, Inspection* inspection) {
  Survey survey(Strictness::kStrict, nullptr);
  SHIELD_RETURN_IF_ERROR(survey.Take(site, site.logs_required));
  if (!survey.has_database()) {
    return {};
  }
  inspection->record = survey.stored().record;
  inspection->record.manifests.front().log.number = survey.manifest().number;
  inspection->has_pins = survey.has_pins();
  inspection->pins = survey.logs().needed();
  for (const auto& [name, pin] : survey.manifest().pins) {
    if (!TableNumber(name) || survey.Needs(name)) {
      inspection->pins.emplace(name, pin);
    }
  }
  inspection->pins[ManifestName(survey.manifest().number)] = survey.manifest().pin;
  StoredFiles files;
  SHIELD_RETURN_IF_ERROR(ListStoredFiles(site, &files));
  std::erase_if(files, [&](const auto& file) {
    return TableNumber(file.first) ? !survey.Needs(file.first)
                                   : WalNumber(file.first) && !IsArchived(site, file.second);
  });
  inspection->needed = survey.manifest().live.Names();
  for (const std::string& name : inspection->needed) {
    files.emplace(name, site.folder + name);
  }
  inspection->needed.push_back(ManifestName(survey.manifest().number));
  for (const auto& [name, pin] : survey.logs().needed()) {
    if (pin.length > 0) {
      inspection->needed.push_back(name);
    }
  }
  for (const auto& file : files) {
    if (IOStatus status =
            Tentatively([&] { return CheckWhileOpen(site, survey, file.first, file.second); });
        !status.ok()) {
      inspection->problems.emplace_back(file.second, std::move(status));
    } else if (TableNumber(file.first)) {
      ++inspection->pinned_tables;
    }
  }
  return {};
}

IOStatus InspectBackups(const Site& site, Inspection* inspection) {
  Backups backups;
  SHIELD_RETURN_IF_ERROR(Backups::Load(site, &backups));
  for (const auto& [name, pin] : backups.pins) {
    if (IOStatus status = CheckWhole(site, site.folder + name, pin); !status.ok()) {
      inspection->problems.emplace_back(site.folder + name, std::move(status));
    }
  }
  return {};
}

// RocksDB tells a lock that is held from one that cannot be opened only in words.
IOStatus LockDatabase(const Site& site, rocksdb::FileLock** lock) {
  IOStatus status = site.storage().LockFile(site.folder + "LOCK", {}, lock, nullptr);
  const std::string text = status.ToString();
  if (text.find("While lock file") != std::string::npos ||
      text.find("lock hold by") != std::string::npos) {
    return ToIoStatus(site.folder,
                      {Status::Code::kConflict, "it is open for writing; close it first"});
  }
  return IsMissing(status) ? NoDatabase(site) : status;
}

IOStatus Accept(const Site& site) {
  rocksdb::FileLock* lock = nullptr;
  SHIELD_RETURN_IF_ERROR(LockDatabase(site, &lock));
  const IOStatus status = AcceptLocked(site);
  site.storage().UnlockFile(lock, {}, nullptr).PermitUncheckedError();
  return status;
}

IOStatus AcceptLocked(const Site& site) {
  Survey survey(Strictness::kAsFound, nullptr);
  SHIELD_RETURN_IF_ERROR(survey.Take(site, true));
  if (!survey.has_database()) {
    return NoDatabase(site);
  }
  // The files stay as they are unless the anchor answers.
  Record record;
  std::string stored_record;
  SHIELD_RETURN_IF_ERROR(site.is_anchored() ? Epoch::ReadEpoch(site, &stored_record, &record.epoch)
                                            : IOStatus());
  StoredFiles stored;
  Pins pins;
  PinnedManifest manifest;
  SHIELD_RETURN_IF_ERROR(ListStoredFiles(site, &stored));
  SHIELD_RETURN_IF_ERROR(PinDatabase(site, survey, stored, &pins));
  SHIELD_RETURN_IF_ERROR(SyncSurveyed(site, survey));
  SHIELD_RETURN_IF_ERROR(Adopt(site, survey, pins, false, &manifest));
  if (!site.is_anchored()) {
    return {};
  }
  ListSurveyed(survey, &record);
  record.manifests.front().log.id = manifest.pin.id;
  record.manifests.front().secret = manifest.secret.value_or(Key());
  return Epoch::Impose(site, record);
}

IOStatus PinPlaintext(const Site& site) {
  Survey survey(Strictness::kStrict, nullptr);
  SHIELD_RETURN_IF_ERROR(survey.Take(site, true));
  const Manifest& found = survey.manifest();
  if (!survey.has_database() ||
      (!survey.has_pins() && found.pin.match != Pin::Match::kTokenOrPlaintext)) {
    return {};
  }
  StoredFiles stored;
  Pins pins;
  SHIELD_RETURN_IF_ERROR(ListStoredFiles(site, &stored));
  SHIELD_RETURN_IF_ERROR(PinDatabase(site, survey, stored, &pins));
  const bool changes = !survey.has_pins() || std::ranges::any_of(pins, [&found](const auto& file) {
    const std::optional<Pin> before = FindPin(found.pins, file.first);
    return before && before->match != file.second.match;
  });
  PinnedManifest manifest;
  SHIELD_RETURN_IF_ERROR(changes ? SyncSurveyed(site, survey) : IOStatus());
  return changes ? Adopt(site, survey, pins, true, &manifest) : IOStatus();
}

IOStatus AddToAuditTrail(const Site& site, const std::string& line) {
  // Nothing is written into another folder, or under a wrong key.
  Survey survey(Strictness::kAsFound, nullptr);
  SHIELD_RETURN_IF_ERROR(survey.Take(site, false));
  if (!survey.has_database()) {
    return NoDatabase(site);
  }
  // Damage to the trail must not lock the operator out. What can be read of it is kept.
  std::string lines;
  rocksdb::ReadFileToString(site.files.get(), site.folder + kAuditTrail, &lines)
      .PermitUncheckedError();
  return ReplaceFile(site, kAuditTrail, lines + line);
}

}  // namespace shield
