#pragma once

#include <rocksdb/file_system.h>

#include <memory>

#include "status.h"

namespace shield {

// RocksDB 7.8's merging iterator forgets a table's error when it steps to the next table
// of a level or past a range deletion. The scan then goes on without that level, and ends with an
// OK status. No answer of a file system can prevent that, so there is only one safe way to refuse.
//
// Before 8.5.3, the oldest version that is known to be free of this, it wraps `files`, which must
// be the top layer, so that a table that fails under an iterator ends the process with a message.
// Any other call gets its error as usual. On a later RocksDB it does nothing.
Status GuardScans(std::shared_ptr<rocksdb::FileSystem>* files);

}  // namespace shield
