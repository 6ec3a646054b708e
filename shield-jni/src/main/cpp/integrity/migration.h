#pragma once

#include "integrity/manifest_writer.h"

namespace shield {

// Encrypts the plaintext files that RocksDB would keep for good: IDENTITY, and older options and
// info logs. Flushes and compactions see to all others.
rocksdb::IOStatus EncryptWhatStays(const Site& site, PinBook* book, ManifestWriter* manifests);

}  // namespace shield
