#pragma once

#include <jni.h>
#include <rocksdb/env.h>

namespace shield {

// An org.rocksdb.Env that never frees `native`, or null with an exception pending.
inline jobject ToRocksEnv(JNIEnv* env, const rocksdb::Env* native) {
  jclass type = env->FindClass("org/rocksdb/RocksEnv");
  // Neither is public, which JNI does not mind.
  jmethodID constructor = type == nullptr ? nullptr : env->GetMethodID(type, "<init>", "(J)V");
  jmethodID disown =
      constructor == nullptr ? nullptr : env->GetMethodID(type, "disOwnNativeHandle", "()V");
  jobject result = disown == nullptr
                       ? nullptr
                       : env->NewObject(type, constructor, reinterpret_cast<jlong>(native));
  if (result != nullptr) {
    env->CallVoidMethod(result, disown);
  }
  return result;
}

}  // namespace shield
