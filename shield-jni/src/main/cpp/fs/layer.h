#pragma once

#include <rocksdb/file_system.h>

#include <string>
#include <vector>

namespace shield {

// A file system on top of another. RocksDB's own wrapper does not pass on these two calls, from
// which a lower layer learns which databases are open.
class Layer : public rocksdb::FileSystemWrapper {
 public:
  using FileOptions = rocksdb::FileOptions;
  using IOOptions = rocksdb::IOOptions;
  using IOStatus = rocksdb::IOStatus;
  using Debug = rocksdb::IODebugContext;

  using FileSystemWrapper::FileSystemWrapper;

  rocksdb::Status RegisterDbPaths(const std::vector<std::string>& paths) override {
    return target()->RegisterDbPaths(paths);
  }
  rocksdb::Status UnregisterDbPaths(const std::vector<std::string>& paths) override {
    return target()->UnregisterDbPaths(paths);
  }
};

}  // namespace shield
