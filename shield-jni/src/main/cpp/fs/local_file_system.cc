#include "fs/local_file_system.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <cerrno>
#include <string>

#include "fs/file_names.h"
#include "fs/io_status.h"
#include "fs/mapped_log_file.h"

namespace shield {
namespace {

// These keep the space that fallocate reserves. A copy-on-write file system such as btrfs does not,
// and raises SIGBUS when it is full.
bool IsSafeToMap(const std::string& path) {
  struct statfs info{};
  return statfs(FolderOrDot(path).c_str(), &info) == 0 &&
         (info.f_type == EXT4_SUPER_MAGIC || info.f_type == XFS_SUPER_MAGIC ||
          info.f_type == TMPFS_MAGIC);
}

// Gramine has no shared writable mappings, whatever it says of the file system.
bool IsUnderGramine() { return access("/dev/attestation", F_OK) == 0; }

class WalMappingFileSystem final : public rocksdb::FileSystemWrapper {
 public:
  WalMappingFileSystem() : FileSystemWrapper(FileSystem::Default()) {}

  const char* Name() const override { return "ShieldWalMappingFileSystem"; }

  rocksdb::IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                                    std::unique_ptr<rocksdb::FSWritableFile>* result,
                                    rocksdb::IODebugContext* dbg) override {
    if (KindOf(path) != FileKind::kWal || options.use_direct_writes || !IsSafeToMap(path)) {
      return target()->NewWritableFile(path, options, result, dbg);
    }
    constexpr mode_t kModeOfRocksDbFiles = 0644;
    const int fd = TEMP_FAILURE_RETRY(
        open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, kModeOfRocksDbFiles));
    if (fd < 0) {
      return SystemError(errno, "creating", path);
    }
    *result = std::make_unique<MappedLogFile>(path, fd, options);
    return {};
  }
};

}  // namespace

std::shared_ptr<rocksdb::FileSystem> LocalFileSystem(bool map_wals) {
  if (!map_wals || IsUnderGramine()) {
    return rocksdb::FileSystem::Default();
  }
  return std::make_shared<WalMappingFileSystem>();
}

}  // namespace shield
