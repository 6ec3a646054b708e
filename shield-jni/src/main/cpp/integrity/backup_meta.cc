#include "integrity/backup_meta.h"

#include <algorithm>
#include <charconv>

namespace shield {

// The line before the files says how many there are. A seal would not do: power loss can take it.
bool IsWholeMeta(const std::string& text) {
  const std::vector<std::string> files = FilesOfBackup(text);
  return text.ends_with('\n') && !files.empty() &&
         text.find("\n" + std::to_string(files.size()) + "\n" + files.front()) != std::string::npos;
}

// Each has a line that starts with its name. No other line has a slash.
std::vector<std::string> FilesOfBackup(std::string_view meta) {
  std::vector<std::string> names;
  while (!meta.empty()) {
    const std::string_view line = meta.substr(0, meta.find('\n'));
    meta.remove_prefix(std::min(meta.size(), line.size() + 1));
    const std::string_view name = line.substr(0, line.find(' '));
    // An excluded file is in another engine's folder.
    if (name.find('/') != std::string_view::npos && !line.ends_with("excluded true")) {
      names.emplace_back(name);
    }
  }
  return names;
}

uint64_t BackupId(std::string_view name) {
  uint32_t id = 0;
  std::from_chars(name.data(), name.data() + name.size(), id);
  return name == std::to_string(id) ? id : 0;
}

}  // namespace shield
