#include "jni/java_object.h"

#include <algorithm>
#include <utility>

#include "fs/io_status.h"
#include "jni/java_fields.h"

namespace shield {
namespace {

constexpr const char* kErrorsClass = "org/shieldkv/rocksdb/internal/NativeErrors";

}  // namespace

bool Throws(JNIEnv* env, const rocksdb::Status& status) {
  if (status.ok()) {
    return false;
  }
  jbyteArray message = ToJava(env, AsBytes(status.ToString()));
  jclass errors = message == nullptr ? nullptr : env->FindClass(kErrorsClass);
  if (jmethodID raise =
          errors == nullptr ? nullptr : env->GetStaticMethodID(errors, "raise", "([B)V")) {
    env->CallStaticVoidMethod(errors, raise, message);
  }
  return true;
}

void JavaObject::Hold(JNIEnv* env, jobject object) {
  if (jclass errors = env->ExceptionCheck() == JNI_TRUE ? nullptr : env->FindClass(kErrorsClass)) {
    Take(env, object, errors, this);
    env->DeleteLocalRef(errors);
  }
}

void JavaObject::Release() {
  std::unique_lock lock(mutex_);
  jobject object = std::exchange(object_, nullptr);
  jobject errors = std::exchange(errors_, nullptr);
  lock.unlock();
  if (errors == nullptr) {
    return;
  }
  if (const JavaCall call; call.env() != nullptr) {
    call.env()->DeleteGlobalRef(object);
    call.env()->DeleteGlobalRef(errors);
  }
}

// A method that is missing leaves an exception pending.
JavaObject::Receiver JavaObject::Find(JNIEnv* env, const JavaMethod& method) const {
  const std::scoped_lock lock(mutex_);
  Receiver receiver{.object = env->NewLocalRef(object_), .errors = env->NewLocalRef(errors_)};
  const auto known = std::ranges::find(methods_, &method, [](const auto& e) { return e.first; });
  if (known != methods_.end()) {
    receiver.method = known->second;
  } else if (receiver.object != nullptr) {
    receiver.method =
        env->GetMethodID(env->GetObjectClass(receiver.object), method.name, method.signature);
    if (receiver.method != nullptr) {
      methods_.emplace_back(&method, receiver.method);
    }
  }
  return receiver;
}

jvalue JavaObject::Value(JNIEnv* env, std::string_view bytes) {
  return {.l = env->ExceptionCheck() == JNI_TRUE ? nullptr : ToJava(env, AsBytes(bytes))};
}

jvalue JavaObject::Value(JNIEnv* env, DirectBuffer buffer) {
  return {.l = env->ExceptionCheck() == JNI_TRUE
                   ? nullptr
                   : env->NewDirectByteBuffer(const_cast<void*>(buffer.data),
                                              static_cast<jlong>(buffer.size))};
}

void JavaObject::Take(JNIEnv* env, jobject returned, jobject /*errors*/, std::string* bytes) {
  *bytes = FromJava(env, static_cast<jbyteArray>(returned));
}

void JavaObject::Take(JNIEnv* env, jobject returned, jobject errors, JavaObject* object) {
  const std::scoped_lock lock(object->mutex_);
  object->object_ = env->NewGlobalRef(returned);
  object->errors_ = env->NewGlobalRef(errors);
}

rocksdb::IOStatus JavaObject::TakeException(JNIEnv* env, jobject errors) {
  jthrowable thrown = env->ExceptionOccurred();
  env->ExceptionClear();
  auto* const type = static_cast<jclass>(errors);
  jmethodID describe = env->GetStaticMethodID(type, "describe", kDescribeSignature);
  jobject described =
      describe == nullptr ? nullptr : env->CallStaticObjectMethod(type, describe, thrown);
  if (env->ExceptionCheck() == JNI_TRUE || described == nullptr) {
    return Unreachable(nullptr);
  }
  const JavaFields failure(env, described);
  const std::string reason = failure.Text("reason");
  const std::string message = Tagged(reason, failure.Text("message"));
  if (failure.Flag("isMissing")) {
    return rocksdb::IOStatus::PathNotFound(message, "No such file or directory");
  }
  if (failure.Flag("isFenced")) {
    return rocksdb::IOStatus::IOFenced(message);
  }
  auto status = reason == "unsupported" ? rocksdb::IOStatus::NotSupported(message)
                                        : rocksdb::IOStatus::IOError(message);
  status.SetRetryable(failure.Flag("isRetryable"));
  return status;
}

rocksdb::IOStatus JavaObject::Unreachable(JNIEnv* env) {
  return ToIoStatus("A call into Java",
                    env == nullptr
                        ? Status(Status::Code::kUnavailable, "the JVM is exiting or out of memory")
                        : Status(Status::Code::kClosed, "the ShieldEnv is closed; open another"));
}

}  // namespace shield
