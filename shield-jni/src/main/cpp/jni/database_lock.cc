#include <rocksdb/env.h>

#include <array>

#include "jni/java_call.h"
#include "jni/natives.h"

namespace shield {
namespace {

jbyteArray Lock(JNIEnv* env, jclass /*type*/, jbyteArray path, jlongArray handle) {
  rocksdb::FileLock* lock = nullptr;
  const rocksdb::Status status = rocksdb::Env::Default()->LockFile(FromJava(env, path), &lock);
  if (!status.ok()) {
    return ToJava(env, AsBytes(status.ToString()));
  }
  const auto value = reinterpret_cast<jlong>(lock);
  env->SetLongArrayRegion(handle, 0, 1, &value);
  return nullptr;
}

// The descriptor is closed whatever the result, and that releases the lock.
void Unlock(JNIEnv* /*env*/, jclass /*type*/, jlong handle) {
  rocksdb::Env::Default()->UnlockFile(FromHandle<rocksdb::FileLock>(handle)).PermitUncheckedError();
}

}  // namespace

bool RegisterDatabaseLock(JNIEnv* env) {
  const std::array methods{Method("lock", "([B[J)[B", Lock), Method("unlock", "(J)V", Unlock)};
  return Register(env, "org/shieldkv/rocksdb/internal/DatabaseLock", methods);
}

}  // namespace shield
