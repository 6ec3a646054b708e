#include "integrity/view.h"

#include "fs/file_names.h"
#include "fs/folders.h"
#include "fs/io_status.h"
#include "integrity/stored_files.h"

namespace shield {

using rocksdb::IOStatus;

// A writer drops a pin only after the file, so the pin is looked up first.
IOStatus View::Open(const std::string& path, const rocksdb::FileOptions& options, OpenedFile* file,
                    Pin* pin) {
  const std::string name = PinnedName(path);
  std::optional<Pin> found = Find(name);
  if (std::optional<OpenedFile> opened = TakeOpened(name)) {
    *file = std::move(*opened);
  } else {
    SHIELD_RETURN_IF_ERROR(
        UnlessLost(path, ToIoStatus(path, site()->opener().ReadHeader(path, options, file))));
  }
  if (!found) {
    SHIELD_RETURN_IF_ERROR(Refresh());
    found = Find(name);
  }
  SHIELD_RETURN_IF_ERROR(UnlockPinned(*site(), path, found, file));
  *pin = found.value_or(Pin());
  NoteChecked(name);
  return {};
}

IOStatus View::UnlessLost(const std::string& path, const IOStatus& status) {
  if (!IsMissing(status) || IsArchived(*site(), path)) {
    return status;
  }
  // RocksDB tries LevelDB's name next.
  if (const std::optional<uint64_t> table = TableNumber(path);
      table && path.ends_with(".sst") &&
      site()
          ->storage()
          .FileExists(std::string(Folder(path)) + NumberedName(*table, ".ldb"), {}, nullptr)
          .ok()) {
    return status;
  }
  const std::string name = PinnedName(path);
  SHIELD_RETURN_IF_ERROR(Needs(name) ? Refresh() : IOStatus());
  return Needs(name) && !site()->is_salvage() ? Lost(*site(), path, Find(name).value_or(Pin()))
                                              : status;
}

}  // namespace shield
