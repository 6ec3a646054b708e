#pragma once

#include <rocksdb/io_status.h>

#include <functional>
#include <string>
#include <string_view>

#include "status.h"

// Carries errors between RocksDB's status type and ours.
namespace shield {

// Keeps the whole of the storage's error, so that a full disk still reads as one.
Status FromIoStatus(const rocksdb::IOStatus& status);

// Only a message gets through RocksDB and RocksJava, so each error of ours is encoded in one:
//
//   SHIELD[reason] text | name: value | name: value
//
// The named fields are optional, and a bar inside one is escaped. NativeErrors.java decodes it.
std::string Tagged(std::string_view reason, std::string_view text);

// The text is "subject: message". The error is never a Corruption, which RocksDB's default recovery
// mode would swallow.
rocksdb::IOStatus ToIoStatus(std::string_view subject, const Status& status);

// For files that disagree. A rollback has its parts as fields, which Java's exception offers.
rocksdb::IOStatus Unexpected(Status::Code code, std::string_view subject,
                             const std::string& expected, const std::string& found,
                             std::string_view remedy);

// How many errors of damage ToIoStatus has made in this process.
uint64_t DamageReports();

// Calls `attempt`, which may meet a passing state of a live database and try again. The errors of
// damage that it makes are counted only if it fails.
rocksdb::IOStatus Tentatively(const std::function<rocksdb::IOStatus()>& attempt);

// The reply to an operation that would go around the encryption, where RocksDB has a fallback.
rocksdb::IOStatus NotSupported(std::string_view subject, std::string_view message);

// An errno value, classed as RocksDB's own POSIX files class it.
rocksdb::IOStatus SystemError(int error, std::string_view operation, std::string_view path);

}  // namespace shield
