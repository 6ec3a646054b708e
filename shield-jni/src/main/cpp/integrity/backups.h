#pragma once

#include <set>
#include <string>

#include "integrity/pin.h"

namespace shield {

// What the meta files of a BackupEngine's folder pin. Names are relative to that folder.
struct Backups {
  // Reads and checks them, and makes sure that the files which they list are there. Under salvage,
  // it leaves out what fails.
  static rocksdb::IOStatus Load(const Site& site, Backups* backups);

  Pins pins;
  // What the next meta file must pin besides its own files: the meta files, and the files of those
  // that are older than format 2.
  std::set<std::string> inherited;
};

// For the folder of a BackupEngine.
Site SiteOfBackups(std::shared_ptr<EncryptingFileSystem> files, const std::string& root);

}  // namespace shield
