#include <rocksdb/write_batch.h>

#include <array>

#include "jni/java_call.h"
#include "jni/java_object.h"
#include "jni/natives.h"
#include "versions/versioned_family.h"

namespace shield {
namespace {

void Prepare(JNIEnv* env, jclass /*type*/, jlong options) {
  Throws(env, KeepVersions(FromHandle<rocksdb::Options>(options)));
}

// `edits` has each key and then its value, which is null for a delete.
void WriteVersions(JNIEnv* env, jclass /*type*/, jlong handle, jlong time, jobjectArray edits) {
  auto* const db = FromHandle<rocksdb::DB>(handle);
  const std::string stamp = EncodeTime(time);
  rocksdb::WriteBatch batch;
  for (jsize index = 0, count = env->GetArrayLength(edits); index < count; index += 2) {
    const std::string key = FromJava(env, edits, index);
    auto* const value = static_cast<jbyteArray>(env->GetObjectArrayElement(edits, index + 1));
    if (Throws(env, value == nullptr
                        ? batch.Delete(db->DefaultColumnFamily(), key, stamp)
                        : batch.Put(db->DefaultColumnFamily(), key, stamp, FromJava(env, value)))) {
      return;
    }
    env->DeleteLocalRef(value);
  }
  Throws(env, db->Write({}, &batch));
}

void ForgetBefore(JNIEnv* env, jclass /*type*/, jlong handle, jlong time) {
  auto* const db = FromHandle<rocksdb::DB>(handle);
  Throws(env, db->IncreaseFullHistoryTsLow(db->DefaultColumnFamily(), EncodeTime(time)));
}

void SkipTables(JNIEnv* /*env*/, jclass /*type*/, jlong options, jlong time) {
  SkipTablesUpTo(time, FromHandle<rocksdb::ReadOptions>(options));
}

}  // namespace

bool RegisterNativeVersions(JNIEnv* env) {
  const std::array methods{
      Method("prepare", "(J)V", Prepare),
      Method("write", "(JJ[[B)V", WriteVersions),
      Method("forgetBefore", "(JJ)V", ForgetBefore),
      Method("skipTablesUpTo", "(JJ)V", SkipTables),
  };
  return Register(env, "org/shieldkv/rocksdb/internal/proofs/NativeVersions", methods);
}

}  // namespace shield
