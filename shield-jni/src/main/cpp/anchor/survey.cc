#include "anchor/survey.h"

#include <algorithm>
#include <array>

#include "format/log_reader.h"
#include "fs/folders.h"

namespace shield {
namespace {

using rocksdb::IOStatus;

// Each attempt can fail only if a writer retires a file at that very moment.
constexpr int kSurveyAttempts = 10;

std::string Naming(uint64_t manifest) {
  return manifest == 0 ? "no database" : "CURRENT naming " + ManifestName(manifest);
}

IOStatus ReadSmall(const Site& site, const std::string& path, const OpenedFile& file,
                   size_t max_bytes, std::string* text) {
  std::unique_ptr<Source> content;
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, site.opener().Content(file, &content)));
  text->resize(max_bytes);
  size_t read = 0;
  const Status status = content->ReadAt(0, AsMutableBytes(text->data(), text->size()), &read);
  text->resize(read);
  return ToIoStatus(path, status);
}

// Reads the last anchored byte alone. Damage before it fails RocksDB's own read.
IOStatus OpenWhole(const Site& site, const std::string& path, const LogEntry& entry,
                   OpenedFile* file) {
  IOStatus opened = OpenEntry(site, path, entry, file);
  if (IsMissing(opened)) {
    return Rollback(path, Described(entry.id), "no file");
  }
  if (!opened.ok() || entry.length == 0) {
    return opened;
  }
  const LogReader log(file->keys, file->stored, OnDamage::kFail);
  std::array<uint8_t, 1> last{};
  size_t read = 0;
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, log.ReadAt(entry.length - 1, last, &read)));
  if (read == 1) {
    return {};
  }
  uint64_t length = 0;
  SHIELD_RETURN_IF_ERROR(
      ToIoStatus(path, LogReader(file->keys, file->stored, OnDamage::kEndLog).Size(&length)));
  return CutShort(path, entry, length);
}

IOStatus FindSecret(const std::string& path, const OpenedFile& file, Key* secret) {
  bool found = false;
  if (file.header.Has(Layout::kLog)) {
    SHIELD_RETURN_IF_ERROR(ToIoStatus(path, ReadSecret(file, secret, &found)));
  }
  return found ? IOStatus()
               : Rollback(path, "a manifest that pins its tables",
                          "one that was restored, or written without protection");
}

IOStatus FindTrustedManifest(const Site& site, uint64_t current, Survey* survey) {
  if (current == 0) {
    return {};
  }
  const std::string path = site.ManifestPath(current);
  OpenedFile file;
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, site.opener().Open(path, Buffered(), &file)));
  ManifestEntry& manifest = survey->record.manifests.front();
  manifest.log = {.number = current, .id = file.keys.id};
  return FindSecret(path, file, &manifest.secret);
}

IOStatus CheckManifest(const Site& site, uint64_t current, Survey* survey) {
  std::vector<ManifestEntry>& manifests = survey->record.manifests;
  if (survey->record.FindManifest(current) == nullptr) {
    return Rollback(site.folder, Naming(manifests.back().log.number), Naming(current));
  }
  const size_t index = manifests.front().log.number == current ? 0 : 1;
  manifests = {manifests[index]};
  if (current == 0) {
    survey->record = {.epoch = survey->record.epoch};
    return {};
  }
  const std::string path = site.ManifestPath(current);
  OpenedFile file;
  SHIELD_RETURN_IF_ERROR(OpenWhole(site, path, manifests.front().log, &file));
  SHIELD_RETURN_IF_ERROR(FindSecret(path, file, &manifests.front().secret));
  return ToIoStatus(site.folder, Record::Authenticate(survey->bytes, site.Context(), index,
                                                      manifests.front().secret));
}

IOStatus ReadOverflow(const Site& site, Record* record) {
  const Overflow& overflow = record->overflow;
  if (overflow.count == 0) {
    return {};
  }
  const std::string path = site.folder + overflow.Name();
  const LogEntry entry{.id = overflow.id, .length = overflow.count * EncodeLogs({{0, {}}}).size()};
  OpenedFile file;
  std::string bytes;
  SHIELD_RETURN_IF_ERROR(OpenWhole(site, path, entry, &file));
  SHIELD_RETURN_IF_ERROR(ReadSmall(site, path, file, entry.length, &bytes));
  return DecodeLogs(bytes, overflow.count, &record->logs) ? IOStatus()
                                                          : CutShort(path, entry, bytes.size());
}

IOStatus CheckLogs(const Site& site, Survey* survey) {
  SHIELD_RETURN_IF_ERROR(ReadOverflow(site, &survey->record));
  for (const auto& [number, entry] : survey->record.logs) {
    OpenedFile file;
    SHIELD_RETURN_IF_ERROR(OpenWhole(site, site.WalPath(number), entry, &file));
  }
  std::vector<std::string> names;
  SHIELD_RETURN_IF_ERROR(
      UnlessMissing(site.storage().GetChildren(site.wal_folder, {}, &names, nullptr)));
  for (const std::string& name : names) {
    const std::optional<uint64_t> number = WalNumber(name);
    if (!number || survey->record.logs.contains(*number)) {
      continue;
    }
    uint64_t size = 0;
    if (*number > survey->record.retired) {
      SHIELD_RETURN_IF_ERROR(
          UnlessMissing(site.storage().GetFileSize(site.wal_folder + name, {}, &size, nullptr)));
    }
    if (size > kHeaderBytes) {
      return Rollback(site.wal_folder + name, "no such log", "one with content");
    }
    survey->leftovers.push_back(*number);
  }
  return {};
}

