#pragma once

#include <jni.h>
#include <rocksdb/file_system.h>

#include <memory>

// Wrappers over those natives of RocksJava that would drop SHIELD's failures or go around its Env.
// They change nothing for a database on another Env. The files wrapped_*.cc hold them.
//
// Several class loaders may each load a copy of this library against one RocksJava. The first
// copy's wrappers then serve all. They keep no reference to any class, and the library is never
// unmapped, so that copy's class loader may go.
namespace shield {

// Like NewRocksEnv, for an Env that the wrappers are to know. It notes failed reads on top of
// `file_system`.
jobject NewShieldEnv(JNIEnv* env, const std::shared_ptr<rocksdb::FileSystem>& file_system);

}  // namespace shield
