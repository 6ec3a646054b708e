#pragma once

#include <atomic>
#include <csignal>
#include <cstdint>
#include <memory>

#include "bytes.h"
#include "fs/descriptor.h"

namespace shield {

// A shared mapping of a part of a file, which cannot end the process. Thread-safe.
//
// Touching a page raises SIGBUS once the file is truncated or its device fails. The first mapping
// installs a handler for that signal. It passes each one that is not of an Access on to the handler
// before it, such as the JVM's.
class Mapping {
 public:
  // Null, with errno set, if it fails. `protection` is mmap's.
  static std::unique_ptr<Mapping> Create(const Descriptor& file, uint64_t offset, size_t size,
                                         int protection);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  // Calls `use` with the bytes. False if they have stopped being those of the file, which is for
  // good: `use` may then have read zeros, and what it wrote is lost.
  template <typename Use>
  bool Access(Use use) {
    SetAccessed(this);
    use(bytes_);
    SetAccessed(nullptr);
    return !is_lost_.load();
  }

  // For system calls, which report a failure by themselves.
  MutableBytes unguarded() const { return bytes_; }

 private:
  Mapping(MutableBytes bytes, int protection) : bytes_(bytes), protection_(protection) {}

  static bool InstallHandler();
  static void SetAccessed(Mapping* mapping);
  static void OnBusError(int signal, siginfo_t* info, void* context);
  bool GiveUp(const void* address);

  const MutableBytes bytes_;
  const int protection_;
  std::atomic<bool> is_lost_ = false;
};

}  // namespace shield
