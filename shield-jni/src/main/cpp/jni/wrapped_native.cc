#include "jni/wrapped_native.h"

#include <initializer_list>

#include "jni/java_call.h"

namespace shield {
namespace {

// Null, with an exception pending, if it fails.
jobject Construct(JNIEnv* env, const char* class_name, const char* signature,
                  std::initializer_list<jvalue> arguments) {
  // The wrapped native's class loader is the one that searches.
  jclass type = env->ExceptionCheck() == JNI_TRUE ? nullptr : env->FindClass(class_name);
  jmethodID method = type == nullptr ? nullptr : env->GetMethodID(type, "<init>", signature);
  return method == nullptr ? nullptr : env->NewObjectA(type, method, arguments.begin());
}

// Java has the same numbers as C++, but only up to `last`.
jvalue JavaCode(int code, int last) {
  constexpr jbyte kUndefined = 0x7f;
  return {.b = code <= last ? static_cast<jbyte>(code) : kUndefined};
}

jobject NewRocksDbException(JNIEnv* env, const rocksdb::Status& status) {
  // A message may hold a file name that is not text, which NewStringUTF must not be given.
  const std::string message = status.getState() == nullptr ? status.ToString() : status.getState();
  jobject bytes = ToJava(env, AsBytes(message));
  jobject charset = bytes == nullptr ? nullptr : env->NewStringUTF("UTF-8");
  jobject text =
      Construct(env, "java/lang/String", "([BLjava/lang/String;)V", {{.l = bytes}, {.l = charset}});
  jobject java_status = Construct(env, "org/rocksdb/Status", "(BBLjava/lang/String;)V",
                                  {JavaCode(status.code(), rocksdb::Status::kTryAgain),
                                   JavaCode(status.subcode(), rocksdb::Status::kMemoryLimit),
                                   {.l = text}});
  return Construct(env, "org/rocksdb/RocksDBException", "(Lorg/rocksdb/Status;)V",
                   {{.l = java_status}});
}

}  // namespace

bool ThrowsInRocksJava(JNIEnv* env, const rocksdb::Status& status) {
  constexpr jint kReferences = 8;
  if (status.ok()) {
    return false;
  }
  if (env->ExceptionCheck() == JNI_FALSE && env->PushLocalFrame(kReferences) == JNI_OK) {
    if (jobject exception = NewRocksDbException(env, status)) {
      env->Throw(static_cast<jthrowable>(exception));
    }
    env->PopLocalFrame(nullptr);
  }
  return true;
}

std::string RocksJavaText(JNIEnv* env, jobject string) {
  if (string == nullptr) {
    return {};
  }
  auto* const text = static_cast<jstring>(string);
  // The JVM adds a zero, for which a std::string has room.
  std::string bytes(env->GetStringUTFLength(text), '\0');
  env->GetStringUTFRegion(text, 0, env->GetStringLength(text), bytes.data());
  return bytes;
}

}  // namespace shield
