#pragma once

#include <jni.h>

#include <string>

#include "jni/java_call.h"

namespace shield {

// Of the methods that turn what Java has thrown into a NativeErrors.Description.
inline constexpr const char* kDescribeSignature =
    "(Ljava/lang/Throwable;)Lorg/shieldkv/rocksdb/internal/NativeErrors$Description;";

// Reads the fields of a Java object by their names, within one native method. All must exist.
class JavaFields {
 public:
  JavaFields(JNIEnv* env, jobject object) : env_(env), object_(object) {}

  bool Flag(const char* name) const {
    return env_->GetBooleanField(object_, Find(name, "Z")) == JNI_TRUE;
  }

  jlong Number(const char* name) const { return env_->GetLongField(object_, Find(name, "J")); }

  // A byte[].
  std::string Text(const char* name) const {
    return FromJava(env_, static_cast<jbyteArray>(Field(name, "[B")));
  }

  // One element of a byte[][].
  std::string Text(const char* name, jsize index) const {
    jobject arrays = Field(name, "[[B");
    std::string text = FromJava(env_, static_cast<jobjectArray>(arrays), index);
    env_->DeleteLocalRef(arrays);
    return text;
  }

  // `type` is a class below org.shieldkv.rocksdb.internal, in JNI's spelling. It may return null.
  jobject Object(const char* name, const std::string& type) const {
    return Field(name, ("Lorg/shieldkv/rocksdb/internal/" + type + ";").c_str());
  }

 private:
  jfieldID Find(const char* name, const char* signature) const {
    jclass type = env_->GetObjectClass(object_);
    jfieldID field = env_->GetFieldID(type, name, signature);
    env_->DeleteLocalRef(type);
    return field;
  }

  jobject Field(const char* name, const char* signature) const {
    return env_->GetObjectField(object_, Find(name, signature));
  }

  JNIEnv* const env_;
  jobject object_;
};

}  // namespace shield
