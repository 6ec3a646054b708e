#pragma once

#include <rocksdb/options.h>

#include "fs/encryption_settings.h"
#include "status.h"

// Refuses, by name, the RocksDB options that would defeat authentication or cannot work under it.
namespace shield {

Status CheckOptions(const EncryptionSettings& settings, const rocksdb::DBOptions& options);

Status CheckOptions(const EncryptionSettings& settings, const rocksdb::DBOptions& options,
                    const rocksdb::ColumnFamilyOptions& family_options);

}  // namespace shield
