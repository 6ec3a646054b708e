#include "anchor/stored_record.h"

#include "fs/folders.h"

namespace shield {

namespace {

using rocksdb::IOStatus;

std::string Naming(uint64_t manifest) {
  return manifest == 0 ? "no database" : "CURRENT naming " + ManifestName(manifest);
}

IOStatus ReadOverflow(const Site& site, Record* record) {
  const Overflow& overflow = record->overflow;
  const std::string path = site.folder + overflow.Name();
  OpenedFile file;
  const IOStatus opened = ToIoStatus(path, site.opener().Open(path, Buffered(), &file));
  SHIELD_RETURN_IF_ERROR(UnlessMissing(opened));
  if (!opened.ok() || file.keys.id != overflow.id) {
    return site.Mismatch(path, Described(overflow.id),
                         opened.ok() ? Described(file.keys.id) : "no file");
  }
  std::string bytes;
  SHIELD_RETURN_IF_ERROR(ToIoStatus(
      path, site.opener().ReadStart(file, overflow.count * EncodeLogs({{0, {}}}).size(), &bytes)));
  Logs oldest;
  if (!DecodeLogs(bytes, overflow.count, &oldest)) {
    return site.Mismatch(path, "a list of " + std::to_string(overflow.count) + " entries",
                         "a shorter one");
  }
  record->logs.merge(oldest);
  return {};
}

}  // namespace

IOStatus StoredRecord::Select(const Site& site, uint64_t current) {
  record = {};
  if (!bytes.empty()) {
    SHIELD_RETURN_IF_ERROR(ToIoStatus(site.folder, Record::Decode(bytes, &record)));
  } else if (current != 0) {
    return Unexpected(
        Status::Code::kRollback, site.folder,
        "no database, since the anchor has no record named '" + Printable(site.name) + "'",
        Naming(current), "correct the name or, to adopt this database, run 'shield anchor accept'");
  }
  if (record.FindManifest(current) == nullptr) {
    return site.Mismatch(site.folder, Naming(record.manifests.back().log.number), Naming(current));
  }
  index = record.manifests.front().log.number == current ? 0 : 1;
  record.manifests = {record.manifests[index]};
  if (current == 0) {
    record = {.epoch = record.epoch};
  }
  return {};
}

IOStatus StoredRecord::Authenticate(const Site& site, const Key& secret) {
  record.manifests.front().secret = secret;
  SHIELD_RETURN_IF_ERROR(
      ToIoStatus(site.folder, Record::Authenticate(bytes, site.Context(), index, secret)));
  return record.overflow.count == 0 ? IOStatus() : ReadOverflow(site, &record);
}

}  // namespace shield
