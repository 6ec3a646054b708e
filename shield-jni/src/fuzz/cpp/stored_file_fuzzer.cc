// Whatever libFuzzer makes of the vectors is refused, or reads as part of their content.

#include "crypto/primitives.h"
#include "fixtures/memory_file.h"
#include "fixtures/vectors.h"
#include "format/chunked_reader.h"
#include "format/log_reader.h"
#include "format/mark_search.h"
#include "fs/file_names.h"
#include "require.h"

namespace shield {
namespace {

// Gets changed fields past the checksum, as an attacker would.
void MendChecksum(std::string* bytes) {
  constexpr size_t kChecked = kHeaderBytes - 4;
  Digest digest{};
  if (bytes->size() >= kHeaderBytes && Sha256(AsBytes(*bytes).first(kChecked), &digest).ok()) {
    bytes->replace(kChecked, 4, AsText(digest).substr(0, 4));
  }
}

Status Check(const std::shared_ptr<MemoryFile>& file) {
  Header header;
  SHIELD_RETURN_IF_ERROR(Header::Read(*file, &header));
  if (header.state() != Header::State::kPresent) {
    bool synced = false;
    return WasSynced(*file, nullptr, 0, &synced);
  }
  const std::string name(header.name());
  Require(name != BaseName(name) || MayBeOpenedAs(name, "/db/" + name));
  VectorKey key;
  FileKeys keys;
  SHIELD_RETURN_IF_ERROR(header.Unlock("vectors", key, &keys));
  std::unique_ptr<Source> reader = std::make_unique<LogReader>(keys, file, OnDamage::kFail);
  if (header.layout() == Layout::kChunked) {
    SHIELD_RETURN_IF_ERROR(ChunkedReader::Open(keys, file, &reader));
  }

  uint64_t length = 0;
  SHIELD_RETURN_IF_ERROR(reader->Size(&length));
  std::string content(100, '\0');
  const uint64_t offset = length - std::min<uint64_t>(length, content.size());
  size_t read = 0;
  SHIELD_RETURN_IF_ERROR(reader->ReadAt(offset, AsMutableBytes(content.data(), 100), &read));
  Require(content.substr(0, read) == VectorContent(offset, read));
  SHIELD_RETURN_IF_ERROR(ReadAll(*reader, &content));
  Require(content.size() <= length && content == VectorContent(0, content.size()));
  return {};
}

}  // namespace
}  // namespace shield

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto file = shield::MemoryFile::Of(std::string(shield::AsText({data, size})));
  shield::MendChecksum(&file->bytes);
  shield::Require(shield::Check(file).code() != shield::Status::Code::kIo);
  return 0;
}
