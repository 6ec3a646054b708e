#pragma once

#include <jni.h>
#include <rocksdb/io_status.h>

#include <initializer_list>
#include <mutex>
#include <string>
#include <string_view>
#include <type_traits>

#include "bytes.h"
#include "jni/java_call.h"

namespace shield {

// Unless `status` is good, has the native method throw it as a ShieldException, and returns true.
bool Throws(JNIEnv* env, const rocksdb::Status& status);

// Memory that Java sees as a direct buffer, for the length of one call.
struct DirectBuffer {
  const void* data;
  size_t size;
};

// A Java object that any thread may call. Whatever it throws becomes the status that
// org.shieldkv.rocksdb.internal.NativeErrors describes. Thread-safe.
//
// Text and bytes travel as byte[], since paths need not be UTF-8.
class JavaObject {
 public:
  struct MethodName {
    jmethodID* id;
    const char* name;
    const char* signature;
  };

  // These two are called once, when the library is loaded.
  static bool Init(JNIEnv* env);
  static bool FindMethods(JNIEnv* env, const char* type, std::initializer_list<MethodName> methods);

  JavaObject() = default;
  JavaObject(JNIEnv* env, jobject object) : object_(env->NewGlobalRef(object)) {}
  JavaObject(const JavaObject&) = delete;
  JavaObject& operator=(const JavaObject&) = delete;
  ~JavaObject() { Release(); }

  // For one that is empty.
  void Hold(JNIEnv* env, jobject object) { Take(env, object, this); }

  // Later calls fail.
  void Release();

  // `result` is nullptr for a void method, or points to a jlong, a std::string or an empty
  // JavaObject. A null byte[] is an empty string.
  template <typename Result, typename... Arguments>
  rocksdb::IOStatus Call(jmethodID method, Result result, const Arguments&... arguments) const {
    const JavaCall call;
    JNIEnv* const env = call.env();
    jobject object = env == nullptr ? nullptr : LocalReference(env);
    if (object == nullptr) {
      return Unreachable(env);
    }
    const jvalue values[] = {Value(env, arguments)..., {}};  // NOLINT(*-avoid-c-arrays)
    if (env->ExceptionCheck() == JNI_FALSE) {
      if constexpr (std::is_null_pointer_v<Result>) {
        env->CallVoidMethodA(object, method, values);
      } else if constexpr (std::is_same_v<Result, jlong*>) {
        *result = env->CallLongMethodA(object, method, values);
      } else {
        jobject returned = env->CallObjectMethodA(object, method, values);
        if (env->ExceptionCheck() == JNI_FALSE && returned != nullptr) {
          Take(env, returned, result);
        }
      }
    }
    return env->ExceptionCheck() == JNI_TRUE ? TakeException(env) : rocksdb::IOStatus();
  }

 private:
  static jvalue Value(JNIEnv* /*env*/, bool value) {
    return {.z = static_cast<jboolean>(value ? JNI_TRUE : JNI_FALSE)};
  }
  static jvalue Value(JNIEnv* /*env*/, uint64_t value) { return {.j = static_cast<jlong>(value)}; }
  static jvalue Value(JNIEnv* env, std::string_view bytes);
  static jvalue Value(JNIEnv* env, DirectBuffer buffer);
  static void Take(JNIEnv* env, jobject returned, std::string* bytes);
  static void Take(JNIEnv* env, jobject returned, JavaObject* object);
  static rocksdb::IOStatus TakeException(JNIEnv* env);
  static rocksdb::IOStatus Unreachable(JNIEnv* env);

  jobject LocalReference(JNIEnv* env) const;

  mutable std::mutex mutex_;
  jobject object_ = nullptr;
};

}  // namespace shield
