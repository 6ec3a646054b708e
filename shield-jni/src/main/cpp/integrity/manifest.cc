#include "integrity/manifest.h"

#include <algorithm>

#include "fs/folders.h"

namespace shield {

using rocksdb::IOStatus;

IOStatus Manifest::Read(const std::string& path, const OpenedFile& file, OnDamage on_damage,
                        uint64_t limit) {
  number = ManifestNumber(path).value_or(0);
  is_of_pinned_version = file.header.IsOfPinnedVersion();
  const Scan::Visitor visitor{
      .data =
          [this](Bytes piece) {
            ends_in_copy_point = false;
            return live.Feed(piece);
          },
      .note = [this](NoteKind kind, std::string_view body) { return TakeNote(kind, body); }};
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, scan.Continue(file, on_damage, limit, true, visitor)));
  SHIELD_RETURN_IF_ERROR(PinAsFound(path, file, &pin));
  pin = pin.WithExactly(std::min(scan.length(), limit));
  return {};
}

Status Manifest::TakeNote(NoteKind kind, std::string_view body) {
  ends_in_copy_point = kind == NoteKind::kCopyPoint;
  if (kind == NoteKind::kPins) {
    return ReadPins(body, &pins);
  }
  if (kind == NoteKind::kSecret && body.size() == kKeyBytes) {
    std::ranges::copy(AsBytes(body), secret.emplace().ExposeForWriting().begin());
  } else if (uint64_t length = 0; kind == NoteKind::kLeastLength && TakeFields(&body, &length)) {
    least_length = length;
  } else if (kind == NoteKind::kEarlierLives) {
    for (Life life; TakeFields(&body, &life);) {
      earlier_lives.push_back(life);
    }
  } else if (kind == NoteKind::kFormat1Pins) {
    uint64_t table = 0;
    uint8_t state = 0;
    for (FileId id{}; TakeFields(&body, &table, &id, &state);) {
      format_1_pins[table] = id;
    }
  }
  return {};
}

IOStatus ReadCurrent(const Site& site, uint64_t* number) {
  constexpr size_t kMaxBytes = 64;
  const std::string path = site.folder + "CURRENT";
  *number = 0;
  OpenedFile file;
  if (const IOStatus opened = ToIoStatus(path, site.opener().Open(path, Buffered(), &file));
      !opened.ok()) {
    return UnlessMissing(opened);
  }
  std::string text;
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, site.opener().ReadStart(file, kMaxBytes, &text)));
  if (text.ends_with('\n')) {
    *number = ManifestNumber(std::string_view(text).substr(0, text.size() - 1)).value_or(0);
  }
  return *number != 0 ? IOStatus()
                      : ToIoStatus(path, Status::Damaged("it names no manifest; restore it from a "
                                                         "backup, or run 'shield anchor accept'"));
}

bool IsCopiedByContent(const Site& site) {
  uint64_t number = 0;
  OpenedFile file;
  Manifest manifest;
  return ReadCurrent(site, &number).ok() &&
         site.opener().Open(site.ManifestPath(number), Buffered(), &file).ok() &&
         manifest.Read(site.ManifestPath(number), file, OnDamage::kFail, 1).ok() &&
         manifest.is_of_pinned_version && !manifest.secret && manifest.scan.length() > 0;
}

// RocksDB deletes a file of this name that a crash has left.
IOStatus ReplaceFile(const Site& site, const std::string& name, const std::string& content) {
  const std::string temporary = site.folder + "000000.dbtmp";
  SHIELD_RETURN_IF_ERROR(rocksdb::WriteStringToFile(site.files.get(), content, temporary, true));
  SHIELD_RETURN_IF_ERROR(site.files->RenameFile(temporary, site.folder + name, {}, nullptr));
  return SyncFolder(site.storage(), site.folder);
}

}  // namespace shield
