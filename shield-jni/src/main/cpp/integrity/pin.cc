#include "integrity/pin.h"

#include "format/chunk.h"
#include "fs/folders.h"

namespace shield {

namespace {

using rocksdb::IOStatus;

std::string Expected(const std::optional<Pin>& pin) {
  if (!pin) {
    return "no such file";
  }
  if (pin->match == Pin::Match::kOlder) {
    return "a file in format 1, like the manifest";
  }
  return pin->id == FileId{} ? "the file that the manifest lists" : Described(pin->id);
}

std::string Found(const Header& header) {
  if (header.state() == Header::State::kPresent) {
    return Described(header.id());
  }
  return header.state() == Header::State::kPlaintext ? "an unencrypted file"
                                                     : "a file without a header";
}

bool Fits(const Pin& pin, const std::string& path, const Header& header) {
  // A crash can take the header of a log that holds nothing durable.
  if (header.state() == Header::State::kUnfinished && pin.length == 0 && WalNumber(path)) {
    return true;
  }
  const bool has_id = header.state() == Header::State::kPresent && header.id() == pin.id;
  switch (pin.match) {
    case Pin::Match::kToken:
    case Pin::Match::kAnyWithId:
      return has_id;
    case Pin::Match::kId:
      return has_id && !header.IsOfPinnedVersion();
    case Pin::Match::kOlder:
      return !header.IsOfPinnedVersion();
    default:
      return true;
  }
}

}  // namespace

std::optional<Pin> FindPin(const Pins& pins, std::string_view name) {
  const auto found = pins.find(name);
  return found == pins.end() || found->second.end == Pin::End::kGone ? std::nullopt
                                                                     : std::optional(found->second);
}

IOStatus CheckHeader(const Site& site, const std::string& path, const std::optional<Pin>& pin,
                     const OpenedFile& file) {
  if (!pin || !Fits(*pin, path, file.header)) {
    return site.Mismatch(path, Expected(pin), Found(file.header));
  }
  if (pin->end != Pin::End::kExact || !file.header.Has(Layout::kChunked)) {
    return {};
  }
  uint64_t size = 0;
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, file.stored->Size(&size)));
  return size == ChunkedFileSize(pin->length)
             ? IOStatus()
             : ToIoStatus(path, Status::Damaged("it was cut or extended, and has " +
                                                std::to_string(size) + " bytes in place of " +
                                                std::to_string(ChunkedFileSize(pin->length)) +
                                                "; restore the file from a backup"));
}

IOStatus UnlockPinned(const Site& site, const std::string& path, const std::optional<Pin>& pin,
                      OpenedFile* file) {
  SHIELD_RETURN_IF_ERROR(CheckHeader(site, path, pin, *file));
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, site.opener().Unlock(path, file)));
  const bool is_forged = pin && pin->match <= Pin::Match::kTokenOrPlaintext &&
                         file->header.state() == Header::State::kPresent &&
                         !EqualInConstantTime(pin->token, file->keys.token);
  return is_forged ? site.Mismatch(path, Expected(pin), "another that poses as it") : IOStatus();
}

IOStatus OpenPinned(const Site& site, const std::string& path, const Pin& pin, OpenedFile* file) {
  const IOStatus read = ToIoStatus(path, site.opener().ReadHeader(path, Buffered(), file));
  if (!read.ok()) {
    return IsMissing(read) ? Lost(site, path, pin) : read;
  }
  return UnlockPinned(site, path, pin, file);
}

IOStatus PinAsFound(const std::string& path, const OpenedFile& file, Pin* pin) {
  *pin = Pin::Of(file.keys);
  if (file.header.state() != Header::State::kPlaintext) {
    return {};
  }
  pin->match = Pin::Match::kTokenOrPlaintext;
  return ToIoStatus(path, RandomBytes(pin->token));
}

IOStatus PinAsFound(const Site& site, const std::string& path, const OpenedFile& file, Pin* pin) {
  std::unique_ptr<Source> content;
  uint64_t length = 0;
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, site.opener().Content(file, &content)));
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path, content->Size(&length)));
  SHIELD_RETURN_IF_ERROR(PinAsFound(path, file, pin));
  *pin = pin->WithExactly(length);
  return {};
}

IOStatus Lost(const Site& site, const std::string& path, const Pin& pin) {
  return site.Mismatch(path, pin.id == FileId{} ? "a file" : Described(pin.id), "no file");
}

IOStatus CutShort(const Site& site, const std::string& path, uint64_t expected, uint64_t found) {
  return site.Mismatch(path, "at least " + std::to_string(expected) + " bytes",
                       std::to_string(found));
}

}  // namespace shield
