#include "integrity/destruction.h"

#include <string>
#include <vector>

#include "anchor/epoch.h"
#include "fs/file_names.h"
#include "fs/folders.h"
#include "integrity/stored_files.h"
#include "integrity/survey.h"

namespace shield {

namespace {

using rocksdb::IOStatus;

// Those that RocksDB does not know, and that would keep it from removing the folder.
IOStatus RemoveOwnFiles(const Site& site) {
  std::vector<std::string> names;
  SHIELD_RETURN_IF_ERROR(ListFolder(site.storage(), site.folder, &names));
  for (const std::string& name : names) {
    if (Overflow::IsName(name) || name == kAuditTrail ||
        (KindOf(name) == FileKind::kManifest && !ManifestNumber(name))) {
      SHIELD_RETURN_IF_ERROR(
          UnlessMissing(site.files->DeleteFile(site.folder + name, {}, nullptr)));
    }
  }
  return {};
}

}  // namespace

IOStatus Destruction::Begin() {
  SHIELD_RETURN_IF_ERROR(site_.is_anchored() && !site_.name.empty() ? ReadyAnchor() : IOStatus());
  const std::string current = site_.folder + "CURRENT";
  if (IsMissing(site_.storage().FileExists(current, {}, nullptr))) {
    Confirm();
    return {};
  }
  SHIELD_RETURN_IF_ERROR(
      site_.storage().RenameFile(current, site_.folder + kDestroyedCurrent, {}, nullptr));
  return SyncFolder(site_.storage(), site_.folder);
}

IOStatus Destruction::End() {
  if (!is_confirmed_) {
    SHIELD_RETURN_IF_ERROR(site_.storage().RenameFile(site_.folder + kDestroyedCurrent,
                                                      site_.folder + "CURRENT", {}, nullptr));
    return SyncFolder(site_.storage(), site_.folder);
  }
  SHIELD_RETURN_IF_ERROR(owns_record_ ? site_.settings.anchor->Release(site_.name) : IOStatus());
  return IsMissing(site_.storage().FileExists(site_.folder + kDestroyedCurrent, {}, nullptr))
             ? RemoveOwnFiles(site_)
             : FinishDestruction(site_);
}

// Options that carry a name are also used to destroy checkpoints, and the stale copy on a host that
// another has taken over from. The record is then not theirs.
IOStatus Destruction::ReadyAnchor() {
  std::string bytes;
  SHIELD_RETURN_IF_ERROR(site_.settings.anchor->Read(site_.name, &bytes));
  Survey survey(Strictness::kStrict, nullptr);
  const bool agrees = survey.Take(site_, false).ok();
  Record record;
  decltype(record.place) here{};
  SHIELD_RETURN_IF_ERROR(site_.DigestPlace(&here));
  owns_record_ = site_.name == site_.place || (Record::Decode(bytes, &record).ok() &&
                                               record.place == here && (record.closed || agrees));
  if (!owns_record_ || !agrees || !survey.has_database()) {
    return {};
  }
  std::unique_ptr<Epoch> epoch;
  bool lost_race = false;
  SHIELD_RETURN_IF_ERROR(Epoch::Take(site_, survey.stored(), &epoch, &lost_race));
  return epoch->AllowNoDatabase();
}

IOStatus FinishDestruction(const Site& site) {
  StoredFiles files;
  SHIELD_RETURN_IF_ERROR(ListStoredFiles(site, &files));
  std::vector<std::string> names;
  SHIELD_RETURN_IF_ERROR(ListFolder(site.storage(), site.folder, &names));
  for (const std::string& name : names) {
    if (ManifestNumber(name) || name == "IDENTITY") {
      files[name] = site.folder + name;
    }
  }
  std::set<std::string> folders{site.folder};
  for (const auto& [name, path] : files) {
    SHIELD_RETURN_IF_ERROR(UnlessMissing(site.files->DeleteFile(path, {}, nullptr)));
    folders.emplace(Folder(path));
  }
  SHIELD_RETURN_IF_ERROR(RemoveOwnFiles(site));
  for (const std::string& folder : folders) {
    SHIELD_RETURN_IF_ERROR(SyncFolder(site.storage(), folder));
  }
  // Beside a new database, it would let the loss of that one's CURRENT pass.
  SHIELD_RETURN_IF_ERROR(site.files->DeleteFile(site.folder + kDestroyedCurrent, {}, nullptr));
  return SyncFolder(site.storage(), site.folder);
}

}  // namespace shield
