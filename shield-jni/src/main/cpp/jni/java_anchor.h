#pragma once

#include <string>

#include "anchor/anchor.h"
#include "jni/java_object.h"

namespace shield {

// Asks an org.shieldkv.rocksdb.internal.AnchorBridge.
class JavaAnchor final : public Anchor {
 public:
  JavaAnchor(JNIEnv* env, jobject bridge) : bridge_(env, bridge) {}

  rocksdb::IOStatus Read(const std::string& name, std::string* record) override {
    record->clear();
    return bridge_.Call(kRead, record, name);
  }
  rocksdb::IOStatus Replace(const std::string& name, const std::string& expected,
                            const std::string& next, bool* replaced) override {
    jlong result = 0;
    const rocksdb::IOStatus status = bridge_.Call(kReplace, &result, name, expected, next);
    *replaced = status.ok() && result != 0;
    return status;
  }
  rocksdb::IOStatus Release(const std::string& name) override {
    return bridge_.Call(kRelease, nullptr, name);
  }

  void Close() { bridge_.Release(); }

 private:
  static constexpr JavaMethod kRead{"read", "([B)[B"};
  static constexpr JavaMethod kReplace{"replace", "([B[B[B)J"};
  static constexpr JavaMethod kRelease{"release", "([B)V"};

  JavaObject bridge_;
};

}  // namespace shield
