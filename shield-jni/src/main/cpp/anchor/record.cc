#include "anchor/record.h"

#include <rocksdb/slice.h>

#include <algorithm>

#include "anchor/fields.h"
#include "crypto/primitives.h"

namespace shield {
namespace {

constexpr uint8_t kVersion = 1;
constexpr size_t kEntryBytes = 33;
constexpr size_t kChecksumBytes = 4;
constexpr size_t kManifestCountAt = 2;
constexpr std::string_view kOverflowPrefix = "WALS-";

void PutEntry(const LogEntry& entry, std::string* out) {
  PutFields(out, entry.number, entry.id, entry.length, entry.end);
}

bool TakeEntry(std::string_view* in, LogEntry* entry) {
  return TakeFields(in, &entry->number, &entry->id, &entry->length, &entry->end) &&
         entry->end <= LogEntry::End::kGone;
}

Status Mac(std::string_view context, std::string_view body, const Key& secret, Digest* mac) {
  std::string message = "shield 1 anchor";
  PutFields(&message, uint64_t{context.size()});
  return HmacSha256(secret.Expose(), AsBytes(message.append(context).append(body)), mac);
}

Status Checksum(std::string_view bytes, std::string* checksum) {
  Digest digest{};
  SHIELD_RETURN_IF_ERROR(Sha256(AsBytes(bytes), &digest));
  *checksum = AsText(Bytes(digest).first(kChecksumBytes));
  return {};
}

Status Damaged(const std::string& how) {
  return Status::Damaged("its anchor record " + how +
                         "; if you trust the files as they are, run 'shield anchor accept'");
}

}  // namespace

std::string Overflow::Name() const {
  std::string bytes;
  PutFields(&bytes, tag);
  return std::string(kOverflowPrefix) + rocksdb::Slice(bytes).ToString(true);
}

bool Overflow::IsName(std::string_view name) {
  return name.starts_with(kOverflowPrefix) &&
         name.size() == kOverflowPrefix.size() + (2 * sizeof tag);
}

Status Record::Encode(std::string_view context, std::string* bytes) const {
  std::string body;
  PutFields(&body, kVersion, static_cast<uint8_t>(closed), static_cast<uint8_t>(manifests.size()),
            static_cast<uint8_t>(logs.size()), epoch, generation, writer, place, retired,
            overflow.tag, overflow.id, overflow.count);
  for (const ManifestEntry& manifest : manifests) {
    PutEntry(manifest.log, &body);
  }
  body += EncodeLogs(logs);
  *bytes = body;
  for (const ManifestEntry& manifest : manifests) {
    Digest mac{};
    SHIELD_RETURN_IF_ERROR(Mac(context, body, manifest.secret, &mac));
    PutFields(bytes, mac);
  }
  std::string checksum;
  SHIELD_RETURN_IF_ERROR(Checksum(*bytes, &checksum));
  *bytes += checksum;
  return {};
}

Status Record::Decode(std::string_view bytes, Record* record) {
  std::string_view in = bytes.substr(0, bytes.size() - std::min(bytes.size(), kChecksumBytes));
  std::string checksum;
  SHIELD_RETURN_IF_ERROR(Checksum(in, &checksum));
  uint8_t version = 0;
  if (!bytes.ends_with(checksum) || !TakeFields(&in, &version)) {
    return Damaged("is damaged");
  }
  if (version != kVersion) {
    return Status::Unsupported("a newer SHIELD wrote its anchor record; upgrade SHIELD");
  }
  *record = {};
  uint8_t closed = 0;
  uint8_t manifests = 0;
  uint8_t logs = 0;
  bool good = TakeFields(&in, &closed, &manifests, &logs, &record->epoch, &record->generation,
                         &record->writer, &record->place, &record->retired, &record->overflow.tag,
                         &record->overflow.id, &record->overflow.count) &&
              manifests >= 1 && manifests <= 2;
  record->closed = closed != 0;
  record->manifests.resize(good ? manifests : 1);
  for (ManifestEntry& manifest : record->manifests) {
    good = good && TakeEntry(&in, &manifest.log);
  }
  good = good && in.size() == (logs * kEntryBytes) + (manifests * sizeof(Digest)) &&
         DecodeLogs(in.substr(0, logs * kEntryBytes), logs, &record->logs);
  return good ? Status() : Damaged("is malformed");
}

Status Record::Authenticate(std::string_view bytes, std::string_view context, size_t index,
                            const Key& secret) {
  const size_t body_size =
      bytes.size() - kChecksumBytes - (AsBytes(bytes)[kManifestCountAt] * sizeof(Digest));
  std::string_view macs = bytes.substr(body_size + (index * sizeof(Digest)));
  Digest stated{};
  Digest computed{};
  SHIELD_RETURN_IF_ERROR(Mac(context, bytes.substr(0, body_size), secret, &computed));
  return TakeFields(&macs, &stated) && EqualInConstantTime(stated, computed)
             ? Status()
             : Damaged("fails authentication, so it was edited, or copied from another name");
}

const LogEntry* Record::FindManifest(uint64_t number) const {
  const auto found = std::ranges::find(manifests, number,
                                       [](const ManifestEntry& entry) { return entry.log.number; });
  return found == manifests.end() ? nullptr : &found->log;
}

std::string EncodeLogs(const Logs& logs) {
  std::string bytes;
  for (const auto& [number, log] : logs) {
    PutEntry(log, &bytes);
  }
  return bytes;
}

bool DecodeLogs(std::string_view bytes, uint64_t count, Logs* logs) {
  for (; count > 0; --count) {
    LogEntry log;
    if (!TakeEntry(&bytes, &log)) {
      return false;
    }
    if (log.end == LogEntry::End::kGone) {
      logs->erase(log.number);
    } else {
      (*logs)[log.number] = log;
    }
  }
  return bytes.empty();
}

}  // namespace shield