IOStatus Compare(const Site& site, bool with_logs, Survey* survey) {
  uint64_t current = 0;
  SHIELD_RETURN_IF_ERROR(ReadCurrent(site, &current));
  if (site.settings.anchor == nullptr) {
    return FindTrustedManifest(site, current, survey);
  }
  if (!survey->bytes.empty()) {
    SHIELD_RETURN_IF_ERROR(ToIoStatus(site.folder, Record::Decode(survey->bytes, &survey->record)));
  } else if (current != 0) {
    return Rollback(
        site.folder,
        "no database, since the anchor has no record named '" + Printable(site.name) + "'",
        Naming(current), "correct the name or, to adopt this database, run 'shield anchor accept'");
  }
  SHIELD_RETURN_IF_ERROR(CheckManifest(site, current, survey));
  if (!with_logs) {
    survey->record.logs.clear();
    return {};
  }
  return CheckLogs(site, survey);
}

}  // namespace

// A writer changes the record before it changes the files, so a failure counts only if the record
// has stood still.
IOStatus Survey::Take(const Site& site, bool with_logs, Survey* survey) {
  Anchor* const anchor = site.settings.anchor.get();
  IOStatus status;
  for (int attempt = 0; attempt < kSurveyAttempts; ++attempt) {
    std::string bytes;
    if (anchor != nullptr) {
      SHIELD_RETURN_IF_ERROR(anchor->Read(site.name, &bytes));
    }
    if (attempt > 0 && (anchor == nullptr ? !IsMissing(status) : bytes == survey->bytes)) {
      break;
    }
    *survey = {.bytes = std::move(bytes)};
    status = Compare(site, with_logs, survey);
    if (status.ok()) {
      break;
    }
  }
  return status;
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
  SHIELD_RETURN_IF_ERROR(ReadSmall(site, path, file, kMaxBytes, &text));
  if (text.ends_with('\n')) {
    *number = ManifestNumber(std::string_view(text).substr(0, text.size() - 1)).value_or(0);
  }
  return *number != 0
             ? IOStatus()
             : ToIoStatus(path, Status::Damaged("it names no manifest; restore it from a backup"));
}

IOStatus OpenEntry(const Site& site, const std::string& path, const LogEntry& entry,
                   OpenedFile* file) {
  const IOStatus status = ToIoStatus(path, site.opener().ReadHeader(path, Buffered(), file));
  if (!status.ok()) {
    *file = {};
    return entry.length == 0 ? UnlessMissing(status) : status;
  }
  if (file->header.Has(Layout::kLog) && file->header.id() == entry.id) {
    return ToIoStatus(path, site.opener().Unlock(path, file));
  }
  uint64_t size = 0;
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, file->stored->Size(&size)));
  const Header::State state = file->header.state();
  if (entry.length == 0 && (state == Header::State::kUnfinished || size <= kHeaderBytes)) {
    *file = {};
    return {};
  }
  return Rollback(
      path, Described(entry.id),
      state == Header::State::kPresent ? Described(file->header.id()) : "a file without a header");
}

IOStatus CutShort(const std::string& path, const LogEntry& entry, uint64_t found) {
  return Rollback(path, "at least " + std::to_string(entry.length) + " bytes",
                  std::to_string(found));
}

IOStatus LoadPins(const Site& site, const LogEntry& manifest, uint64_t* position, Pins* pins) {
  if (manifest.number == 0) {
    return {};
  }
  const std::string path = site.ManifestPath(manifest.number);
  OpenedFile file;
  SHIELD_RETURN_IF_ERROR(OpenEntry(site, path, manifest, &file));
  return file.header.Has(Layout::kLog) ? ToIoStatus(path, ReadPins(file, manifest, position, pins))
                                       : IOStatus::PathNotFound(path);
}

IOStatus ListTables(const Site& site, std::vector<std::string>* paths) {
  for (const std::string& folder : site.table_folders) {
    std::vector<std::string> names;
    SHIELD_RETURN_IF_ERROR(UnlessMissing(site.storage().GetChildren(folder, {}, &names, nullptr)));
    for (const std::string& name : names) {
      if (TableNumber(name)) {
        paths->push_back(folder + name);
      }
    }
  }
  return {};
}

IOStatus ReviewPins(const Site& site, bool refuses, Pins* pins) {
  std::vector<std::string> paths;
  SHIELD_RETURN_IF_ERROR(ListTables(site, &paths));
  std::erase_if(*pins, [](const auto& pin) { return pin.second.state == Pin::State::kGone; });
  std::set<uint64_t> matching;
  for (const std::string& path : paths) {
    const auto pin = pins->find(TableNumber(path).value_or(0));
    // What cannot be read now is for the reader that needs it to report.
    OpenedFile file;
    if (pin == pins->end() || !site.opener().ReadHeader(path, Buffered(), &file).ok() ||
        file.header.state() != Header::State::kPresent) {
      continue;
    }
    const FileId found = file.header.id();
    if (found == pin->second.id) {
      matching.insert(pin->first);
    } else if (refuses && pin->second.state == Pin::State::kFirm) {
      return CheckPin(path, &pin->second, &found);
    }
  }
  for (auto& [number, pin] : *pins) {
    pin.state = matching.contains(number) ? Pin::State::kFirm : Pin::State::kDoubtful;
  }
  return {};
}

IOStatus CheckPin(const std::string& path, const Pin* pin, const FileId* found) {
  if (pin != nullptr && found != nullptr && pin->id == *found) {
    return {};
  }
  return Rollback(path, pin == nullptr ? "no such file" : Described(pin->id),
                  found == nullptr ? "no file" : Described(*found));
}

}  // namespace shield
