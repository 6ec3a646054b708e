#pragma once

#include <fcntl.h>
#include <rocksdb/io_status.h>

#include <cstdint>
#include <string>

#include "fs/descriptor.h"

namespace shield {

// A name in a folder of local storage. Its inner folders are held open, and none of them was a
// symbolic link, so whatever the storage swaps in afterwards cannot redirect a call on it.
//
// No open here waits for a FIFO, and each gives a regular file or fails.
class LocalEntry {
 public:
  LocalEntry() = default;
  // An entry whose folders the user named, and which may therefore be links.
  explicit LocalEntry(const std::string& path) : path_(path), name_(path) {}

  // `inner_folders` is how many of the folders before the last name must not be links.
  static rocksdb::IOStatus Find(const std::string& path, size_t inner_folders, LocalEntry* entry);

  // The two arguments of openat and its kind.
  int folder() const { return folder_.is_open() ? folder_.get() : AT_FDCWD; }
  const char* name() const { return name_.c_str(); }

  // Makes a new file. A regular one of that name is unlinked, so its other names keep its content.
  rocksdb::IOStatus Create(int flags, Descriptor* file) const;
  // Opens the file, or makes it. "Not supported" if it has another name, which may lie anywhere.
  rocksdb::IOStatus OpenToChange(int flags, Descriptor* file, uint64_t* size) const;
  // Opens the file, or makes it. Nothing may be written to it.
  rocksdb::IOStatus OpenToLock(Descriptor* file) const;
  // Follows a link, since nothing can be changed through the descriptor.
  rocksdb::IOStatus OpenToRead(int flags, Descriptor* file, uint64_t* size) const;

 private:
  rocksdb::IOStatus Open(int flags, Descriptor* file, struct stat* info) const;
  bool Examine(struct stat* info) const;

  std::string path_;
  Descriptor folder_;
  std::string name_;
};

}  // namespace shield
