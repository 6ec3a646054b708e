#include "integrity/backups.h"

#include <functional>
#include <map>

#include "fs/file_names.h"
#include "fs/folders.h"
#include "fs/io_status.h"
#include "integrity/backup_meta.h"
#include "integrity/notes.h"
#include "integrity/scan.h"

namespace shield {

namespace {

using rocksdb::IOStatus;

struct Meta {
  Pin pin;
  bool has_pins = false;
  Pins pins;
  std::string text;
};

IOStatus ReadMeta(const Site& site, const std::string& name, const std::optional<Pin>& expected,
                  Meta* meta) {
  constexpr size_t kMostBytes = size_t{1} << 30U;
  const std::string path = site.folder + name;
  OpenedFile file;
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, site.opener().ReadHeader(path, Buffered(), &file)));
  SHIELD_RETURN_IF_ERROR(UnlockPinned(site, path, expected, &file));
  const bool is_encrypted = file.header.state() == Header::State::kPresent;
  if (const std::string_view id = BaseName(name);
      is_encrypted && file.header.name() != id && file.header.name() != TemporaryName(id)) {
    return site.Mismatch(path, "a file that was created under this name",
                         "one that was created as '" + Printable(file.header.name()) + "'");
  }
  Scan scan;
  SHIELD_RETURN_IF_ERROR(ToIoStatus(
      path, scan.Continue(file, OnDamage::kFail, UINT64_MAX, true,
                          {.data =
                               [meta](Bytes piece) {
                                 meta->text += AsText(piece);
                                 return meta->text.size() <= kMostBytes
                                            ? Status()
                                            : Status::Unsupported("it has more than 1 GiB");
                               },
                           .note =
                               [meta](NoteKind kind, std::string_view body) {
                                 return kind == NoteKind::kPins ? ReadPins(body, &meta->pins)
                                                                : Status();
                               }})));
  if (!IsWholeMeta(meta->text)) {
    return site.Mismatch(path, "a whole file", "one that was cut");
  }
  meta->has_pins = file.header.IsOfPinnedVersion();
  return PinAsFound(site, path, file, &meta->pin);
}

// Lists each folder once.
class Presence {
 public:
  explicit Presence(const Site& site) : site_(site) {}

  IOStatus Require(const std::string& name, const Pin& pin) {
    const auto [folder, is_new] = folders_.try_emplace(std::string(Folder(name)));
    if (is_new) {
      std::vector<std::string> names;
      SHIELD_RETURN_IF_ERROR(ListFolder(site_.storage(), site_.folder + folder->first, &names));
      folder->second.insert(names.begin(), names.end());
    }
    return folder->second.contains(BaseName(name)) ? IOStatus()
                                                   : Lost(site_, site_.folder + name, pin);
  }

 private:
  const Site& site_;
  std::map<std::string, std::set<std::string, std::less<>>> folders_;
};

// Where no meta file has pins, all files are of the older format.
std::optional<Pin> PinnedBy(const Meta* meta, const std::string& name) {
  return meta != nullptr && meta->has_pins ? FindPin(meta->pins, name)
                                           : Pin{.match = Pin::Match::kOlder};
}

// `newest` is null if that is `meta` itself.
IOStatus AddBackup(const Site& site, const Meta& meta, const Meta* newest, Presence& presence,
                   Backups* backups) {
  for (const std::string& name : FilesOfBackup(meta.text)) {
    const std::optional<Pin> pin = PinnedBy(meta.has_pins ? &meta : newest, name);
    if (!pin) {
      return site.Mismatch(site.folder + Printable(name), "a pin for it", "none");
    }
    SHIELD_RETURN_IF_ERROR(presence.Require(name, *pin));
    backups->pins.emplace(name, *pin);
    if (!meta.has_pins) {
      backups->inherited.insert(name);
    }
  }
  return {};
}

}  // namespace

IOStatus Backups::Load(const Site& site, Backups* backups) {
  std::vector<std::string> names;
  SHIELD_RETURN_IF_ERROR(ListFolder(site.storage(), site.folder + "meta", &names));
  std::set<uint64_t, std::greater<>> ids;
  std::ranges::transform(names, std::inserter(ids, ids.end()), BackupId);
  ids.erase(0);
  Presence presence(site);
  std::optional<Meta> newest;
  for (const uint64_t id : ids) {
    const std::string name = "meta/" + std::to_string(id);
    const std::optional<Pin> expected =
        newest ? PinnedBy(&*newest, name) : Pin{.match = Pin::Match::kAny};
    Meta meta;
    IOStatus status = ReadMeta(site, name, expected, &meta);
    if (status.ok()) {
      status = AddBackup(site, meta, newest ? &*newest : nullptr, presence, backups);
    }
    if (status.ok()) {
      backups->pins[name] = meta.pin;
      backups->inherited.insert(name);
      newest = newest ? std::move(newest) : std::move(meta);
    } else if (!site.is_salvage() || status.GetRetryable()) {
      return status;
    }
  }
  return {};
}

Site SiteOfBackups(std::shared_ptr<EncryptingFileSystem> files, const std::string& root) {
  return {.files = std::move(files),
          .folder = WithSlash(root),
          .remedy =
              "put the right files back, or give that backup up by moving its file out of 'meta'. "
              "With shield.salvage=true, any backup that is whole can be restored"};
}

}  // namespace shield
