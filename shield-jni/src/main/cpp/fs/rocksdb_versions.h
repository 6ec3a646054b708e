#pragma once

#include <rocksdb/file_system.h>
#include <rocksdb/version.h>

#include <functional>
#include <string>

#include "status.h"

// What RocksDB 11.8 offers a file system, and older versions do not.

// NOLINTBEGIN(modernize-macro-to-enum): they are for the preprocessor.
#if ROCKSDB_MAJOR > 11 || (ROCKSDB_MAJOR == 11 && ROCKSDB_MINOR >= 8)
#define SHIELD_ROCKSDB_11 1
#define SHIELD_OVERRIDE_SINCE_11 override
#else
#define SHIELD_ROCKSDB_11 0
#define SHIELD_OVERRIDE_SINCE_11
#endif
// NOLINTEND(modernize-macro-to-enum)

namespace shield {

// Flush, compaction and SstFileWriter say so, and they check Close. Copies say nothing, and in
// older versions nobody does.
bool IsReadOnlyWhenClosed(const rocksdb::FileOptions& options);

// Blob direct write says something else: it reads what it is writing.
bool MayBeReadWhileWritten(const rocksdb::FileOptions& options);

// Whether a flush makes the call. Versions before 8.2 do not say.
inline bool IsForFlush([[maybe_unused]] const rocksdb::IOOptions& options) {
#if ROCKSDB_MAJOR > 8 || (ROCKSDB_MAJOR == 8 && ROCKSDB_MINOR >= 2)
  return options.io_activity == rocksdb::Env::IOActivity::kFlush;
#else
  return false;
#endif
}

// Whether an open may go without a new manifest.
inline bool MaySkipManifest([[maybe_unused]] const rocksdb::DBOptions& options) {
#if SHIELD_ROCKSDB_11
  return options.optimize_manifest_for_recovery;
#else
  return false;
#endif
}

// Whether an open lists the folders of its tables before that of its logs.
inline bool ListsTableFolders([[maybe_unused]] const rocksdb::DBOptions& options) {
#if SHIELD_ROCKSDB_11
  return false;
#else
  return options.skip_checking_sst_file_sizes_on_db_open;
#endif
}

// Makes a stored file durable, whoever has it open.
rocksdb::IOStatus SyncStoredFile(rocksdb::FileSystem& storage, const std::string& path);

// Older versions reopen a table that they ingest only to sync it, and go without when that is
// refused. Call this before refusing.
rocksdb::IOStatus SyncIfIngested(rocksdb::FileSystem& storage, const std::string& path);

// The length of an open file that has no direct I/O.
rocksdb::IOStatus SizeOf(rocksdb::FSRandomAccessFile& file, uint64_t* size);

// Finds the length of an open file by reading single bytes: two if `guess` is right. Its path may
// name another file by now, or none.
Status SearchSize(const std::function<Status(uint64_t position, bool* exists)>& probe,
                  uint64_t guess, uint64_t* size);

}  // namespace shield
