#pragma once

#include <rocksdb/db.h>
#include <rocksdb/options.h>

#include <cstdint>
#include <string>

// A column family in which RocksDB keeps each key's versions, under timestamps that RocksJava can
// read by but not write with. A program that does not ask for them cannot open it.
namespace shield {

// Gives `options` timestamps, or names the feature by which records could change, vanish or be
// reordered other than through a put or a delete.
rocksdb::Status KeepVersions(rocksdb::Options* options);

std::string EncodeTime(uint64_t time);

// Has iterators pass over the tables that hold no version later than `time`.
void SkipTablesUpTo(uint64_t time, rocksdb::ReadOptions* options);

}  // namespace shield
