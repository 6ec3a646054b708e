#pragma once

#include <rocksdb/env.h>

// Wrappers over those natives of RocksJava that would drop SHIELD's failures or go around its Env.
// They change nothing for a database on another Env. The files wrapped_*.cc hold them.
//
// Class loaders with different releases each load a copy of this library against one RocksJava. The
// first copy's wrappers then serve all. They keep no reference to any class, and the library is
// never unmapped, so that copy's class loader may go.
namespace shield {

// For each Env that encrypts.
void ShowToWrappers(const rocksdb::Env* env);

}  // namespace shield
