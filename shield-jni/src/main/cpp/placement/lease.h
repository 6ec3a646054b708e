#pragma once

#include <rocksdb/file_system.h>

#include <memory>

namespace shield {

// A writer's hold on a remote folder, which another takes over once it has been silent for a while.
// Thread-safe.
class Lease {
 public:
  virtual ~Lease() = default;

  // Succeeds only if nobody had taken over when it was called. It is cheap while the lease is
  // fresh.
  virtual rocksdb::IOStatus Confirm() = 0;
};

// What the LockFile of a remote file system returns.
struct LeasedLock : rocksdb::FileLock {
  std::shared_ptr<Lease> lease;
};

// A takeover cannot stop writes to the old writer's own disk. The result reports each write and
// sync of `file` as done only if the lease has outlasted it.
std::unique_ptr<rocksdb::FSWritableFile> UnderLease(std::unique_ptr<rocksdb::FSWritableFile> file,
                                                    std::shared_ptr<Lease> lease);

}  // namespace shield
