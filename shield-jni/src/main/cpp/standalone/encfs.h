#pragma once

#include <rocksdb/file_system.h>

#include <memory>

#include "crypto/secret.h"

namespace shield {

// Shows the files that Pegasus's encfs wrote to `storage` as their plaintext, for a migration. They
// have no authentication, so a wrong key gives garbage, which RocksDB's checksums then refuse.
// It goes under the encrypting file system, and serves only the calls by which that reads.
std::shared_ptr<rocksdb::FileSystem> DecryptingEncfs(
    const std::shared_ptr<rocksdb::FileSystem>& storage, const Key& key, size_t key_bytes);

}  // namespace shield
