// Takes any bytes as an anchor record, as pins, as a manifest, as a backup's meta file and as a
// key.

#include <algorithm>

#include "anchor/record.h"
#include "crypto/primitives.h"
#include "integrity/backup_meta.h"
#include "integrity/live_files.h"
#include "integrity/notes.h"
#include "require.h"
#include "standalone/key_text.h"

namespace shield {
namespace {

void TryAnchorRecord(std::string bytes) {
  Digest checksum{};
  Require(Sha256(AsBytes(bytes), &checksum).ok());
  bytes += AsText(checksum).substr(0, 4);
  Record record;
  if (!Record::Decode(bytes, &record).ok()) {
    return;
  }
  Require(!Record::Authenticate(bytes, "context", record.manifests.size() - 1, Key()).ok());
  Record again;
  Require(record.Encode("context", &bytes).ok() && Record::Decode(bytes, &again).ok());
  Require(again.logs == record.logs && Record::Authenticate(bytes, "context", 0, Key()).ok());
}

// A record must have an exact size, which the fuzzer does not find by itself.
std::string RecordChangedBy(std::string_view changes) {
  const Record record{.manifests = {{}, {}}, .logs = {{1, {.number = 1}}, {2, {.number = 2}}}};
  std::string bytes;
  Require(record.Encode("another context", &bytes).ok());
  bytes.resize(bytes.size() - 4);
  for (size_t i = 0; i < std::min(bytes.size(), changes.size()); ++i) {
    bytes[i] = static_cast<char>(AsBytes(bytes)[i] ^ AsBytes(changes)[i]);
  }
  return bytes;
}

void TryPins(std::string_view body) {
  Pins pins;
  const Status status = ReadPins(body, &pins);
  Require(status.ok() || status.code() == Status::Code::kDamaged);
  // A stored pin must never stand for more than one file.
  Require(std::ranges::all_of(
      pins, [](const auto& entry) { return entry.second.match <= Pin::Match::kTokenOrPlaintext; }));
}

// How it is cut into pieces must make no difference.
void TryManifest(Bytes content) {
  LiveFiles whole;
  LiveFiles pieces;
  const size_t cut = content.size() / 3;
  const bool is_read = whole.Feed(content).ok();
  Require(is_read ==
          (pieces.Feed(content.first(cut)).ok() && pieces.Feed(content.subspan(cut)).ok()));
  Require(whole.Names() == pieces.Names() && whole.oldest_log() == pieces.oldest_log());
  for (const std::string& name : whole.Names()) {
    Require(whole.Contains(name));
  }
}

void TryBackupMeta(const std::string& text) {
  const std::vector<std::string> files = FilesOfBackup(text);
  Require(!IsWholeMeta(text) || !files.empty());
  for (const std::string& name : files) {
    Require(name.find_first_of(" \n") == std::string::npos && text.find(name) != std::string::npos);
  }
  Require(BackupId(text) == 0 || text == std::to_string(BackupId(text)));
}

void TryKey(Bytes content) {
  Key key;
  size_t size = 0;
  Require(!ParseInstanceKey(content, &key).ok() || content.size() >= kKeyBytes);
  Require(!ParseEncfsKey(content, &key, &size).ok() || size == 16 || size == 24 || size == 32);
}

}  // namespace
}  // namespace shield

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string text(shield::AsText({data, size}));
  shield::TryAnchorRecord(text);
  shield::TryAnchorRecord(shield::RecordChangedBy(text));
  shield::TryPins(text);
  shield::TryManifest({data, size});
  // The head of a record that holds the whole input.
  const std::string head{0, 0, 0, 0, static_cast<char>(size), static_cast<char>(size / 256), 1};
  shield::TryManifest(shield::AsBytes(head + text));
  shield::TryBackupMeta(text);
  shield::TryKey({data, size});
  return 0;
}
