#include "fs/local_entry.h"

#include <sys/stat.h>

#include <cerrno>
#include <vector>

#include "fs/io_status.h"
#include "status.h"

namespace shield {
namespace {

using rocksdb::IOStatus;

int OpenAt(int folder, const char* name, int flags) {
  constexpr mode_t kModeOfRocksDbFiles = 0644;
  return TEMP_FAILURE_RETRY(
      openat(folder, name, flags | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, kModeOfRocksDbFiles));
}

IOStatus NotRegular(const std::string& path) {
  return ToIoStatus(path, Status::Damaged("a link, a pipe or a device stands where a "
                                          "regular file belongs; remove it"));
}

// Leaves the folder in `path`, with its final slash.
std::string TakeLastName(std::string* path) {
  path->erase(path->find_last_not_of('/') + 1);
  const size_t start = path->rfind('/') + 1;
  std::string name = path->substr(start);
  path->erase(start);
  return name;
}

}  // namespace

IOStatus LocalEntry::Find(const std::string& path, size_t inner_folders, LocalEntry* entry) {
  *entry = LocalEntry(path);
  if (inner_folders == 0) {
    return {};
  }
  std::string reached = path;
  entry->name_ = TakeLastName(&reached);
  std::vector<std::string> names(inner_folders);
  for (size_t i = inner_folders; i > 0; --i) {
    names[i - 1] = TakeLastName(&reached);
  }
  for (const std::string& name : names) {
    reached += name;
    // O_NOFOLLOW applies to the last name alone, so the first step follows the user's links.
    const char* const step = entry->folder_.is_open() ? name.c_str() : reached.c_str();
    Descriptor next(OpenAt(entry->folder(), step, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
    if (!next.is_open()) {
      return errno == ENOTDIR || errno == ELOOP
                 ? ToIoStatus(reached, Status::Damaged(
                                           "a link or a file stands where RocksDB keeps a folder "
                                           "of its own; put the folder there, or if the link is "
                                           "yours, give the path that it leads to"))
                 : SystemError(errno, "opening the folder of", path);
    }
    entry->folder_ = std::move(next);
    reached += '/';
  }
  return {};
}

IOStatus LocalEntry::Create(int flags, Descriptor* file) const {
  // O_EXCL follows no link, and opens nothing that was there.
  flags |= O_CREAT | O_EXCL;
  int fd = OpenAt(folder(), name(), flags);
  if (struct stat info{}; fd < 0 && errno == EEXIST) {
    if (Examine(&info) && !S_ISREG(info.st_mode)) {
      return NotRegular(path_);
    }
    if (unlinkat(folder(), name(), 0) == 0 || errno == ENOENT) {
      fd = OpenAt(folder(), name(), flags);
    }
  }
  if (fd < 0) {
    return SystemError(errno, "creating", path_);
  }
  *file = Descriptor(fd);
  return {};
}

IOStatus LocalEntry::OpenToChange(int flags, Descriptor* file, uint64_t* size) const {
  struct stat opened{};
  SHIELD_RETURN_IF_ERROR(Open(flags | O_CREAT | O_NOFOLLOW, file, &opened));
  // A hard link that is taken away just after the open leaves a count of one too.
  struct stat named{};
  if (opened.st_nlink > 1 || !Examine(&named) || named.st_nlink > 1 ||
      named.st_ino != opened.st_ino || named.st_dev != opened.st_dev) {
    *file = {};
    return NotSupported(path_, "a file that has another hard link is never changed in place");
  }
  *size = opened.st_size;
  return {};
}

IOStatus LocalEntry::OpenToLock(Descriptor* file) const {
  struct stat info{};
  return Open(O_RDWR | O_CREAT | O_NOFOLLOW, file, &info);
}

IOStatus LocalEntry::OpenToRead(int flags, Descriptor* file, uint64_t* size) const {
  struct stat info{};
  SHIELD_RETURN_IF_ERROR(Open(flags | O_RDONLY, file, &info));
  *size = info.st_size;
  return {};
}

IOStatus LocalEntry::Open(int flags, Descriptor* file, struct stat* info) const {
  Descriptor opened(OpenAt(folder(), name(), flags));
  if (!opened.is_open() || fstat(opened.get(), info) != 0) {
    // ENXIO is the answer for a socket, and for a FIFO that nobody reads.
    return errno == ELOOP || errno == ENXIO ? NotRegular(path_)
                                            : SystemError(errno, "opening", path_);
  }
  if (S_ISDIR(info->st_mode)) {
    return SystemError(EISDIR, "opening", path_);
  }
  if (!S_ISREG(info->st_mode)) {
    return NotRegular(path_);
  }
  *file = std::move(opened);
  return {};
}

bool LocalEntry::Examine(struct stat* info) const {
  return fstatat(folder(), name(), info, AT_SYMLINK_NOFOLLOW) == 0;
}

}  // namespace shield
