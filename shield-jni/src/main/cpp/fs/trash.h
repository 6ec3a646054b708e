#pragma once

#include <rocksdb/file_system.h>

#include <memory>
#include <string>
#include <string_view>

// An SstFileManager renames a file that is to go, and may then cut it piece by piece. Nobody reads
// it again, so its sizes are those of the stored file.
namespace shield {

inline constexpr std::string_view kTrashSuffix = ".trash";

inline bool IsTrash(std::string_view path) { return path.ends_with(kTrashSuffix); }

// The result can only be cut, and keeps the header, which names the key to release.
rocksdb::IOStatus ReopenTrash(rocksdb::FileSystem& storage, const std::string& path,
                              std::unique_ptr<rocksdb::FSWritableFile>* result);

}  // namespace shield
