#pragma once

#include <map>
#include <string>
#include <string_view>

#include "anchor/site.h"

namespace shield {

// The name under which a file is pinned. A table may be stored under LevelDB's extension.
std::string PinnedName(std::string_view path);

// Whether the file is a log in the folder into which RocksDB moves the old ones.
bool IsArchived(const Site& site, std::string_view path);

// The paths of the tables, blob files, write-ahead logs and options files in a database's folders,
// by the names under which they are pinned.
using StoredFiles = std::map<std::string, std::string, std::less<>>;
rocksdb::IOStatus ListStoredFiles(const Site& site, StoredFiles* files);

}  // namespace shield
