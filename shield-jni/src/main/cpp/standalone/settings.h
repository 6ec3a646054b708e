#pragma once

#include <rocksdb/file_system.h>

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include "status.h"

namespace shield {

using NamedSettings = std::unordered_map<std::string, std::string>;

// The encrypting file system that the settings of docs/reference/cpp.md ask for. `encfs_key` may be
// empty.
Status Assemble(const NamedSettings& named, std::string_view encfs_key,
                std::shared_ptr<rocksdb::FileSystem>* result);

}  // namespace shield
