#pragma once

#include <rocksdb/file_system.h>

#include <memory>
#include <string>
#include <vector>

namespace shield {

// Local storage, for use under the encrypting file system. What the storage holds never steers a
// write, a truncation or a deletion outside it: no file is changed through a symbolic or hard link,
// or through a link in the place of an inner folder (fs/inner_folders.h). Reads follow links.
//
// With `map_wals`, write-ahead logs are written by fs/mapped_log_file.h wherever a mapping is safe.
// Below `roots`, SHIELD makes all folders itself, so none of them may be a link.
std::shared_ptr<rocksdb::FileSystem> LocalFileSystem(bool map_wals,
                                                     std::vector<std::string> roots = {});

}  // namespace shield
