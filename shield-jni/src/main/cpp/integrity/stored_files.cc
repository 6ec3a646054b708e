#include "integrity/stored_files.h"

#include <filesystem>
#include <vector>

#include "fs/file_names.h"
#include "fs/folders.h"

namespace shield {

std::string PinnedName(std::string_view path) {
  const std::string_view name = BaseName(path);
  constexpr std::string_view kLevelDb = ".ldb";
  return name.ends_with(kLevelDb)
             ? std::string(name.substr(0, name.size() - kLevelDb.size())) + ".sst"
             : std::string(name);
}

// The folder of the live logs may have that name too, and may be spelt in another way.
bool IsArchived(const Site& site, std::string_view path) {
  const auto depth = [](std::string_view folder) {
    std::string rest = "/" + std::filesystem::path(folder).lexically_normal().string();
    int count = 0;
    for (constexpr std::string_view kArchive = "/archive/"; rest.ends_with(kArchive); ++count) {
      rest.resize(rest.size() - kArchive.size() + 1);
    }
    return count;
  };
  return WalNumber(path) && depth(Folder(path)) > depth(site.wal_folder);
}

rocksdb::IOStatus ListStoredFiles(const Site& site, StoredFiles* files) {
  const auto add = [&](const std::string& folder, auto number_in) {
    std::vector<std::string> names;
    rocksdb::IOStatus status = ListFolder(site.storage(), folder, &names);
    for (const std::string& name : names) {
      if (number_in(name) && !HasHugeNumber(name)) {
        files->emplace(PinnedName(name), folder + name);
      }
    }
    return status;
  };
  for (const std::string& folder : site.table_folders) {
    SHIELD_RETURN_IF_ERROR(add(folder, TableNumber));
  }
  SHIELD_RETURN_IF_ERROR(add(site.folder, OptionsNumber));
  SHIELD_RETURN_IF_ERROR(add(site.wal_folder, WalNumber));
  return add(site.wal_folder + "archive/", WalNumber);
}

}  // namespace shield
