#include "integrity/adoption.h"

#include <vector>

#include "crypto/primitives.h"
#include "fs/file_names.h"
#include "fs/folders.h"
#include "fs/io_status.h"
#include "fs/rocksdb_versions.h"

namespace shield {

namespace {

using rocksdb::IOStatus;

// Up to `limit` bytes.
IOStatus AppendContent(const Site& site, const std::string& path, const OpenedFile& from,
                       uint64_t limit, LogFile& to) {
  std::unique_ptr<Source> content;
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, site.opener().Content(from, &content)));
  std::vector<uint8_t> buffer(kBlockBytes);
  size_t read = 1;
  for (uint64_t offset = 0; offset < limit && read > 0; offset += read) {
    const MutableBytes piece =
        MutableBytes(buffer).first(std::min<uint64_t>(buffer.size(), limit - offset));
    SHIELD_RETURN_IF_ERROR(ToIoStatus(path, content->ReadAt(offset, piece, &read)));
    SHIELD_RETURN_IF_ERROR(to.Append(AsText(piece.first(read)), {}, nullptr));
  }
  return {};
}

// A pin that allows plaintext ends once the file is encrypted.
IOStatus Tighten(const Site& site, const std::string& path, Pin* pin) {
  OpenedFile file;
  SHIELD_RETURN_IF_ERROR(OpenPinned(site, path, *pin, &file));
  if (pin->match == Pin::Match::kTokenOrPlaintext) {
    if (file.header.state() == Header::State::kPresent) {
      *pin = {file.keys.id, file.keys.token, pin->length, pin->end};
    }
    return {};
  }
  return PinAsFound(site, path, file, pin);
}

IOStatus WritePinnedCopy(const Site& site, const PinnedManifest& manifest, const Pins& pins,
                         const std::string& path, const FileId* id, Pin* pin) {
  const std::string source = site.ManifestPath(manifest.number);
  const uint64_t length = manifest.pin.length;
  OpenedFile from;
  SHIELD_RETURN_IF_ERROR(OpenPinned(site, source, manifest.pin, &from));
  std::unique_ptr<LogFile> to;
  FileKeys keys;
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, site.files->CreateLog(path, {}, &to, &keys, id)));
  SHIELD_RETURN_IF_ERROR(
      ToIoStatus(path, WriteStart(*to, manifest.secret.value_or(Key()), manifest.earlier_lives)));
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, WritePins(*to, pins)));
  SHIELD_RETURN_IF_ERROR(AppendContent(site, source, from, length, *to));
  if (const uint64_t copied = to->GetFileSize({}, nullptr); copied != length) {
    return CutShort(site, source, length, copied);
  }
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, WriteNote(*to, NoteKind::kLeastLength, length)));
  *pin = Pin::Of(keys).WithExactly(length);
  return to->Close({}, nullptr);
}

// This also proves that the new key resolves, before the only other copy is given up.
IOStatus ReadBack(const Site& site, const std::string& path, const Pin& pin) {
  OpenedFile file;
  Manifest copy;
  SHIELD_RETURN_IF_ERROR(OpenPinned(site, path, pin, &file));
  SHIELD_RETURN_IF_ERROR(copy.Read(path, file, OnDamage::kFail));
  return copy.least_length == pin.length ? IOStatus()
                                         : CutShort(site, path, pin.length, copy.scan.length());
}

}  // namespace

IOStatus PinDatabase(const Site& site, const Survey& survey, const StoredFiles& stored,
                     Pins* pins) {
  const Manifest& manifest = survey.manifest();
  for (const std::string& name : manifest.live.Names()) {
    const std::optional<Pin> pin = survey.PinOf(name);
    if (!stored.contains(name) && !site.is_salvage()) {
      Site elsewhere = site;
      elsewhere.remedy =
          "if the database has db_paths or cf_paths, name them all; otherwise restore it from a "
          "backup";
      return Lost(elsewhere, site.folder + name, pin.value_or(Pin()));
    }
  }
  *pins = survey.logs().needed();
  for (const auto& [name, path] : stored) {
    std::optional<Pin> pin = survey.PinOf(name);
    const bool is_live = manifest.live.Contains(name);
    const bool is_garbage = !survey.has_pins() && TableNumber(name) && !is_live;
    const bool is_leftover = WalNumber(name) >= manifest.live.oldest_log() &&
                             !IsArchived(site, path) && !pins->contains(name);
    if (!pin && is_live) {
      return site.Mismatch(path, "a pin for it in the manifest", "none");
    }
    if (!pin || is_garbage || is_leftover ||
        (pins->contains(name) && (pin->match == Pin::Match::kToken || pin->length == 0))) {
      continue;
    }
    // Only what no open needs may be unreadable. It then stays so, for want of a pin.
    const IOStatus status =
        pin->match == Pin::Match::kToken ? IOStatus() : Tighten(site, path, &*pin);
    if (status.ok()) {
      (*pins)[name] = *pin;
    } else if (status.GetRetryable() || (survey.Needs(name) && !site.is_salvage())) {
      return status;
    }
  }
  return {};
}

