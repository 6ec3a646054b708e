#pragma once

#include <rocksdb/file_system.h>

#include <string>
#include <vector>

// Small steps on the folders of any file system.
namespace shield {

// RocksDB has two ways to say so.
inline bool IsMissing(const rocksdb::IOStatus& status) {
  return status.IsNotFound() || status.IsPathNotFound();
}

inline rocksdb::IOStatus UnlessMissing(const rocksdb::IOStatus& status) {
  return IsMissing(status) ? rocksdb::IOStatus() : status;
}

inline std::string WithSlash(const std::string& folder) {
  return folder.ends_with('/') ? folder : folder + "/";
}

// A folder that is missing has none.
inline rocksdb::IOStatus ListFolder(rocksdb::FileSystem& storage, const std::string& folder,
                                    std::vector<std::string>* names) {
  names->clear();
  return UnlessMissing(storage.GetChildren(folder, {}, names, nullptr));
}

rocksdb::IOStatus SyncFolder(rocksdb::FileSystem& storage, const std::string& folder);

// Durably creates `folder`, which has no final slash, and whichever of its parents are missing.
rocksdb::IOStatus CreateFolders(rocksdb::FileSystem& storage, const std::string& folder);

// 32 hexadecimal digits that no other host will pick.
rocksdb::IOStatus RandomName(std::string* name);

}  // namespace shield
