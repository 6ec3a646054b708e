#include "integrity/notes.h"

#include <algorithm>

namespace shield {

Status IdOfLife(const Key& secret, LifeId* id) {
  Digest digest{};
  SHIELD_RETURN_IF_ERROR(HmacSha256(secret.Expose(), AsBytes("shield 2 life"), &digest));
  std::copy_n(digest.begin(), id->size(), id->begin());
  return {};
}

Status ProofOfMembership(const Key& secret, uint64_t log_number, const Token& token,
                         Digest* proof) {
  std::string message = "shield 2 log";
  PutFields(&message, log_number, token);
  return HmacSha256(secret.Expose(), AsBytes(message), proof);
}

Status WriteStart(LogFile& manifest, const Key& secret, const Lives& earlier) {
  Secret<1 + kKeyBytes> first;
  first.ExposeForWriting()[0] = static_cast<uint8_t>(NoteKind::kSecret);
  std::ranges::copy(secret.Expose(), first.ExposeForWriting().begin() + 1);
  SHIELD_RETURN_IF_ERROR(manifest.AppendMetadata(first.Expose()));
  std::string second;
  PutFields(&second, NoteKind::kEarlierLives);
  for (const Life& life : earlier) {
    PutFields(&second, life);
  }
  return manifest.AppendMetadata(AsBytes(second));
}

Status WritePins(LogFile& file, const Pins& pins) {
  // A name has at most two folders before it, and no file system takes more than 255 bytes for
  // each.
  constexpr size_t kMostPinBytes = 1024;
  for (auto next = pins.begin(); next != pins.end();) {
    std::string note;
    PutFields(&note, NoteKind::kPins);
    for (; next != pins.end() && note.size() + kMostPinBytes <= LogWriter::kMaxMetadataBytes;
         ++next) {
      const auto& [name, pin] = *next;
      if (pin.match > Pin::Match::kTokenOrPlaintext) {
        return Status::Unsupported("it cannot pin " + Printable(name) +
                                   ", whose token is not known");
      }
      PutFields(&note, pin.id, pin.token, pin.length, pin.end, pin.match,
                static_cast<uint16_t>(name.size()));
      note += name;
    }
    SHIELD_RETURN_IF_ERROR(file.AppendMetadata(AsBytes(note)));
  }
  return {};
}

Status ReadPins(std::string_view body, Pins* pins) {
  while (!body.empty()) {
    Pin pin;
    uint16_t name_bytes = 0;
    if (!TakeFields(&body, &pin.id, &pin.token, &pin.length, &pin.end, &pin.match, &name_bytes) ||
        name_bytes > body.size() || pin.end > Pin::End::kGone ||
        pin.match > Pin::Match::kTokenOrPlaintext) {
      return Status::Damaged("its pins are malformed; restore the file from a backup");
    }
    // They mostly come in order.
    pins->insert_or_assign(pins->end(), std::string(body.substr(0, name_bytes)), pin);
    body.remove_prefix(name_bytes);
  }
  return {};
}

}  // namespace shield
