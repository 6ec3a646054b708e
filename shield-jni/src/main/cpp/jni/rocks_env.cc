#include "jni/rocks_env.h"

namespace shield {
namespace {

jclass rocks_env_class = nullptr;
jmethodID constructor = nullptr;
jmethodID disown_method = nullptr;

}  // namespace

bool InitRocksEnv(JNIEnv* env) {
  jclass type = env->FindClass("org/rocksdb/RocksEnv");
  if (type == nullptr) {
    return false;
  }
  rocks_env_class = static_cast<jclass>(env->NewGlobalRef(type));
  // Neither is public, which JNI does not mind.
  constructor = env->GetMethodID(type, "<init>", "(J)V");
  if (constructor != nullptr) {
    disown_method = env->GetMethodID(type, "disOwnNativeHandle", "()V");
  }
  return rocks_env_class != nullptr && disown_method != nullptr;
}

jobject NewRocksEnv(JNIEnv* env, const std::shared_ptr<rocksdb::FileSystem>& file_system) {
  return ToRocksEnv(env, rocksdb::NewCompositeEnv(file_system).release());
}

jobject ToRocksEnv(JNIEnv* env, const rocksdb::Env* native) {
  jobject result = env->NewObject(rocks_env_class, constructor, reinterpret_cast<jlong>(native));
  if (result != nullptr) {
    env->CallVoidMethod(result, disown_method);
  }
  return result;
}

}  // namespace shield
