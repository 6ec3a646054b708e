#pragma once

#include <jni.h>
#include <rocksdb/env.h>

#include <memory>

namespace shield {

// Called once, when the library is loaded.
bool InitRocksEnv(JNIEnv* env);

// An org.rocksdb.Env over `file_system`, or null with an exception pending.
//
// The Env is never freed. RocksJava copies its bare pointer into options, databases and backup
// engines whose lifetimes cannot be known here. It holds no key, and takes about a kilobyte.
jobject NewRocksEnv(JNIEnv* env, const std::shared_ptr<rocksdb::FileSystem>& file_system);

// The same for an Env that exists already, and is never freed.
jobject ToRocksEnv(JNIEnv* env, const rocksdb::Env* native);

}  // namespace shield
