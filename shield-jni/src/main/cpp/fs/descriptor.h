#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace shield {

// Owns a file descriptor. A negative one stands for none.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(other.Release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (is_open()) {
      close(fd_);
    }
  }

  bool is_open() const { return fd_ >= 0; }
  int get() const { return fd_; }
  int Release() { return std::exchange(fd_, -1); }

  // An alignment that direct I/O accepts. A file system's blocks are never smaller than its
  // device's, but a network file system reports a size that only suits large transfers.
  size_t DirectAlignment() const {
    struct stat info{};
    const size_t block = fstat(fd_, &info) == 0 ? info.st_blksize : 0;
    return block <= 65536 ? std::max<size_t>(std::bit_ceil(block), 4096) : 4096;
  }

  // Takes a range out of the page cache, to the end if `length` is 0. Returns an errno value, or 0.
  int DropCached(size_t offset, size_t length) const {
    return posix_fadvise(fd_, static_cast<off_t>(offset), static_cast<off_t>(length),
                         POSIX_FADV_DONTNEED);
  }

 private:
  int fd_ = -1;
};

}  // namespace shield
