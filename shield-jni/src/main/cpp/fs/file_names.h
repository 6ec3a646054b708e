#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// What RocksDB's file names say about the files.
namespace shield {

enum class FileKind : uint8_t { kWal, kManifest, kTable, kBlob, kInfoLog, kOther };

std::string_view BaseName(std::string_view path);
// With its final slash, so that a base name can be appended. Empty for a bare name.
std::string_view Folder(std::string_view path);
// The same for a system call, which takes no empty path.
std::string FolderOrDot(std::string_view path);

// A temporary ".NAME.tmp" has the kind of NAME if that is a table, a blob file or a manifest.
FileKind KindOf(std::string_view path);

// The number of a write-ahead log.
std::optional<uint64_t> WalNumber(std::string_view path);

std::optional<uint64_t> ManifestNumber(std::string_view path);

// The number of a table or blob file that has a name by which a database would open it.
std::optional<uint64_t> TableNumber(std::string_view path);

std::optional<uint64_t> OptionsNumber(std::string_view path);

// What CURRENT is called while its database is being destroyed.
inline constexpr const char* kDestroyedCurrent = "CURRENT.destroyed";

// Who has accepted a folder that has no anchor, and why.
inline constexpr const char* kAuditTrail = "AUDIT";

// The name under which a copy is written before it replaces the file `name`.
inline std::string TemporaryName(std::string_view name) { return "." + std::string(name) + ".tmp"; }

// As RocksDB spells them.
std::string NumberedName(uint64_t number, std::string_view suffix);
std::string WalName(uint64_t number);
std::string ManifestName(uint64_t number);

// RocksDB counts on from the highest number that it sees, and would skip new logs once that
// wrapped.
bool HasHugeNumber(std::string_view path);

// Whether a file that was created as `created` may be opened at `path`.
bool MayBeOpenedAs(std::string_view created, std::string_view path);

}  // namespace shield
