#include "fs/option_checks.h"

#include <rocksdb/table.h>

#include <string>
#include <string_view>

namespace shield {
namespace {

Status HidesDamage(std::string_view option) {
  return Status::Unsupported(
      std::string(option) +
      " would hide damaged or swapped files; leave it at its default, or set "
      "shield.salvage=true to rescue a damaged database");
}

Status CheckRecovery(const rocksdb::DBOptions& options) {
  if (!options.paranoid_checks) {
    return HidesDamage("paranoid_checks=false");
  }
  if (options.wal_recovery_mode == rocksdb::WALRecoveryMode::kSkipAnyCorruptedRecords) {
    return HidesDamage("wal_recovery_mode=kSkipAnyCorruptedRecords");
  }
  if (options.best_efforts_recovery) {
    return HidesDamage("best_efforts_recovery=true");
  }
  if (!options.verify_sst_unique_id_in_manifest) {
    return HidesDamage("verify_sst_unique_id_in_manifest=false");
  }
  return {};
}

Status CheckTables(const rocksdb::DBOptions& options,
                   const rocksdb::ColumnFamilyOptions& family_options) {
  const rocksdb::TableFactory* const tables = family_options.table_factory.get();
  if (tables == nullptr || !options.allow_mmap_reads) {
    return {};
  }
  if (tables->IsInstanceOf(rocksdb::TableFactory::kPlainTableName()) ||
      tables->IsInstanceOf(rocksdb::TableFactory::kCuckooTableName())) {
    return Status::Unsupported(
        std::string(tables->Name()) +
        " with allow_mmap_reads reads files in place, which encryption rules "
        "out; turn allow_mmap_reads off, or use block-based tables");
  }
  return {};
}

}  // namespace

Status CheckOptions(const EncryptionSettings& settings, const rocksdb::DBOptions& options,
                    const rocksdb::ColumnFamilyOptions& family_options) {
  if (!settings.salvage) {
    SHIELD_RETURN_IF_ERROR(CheckRecovery(options));
  }
  return CheckTables(options, family_options);
}

}  // namespace shield
