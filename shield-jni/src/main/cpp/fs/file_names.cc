#include "fs/file_names.h"

#include <algorithm>
#include <charconv>

namespace shield {
namespace {

std::optional<uint64_t> NumberIn(std::string_view name, std::string_view prefix,
                                 std::string_view suffix) {
  if (!name.starts_with(prefix) || !name.ends_with(suffix) ||
      name.size() <= prefix.size() + suffix.size()) {
    return std::nullopt;
  }
  const char* const end = name.data() + name.size() - suffix.size();
  uint64_t number = 0;
  const auto [stop, error] = std::from_chars(name.data() + prefix.size(), end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

std::string Padded(uint64_t number) {
  constexpr size_t kLeastDigits = 6;
  const std::string digits = std::to_string(number);
  return std::string(kLeastDigits - std::min(kLeastDigits, digits.size()), '0') + digits;
}

}  // namespace

std::string_view BaseName(std::string_view path) { return path.substr(Folder(path).size()); }

std::string_view Folder(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }

std::string FolderOrDot(std::string_view path) {
  return std::string(Folder(path).empty() ? "." : Folder(path));
}

std::optional<uint64_t> WalNumber(std::string_view path) {
  return NumberIn(BaseName(path), "", ".log");
}

std::optional<uint64_t> ManifestNumber(std::string_view path) {
  return NumberIn(BaseName(path), "MANIFEST-", "");
}

std::optional<uint64_t> TableNumber(std::string_view path) {
  // RocksDB tries LevelDB's name for a table that it does not find.
  for (const std::string_view suffix : {".sst", ".blob", ".ldb"}) {
    if (const auto number = NumberIn(BaseName(path), "", suffix)) {
      return number;
    }
  }
  return std::nullopt;
}

std::optional<uint64_t> OptionsNumber(std::string_view path) {
  return NumberIn(BaseName(path), "OPTIONS-", "");
}

std::string NumberedName(uint64_t number, std::string_view suffix) {
  return Padded(number).append(suffix);
}

std::string WalName(uint64_t number) { return Padded(number) + ".log"; }

std::string ManifestName(uint64_t number) { return "MANIFEST-" + Padded(number); }

FileKind KindOf(std::string_view path) {
  const std::string_view name = BaseName(path);
  if (WalNumber(name)) {
    return FileKind::kWal;
  }
  if (ManifestNumber(name) || NumberIn(name, ".MANIFEST-", ".tmp")) {
    return FileKind::kManifest;
  }
  if (name.ends_with(".sst") || name.ends_with(".sst.tmp")) {
    return FileKind::kTable;
  }
  if (name.ends_with(".blob") || name.ends_with(".blob.tmp")) {
    return FileKind::kBlob;
  }
  if (name.ends_with("LOG") || name.find("LOG.old.") != std::string_view::npos) {
    return FileKind::kInfoLog;
  }
  return FileKind::kOther;
}

bool HasHugeNumber(std::string_view path) {
  constexpr size_t kMostDigits = 18;
  size_t digits = 0;
  return std::ranges::any_of(BaseName(path), [&digits](char c) {
    digits = c >= '0' && c <= '9' ? digits + 1 : 0;
    return digits > kMostDigits;
  });
}

bool MayBeOpenedAs(std::string_view created, std::string_view path) {
  const std::string name(BaseName(path));
  const bool bound = WalNumber(name) || ManifestNumber(name) || NumberIn(name, "", ".blob");
  return !bound || created == name || created == TemporaryName(name);
}

}  // namespace shield
