#pragma once

#include <cstddef>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace shield {

// Tells the folders that RocksDB and SHIELD make inside the storage from those that the user named.
// Only the user's may be symbolic links. A file system sees nothing but paths, so this goes by the
// last names in them, and never by what the storage holds. Thread-safe.
class InnerFolders {
 public:
  // Every folder below one of `roots` is an inner one.
  explicit InnerFolders(std::vector<std::string> roots);

  // The user named `folder`, even if it is called "meta" or "archive".
  void AddUsersFolder(std::string_view folder);

  // How many of the last names in `folder` are those of inner folders.
  size_t Depth(std::string_view folder) const;

 private:
  std::vector<std::string> roots_;
  mutable std::mutex mutex_;
  std::set<std::string> users_folders_;
};

}  // namespace shield
