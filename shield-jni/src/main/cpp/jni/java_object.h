#pragma once

#include <jni.h>
#include <rocksdb/io_status.h>

#include <mutex>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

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

// It must have static storage, since its address is remembered.
struct JavaMethod {
  const char* name;
  const char* signature;
};

// A Java object that any thread may call. Whatever it throws becomes the status that
// org.shieldkv.rocksdb.internal.NativeErrors describes. Thread-safe.
//
// Text and bytes travel as byte[], since paths need not be UTF-8.
class JavaObject {
 public:
  JavaObject() = default;
  JavaObject(JNIEnv* env, jobject object) { Hold(env, object); }
  JavaObject(const JavaObject&) = delete;
  JavaObject& operator=(const JavaObject&) = delete;
  ~JavaObject() { Release(); }

  // For one that is empty, and from a native method, whose class loader it then stays with.
  void Hold(JNIEnv* env, jobject object);

  // Later calls fail.
  void Release();

  // `result` is nullptr for a void method, or points to a jlong, a std::string or an empty
  // JavaObject. A null byte[] is an empty string.
  template <typename Result, typename... Arguments>
  rocksdb::IOStatus Call(const JavaMethod& method, Result result,
                         const Arguments&... arguments) const {
    const JavaCall call;
    JNIEnv* const env = call.env();
    const Receiver to = env == nullptr ? Receiver() : Find(env, method);
    if (to.object == nullptr) {
      return Unreachable(env);
    }
    const jvalue values[] = {Value(env, arguments)..., {}};  // NOLINT(*-avoid-c-arrays)
    if (env->ExceptionCheck() == JNI_FALSE) {
      if constexpr (std::is_null_pointer_v<Result>) {
        env->CallVoidMethodA(to.object, to.method, values);
      } else if constexpr (std::is_same_v<Result, jlong*>) {
        *result = env->CallLongMethodA(to.object, to.method, values);
      } else {
        jobject returned = env->CallObjectMethodA(to.object, to.method, values);
        if (env->ExceptionCheck() == JNI_FALSE && returned != nullptr) {
          Take(env, returned, to.errors, result);
        }
      }
    }
    return env->ExceptionCheck() == JNI_TRUE ? TakeException(env, to.errors) : rocksdb::IOStatus();
  }

 private:
  // Its references are local.
  struct Receiver {
    jobject object = nullptr;
    jobject errors = nullptr;
    jmethodID method = nullptr;
  };

  static jvalue Value(JNIEnv* /*env*/, bool value) {
    return {.z = static_cast<jboolean>(value ? JNI_TRUE : JNI_FALSE)};
  }
  static jvalue Value(JNIEnv* /*env*/, uint64_t value) { return {.j = static_cast<jlong>(value)}; }
  static jvalue Value(JNIEnv* env, std::string_view bytes);
  static jvalue Value(JNIEnv* env, DirectBuffer buffer);
  static void Take(JNIEnv* env, jobject returned, jobject errors, std::string* bytes);
  static void Take(JNIEnv* env, jobject returned, jobject errors, JavaObject* object);
  static rocksdb::IOStatus TakeException(JNIEnv* env, jobject errors);
  static rocksdb::IOStatus Unreachable(JNIEnv* env);

  Receiver Find(JNIEnv* env, const JavaMethod& method) const;

  mutable std::mutex mutex_;
  jobject object_ = nullptr;
  // The class NativeErrors, which RocksDB's own threads could not look up.
  jobject errors_ = nullptr;
  mutable std::vector<std::pair<const JavaMethod*, jmethodID>> methods_;
};

}  // namespace shield
