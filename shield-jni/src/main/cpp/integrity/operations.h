#pragma once

#include <string>
#include <utility>
#include <vector>

#include "anchor/site.h"
#include "integrity/pin.h"

namespace shield {

// What operators do to a database or a backup folder.

struct Inspection {
  // With the manifest that CURRENT names. Its number is 0 if there is neither database nor record.
  Record record;
  // Of a folder that is older than format 2, only the manifest and the needed logs have one.
  Pins pins;
  bool has_pins = false;
  // The manifest, the live tables and blob files, and the logs of which anything counts.
  std::vector<std::string> needed;
  uint64_t pinned_tables = 0;
  // The files that an open, a read or a restore would refuse.
  std::vector<std::pair<std::string, rocksdb::IOStatus>> problems;
};

// Checks each file against its pin. It changes nothing, and the database may be open. It fails
// where the folder as a whole would be refused.
rocksdb::IOStatus Inspect(const Site& site, Inspection* inspection);
rocksdb::IOStatus InspectBackups(const Site& site, Inspection* inspection);

// Keeps writers out, in every place of the folder. It is a conflict if one has the database open.
rocksdb::IOStatus LockDatabase(const Site& site, rocksdb::FileLock** lock);

// Makes the files of a closed database, as they are now, the ones that count, and fences any
// writer. If this is interrupted, it must be done again.
rocksdb::IOStatus Accept(const Site& site);
// The same for a caller that holds the lock.
rocksdb::IOStatus AcceptLocked(const Site& site);

// For 'shield encrypt', which holds the lock. It adopts a database whose manifest is plaintext, and
// ends the pins' allowance for plaintext where a file is now encrypted. It changes no other.
rocksdb::IOStatus PinPlaintext(const Site& site);

// For a database without an anchor. The line is added durably, or not at all.
rocksdb::IOStatus AddToAuditTrail(const Site& site, const std::string& line);

}  // namespace shield
