#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Reads the meta files of RocksDB's BackupEngine.
namespace shield {

bool IsWholeMeta(const std::string& text);

// The files that the text of a meta file lists.
std::vector<std::string> FilesOfBackup(std::string_view meta);

// The id in the name of a meta file, or 0.
uint64_t BackupId(std::string_view name);

}  // namespace shield