IOStatus SyncSurveyed(const Site& site, const Survey& survey) {
  for (const auto& [name, pin] : survey.logs().needed()) {
    SHIELD_RETURN_IF_ERROR(
        pin.length == 0 ? IOStatus() : SyncStoredFile(site.storage(), site.wal_folder + name));
  }
  SHIELD_RETURN_IF_ERROR(
      SyncStoredFile(site.storage(), site.ManifestPath(survey.manifest().number)));
  if (site.wal_folder != site.folder) {
    SHIELD_RETURN_IF_ERROR(UnlessMissing(SyncFolder(site.storage(), site.wal_folder)));
  }
  return SyncFolder(site.storage(), site.folder);
}

void ListSurveyed(const Survey& survey, Record* record) {
  if (!survey.has_database()) {
    return;
  }
  const Manifest& manifest = survey.manifest();
  record->manifests.front().log = {manifest.number, manifest.pin.id, manifest.pin.length,
                                   LogEntry::End::kExact};
  for (const auto& [number, log] : std::exchange(record->logs, {})) {
    record->retired = survey.logs().needed().contains(WalName(number))
                          ? record->retired
                          : std::max(record->retired, number);
  }
  for (const auto& [name, pin] : survey.logs().needed()) {
    const uint64_t number = WalNumber(name).value_or(0);
    record->logs[number] = {number, pin.id, pin.length, LogEntry::End::kExact};
  }
}

IOStatus RewriteManifest(const Site& site, const Pins& pins, PinnedManifest* manifest) {
  const std::string path = site.ManifestPath(manifest->number);
  const std::string temporary = site.folder + TemporaryName(ManifestName(manifest->number));
  const FileId* const id = manifest->secret ? &manifest->pin.id : nullptr;
  if (!manifest->secret) {
    SHIELD_RETURN_IF_ERROR(
        ToIoStatus(path, RandomBytes(manifest->secret.emplace().ExposeForWriting())));
  }
  Pin copy;
  IOStatus status = WritePinnedCopy(site, *manifest, pins, temporary, id, &copy);
  if (status.ok()) {
    status = ReadBack(site, temporary, copy);
  }
  if (!status.ok()) {
    site.files->DeleteFile(temporary, {}, nullptr).PermitUncheckedError();
    return status;
  }
  SHIELD_RETURN_IF_ERROR(site.files->RenameFile(temporary, path, {}, nullptr));
  manifest->pin = copy;
  return SyncFolder(site.storage(), site.folder);
}

IOStatus Adopt(const Site& site, const Survey& survey, const Pins& pins, bool keeps_identity,
               PinnedManifest* manifest) {
  const Manifest& found = survey.manifest();
  *manifest = {.pin = found.pin, .number = found.number};
  if (keeps_identity) {
    manifest->secret = found.secret;
    manifest->earlier_lives = found.earlier_lives;
  } else {
    // Instances that are open may follow what was accepted, unless it has gone back.
    manifest->earlier_lives = survey.lives();
  }
  SHIELD_RETURN_IF_ERROR(RewriteManifest(site, pins, manifest));
  return ReplaceFile(site, "CURRENT", ManifestName(found.number) + "\n");
}

IOStatus WriteEncryptedCopy(const Site& site, const std::string& from, const std::string& to,
                            Pin* pin) {
  OpenedFile source;
  SHIELD_RETURN_IF_ERROR(ToIoStatus(from, site.opener().Open(from, Buffered(), &source)));
  std::unique_ptr<LogFile> copy;
  FileKeys keys;
  SHIELD_RETURN_IF_ERROR(ToIoStatus(to, site.files->CreateLog(to, {}, &copy, &keys)));
  SHIELD_RETURN_IF_ERROR(AppendContent(site, from, source, UINT64_MAX, *copy));
  *pin = Pin::Of(keys).WithExactly(copy->GetFileSize({}, nullptr));
  return copy->Close({}, nullptr);
}

}  // namespace shield
