#include "jni/java_key_source.h"

#include <array>
#include <tuple>
#include <utility>

#include "jni/java_call.h"
#include "jni/java_object.h"

namespace shield {
namespace {

jmethodID issue_method = nullptr;
jmethodID resolve_method = nullptr;
jmethodID release_method = nullptr;
jmethodID describe_key_failure = nullptr;

Status JvmUnavailable() {
  return {Status::Code::kKey, "no key can be had, as the JVM is exiting or out of memory"};
}

Status TakeException(JNIEnv* env, jobject bridge) {
  jthrowable thrown = env->ExceptionOccurred();
  env->ExceptionClear();
  auto* const message =
      static_cast<jbyteArray>(env->CallObjectMethod(bridge, describe_key_failure, thrown));
  if (env->ExceptionCheck() == JNI_TRUE || message == nullptr) {
    env->ExceptionClear();
    return JvmUnavailable();
  }
  const std::string text = FromJava(env, message);
  return {text.starts_with('\1') ? Status::Code::kUnavailable : Status::Code::kKey,
          text.empty() ? text : text.substr(1)};
}

}  // namespace

bool JavaKeySource::Init(JNIEnv* env) {
  return JavaObject::FindMethods(
      env, "org/shieldkv/rocksdb/internal/KeyBridge",
      {{&issue_method, "issue", "([B)[B"},
       {&resolve_method, "resolve", "([B[B)V"},
       {&release_method, "release", "([B)V"},
       {&describe_key_failure, "describe", "(Ljava/lang/Throwable;)[B"}});
}

// `request` has Java put the key into the array that it is given.
template <typename Request>
Status JavaKeySource::Ask(Key* key, Request request) {
  const JavaCall call;
  JNIEnv* const env = call.env();
  if (env == nullptr) {
    return JvmUnavailable();
  }
  jobject bridge = nullptr;
  {
    const std::scoped_lock lock(mutex_);
    bridge = env->NewLocalRef(bridge_);
  }
  if (bridge == nullptr) {
    return {Status::Code::kClosed,
            "the ShieldEnv is closed, so no file can be opened or created; close databases before "
            "their ShieldEnv"};
  }
  jbyteArray secret = env->NewByteArray(kKeyBytes);
  if (secret == nullptr) {
    return JvmUnavailable();
  }
  request(env, bridge, secret);
  Status status = env->ExceptionCheck() == JNI_TRUE ? TakeException(env, bridge) : Status();
  env->GetByteArrayRegion(secret, 0, kKeyBytes,
                          reinterpret_cast<jbyte*>(key->ExposeForWriting().data()));
  env->SetByteArrayRegion(secret, 0, kKeyBytes, std::array<jbyte, kKeyBytes>{}.data());
  return status;
}

Status JavaKeySource::Issue(std::string* id, Key* key) {
  return Ask(key, [id](JNIEnv* env, jobject bridge, jbyteArray secret) {
    auto* const issued =
        static_cast<jbyteArray>(env->CallObjectMethod(bridge, issue_method, secret));
    if (env->ExceptionCheck() == JNI_FALSE && issued != nullptr) {
      *id = FromJava(env, issued);
    }
  });
}

Status JavaKeySource::Resolve(std::string_view id, Key* key) {
  return Ask(key, [id](JNIEnv* env, jobject bridge, jbyteArray secret) {
    if (jbyteArray java_id = ToJava(env, AsBytes(id))) {
      env->CallVoidMethod(bridge, resolve_method, java_id, secret);
    }
  });
}

void JavaKeySource::Release(std::string_view id) {
  Key unused;
  // A key that stays in a cache does no harm.
  std::ignore = Ask(&unused, [id](JNIEnv* env, jobject bridge, jbyteArray /*secret*/) {
    if (jbyteArray java_id = ToJava(env, AsBytes(id))) {
      env->CallVoidMethod(bridge, release_method, java_id);
    }
  });
}

void JavaKeySource::Close(JNIEnv* env) {
  const std::scoped_lock lock(mutex_);
  env->DeleteGlobalRef(std::exchange(bridge_, nullptr));
}

}  // namespace shield
