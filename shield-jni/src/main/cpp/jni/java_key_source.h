#pragma once

#include <jni.h>

#include <mutex>
#include <string>
#include <string_view>

#include "format/key_source.h"

namespace shield {

// Asks an org.shieldkv.rocksdb.internal.KeyBridge. Whatever Java throws becomes a status.
class JavaKeySource final : public KeySource {
 public:
  // Called once, when the library is loaded.
  static bool Init(JNIEnv* env);

  // Takes over a global reference, which Close gives up.
  explicit JavaKeySource(jobject bridge) : bridge_(bridge) {}

  Status Issue(std::string* id, Key* key) override;
  Status Resolve(std::string_view id, Key* key) override;

  // Later requests fail. Files that are open keep their keys.
  void Close(JNIEnv* env);

 private:
  template <typename Request>
  Status Ask(Key* key, Request request);

  std::mutex mutex_;
  jobject bridge_;
};

}  // namespace shield
