#pragma once

#include <string>

#include "anchor/record.h"
#include "anchor/site.h"

namespace shield {

// A database's record as its anchor holds it.
struct StoredRecord {
  // Decodes `bytes`, and keeps of its manifests the one that CURRENT names. Without a record,
  // `current` must be 0, which stands for no database.
  rocksdb::IOStatus Select(const Site& site, uint64_t current);

  // Checks the record with the selected manifest's secret, and adds the logs of its overflow file.
  rocksdb::IOStatus Authenticate(const Site& site, const Key& secret);

  const LogEntry& manifest() const { return record.manifests.front().log; }

  std::string bytes;
  Record record;
  // Of the selected manifest, among those in `bytes`.
  size_t index = 0;
};

}  // namespace shield
