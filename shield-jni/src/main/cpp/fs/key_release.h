#pragma once

#include <rocksdb/file_system.h>

#include <functional>
#include <string>

#include "format/key_source.h"

namespace shield {

// Runs `removal`, which takes the name `path` from its file. If that was the last name, `keys` then
// forgets the file's key; a hard link in a checkpoint keeps it.
rocksdb::IOStatus RemoveAndRelease(rocksdb::FileSystem& storage, KeySource& keys,
                                   const std::string& path,
                                   const std::function<rocksdb::IOStatus()>& removal);

}  // namespace shield
