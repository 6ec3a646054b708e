#pragma once

#include <rocksdb/file_system.h>

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shield {

// The kinds of file that can have a location of their own, as the settings name them.
inline constexpr std::array<std::string_view, 4> kPlacedKinds{"logs", "manifest", "tables",
                                                              "blobs"};

inline constexpr size_t kPlacedLogs = 0;
inline constexpr size_t kPlacedManifest = 1;
inline constexpr size_t kPlacedTables = 2;

// An index into kPlacedKinds.
std::optional<size_t> PlacedKindOf(std::string_view path);

// In the IOOptions of a remote LockFile: the path of the same database's first remote lock.
inline constexpr const char* kLeadingLock = "shield.leading-lock";

// Each location is "file:" and a path, or a URI with an authority, or empty if it is not set.
struct Placement {
  // What RocksDB's paths are relative to.
  std::string root;
  std::array<std::string, kPlacedKinds.size()> kinds;
  // Whether a database opens although a location has lost its folder.
  bool salvage = false;
  // False lets a reader, but no writer, go without the logs.
  bool logs_required = true;
  // Whether the location of logs and manifests is a trusted volume. CURRENT then goes there too,
  // and no other location is asked for any of them.
  bool trusted = false;
};

// A path on one of the underlying file systems.
struct Place {
  bool operator==(const Place&) const = default;
  Place Child(std::string_view name) const { return {storage, path + "/" + std::string(name)}; }

  rocksdb::FileSystem* storage;
  std::string path;
};

// Says where RocksDB's paths are. A path with a scheme is taken as it is written, and "file:" is
// the local disk. Any other is appended to a location, and cannot leave it.
class Places {
 public:
  // `remote` takes URIs. Without one, every path is a local one.
  Places(std::shared_ptr<rocksdb::FileSystem> local, std::shared_ptr<rocksdb::FileSystem> remote,
         Placement placement);

  // Where a folder is, and the files in it that have no location of their own.
  Place Main(const std::string& path) const;
  // Where a folder keeps the files of one kind.
  Place Of(size_t kind, const std::string& path) const;
  // Where a new file goes.
  Place Home(const std::string& path) const;
  // Where a file is looked for if it is not there.
  Place Fallback(const std::string& path) const {
    return IsTrusted(path) ? Home(path) : Main(path);
  }
  // The places of a folder besides the main one, each once.
  std::vector<Place> Others(const std::string& folder) const;

  // `path` as another host with the same settings must spell it.
  std::string Absolute(const std::string& path) const;

  // Where a folder is, spelt the same whichever way `folder` is. Links are not followed.
  std::string Canonical(const std::string& folder) const;

  // Like PlacedKindOf, and with the files that accompany manifests on a trusted volume.
  std::optional<size_t> KindAt(std::string_view path) const;
  bool IsTrusted(size_t kind) const { return placement_.trusted && kind <= kPlacedManifest; }
  bool IsTrusted(std::string_view path) const {
    return placement_.trusted && IsTrusted(KindAt(path).value_or(kPlacedTables));
  }

  bool IsRemote(const Place& place) const { return place.storage == remote_.get(); }
  bool salvage() const { return placement_.salvage; }
  bool logs_required() const { return placement_.logs_required; }

 private:
  Place At(const std::string& location) const;

  const std::shared_ptr<rocksdb::FileSystem> local_;
  const std::shared_ptr<rocksdb::FileSystem> remote_;
  const Placement placement_;
};

}  // namespace shield
