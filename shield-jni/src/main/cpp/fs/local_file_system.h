#pragma once

#include <rocksdb/file_system.h>

#include <memory>

namespace shield {

// RocksDB's POSIX file system, for use under the encrypting one. With `map_wals`, write-ahead logs
// are written by fs/mapped_log_file.h wherever a mapping is safe.
std::shared_ptr<rocksdb::FileSystem> LocalFileSystem(bool map_wals);

}  // namespace shield
