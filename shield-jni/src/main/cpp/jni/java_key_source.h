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
  JavaKeySource(jobject bridge, bool tracks_files) : tracks_files_(tracks_files), bridge_(bridge) {}

  Status Issue(std::string* id, Key* key) override;
  Status Resolve(std::string_view id, Key* key) override;
  bool TracksFiles() const override { return tracks_files_; }
  void Release(std::string_view id) override;

  // Later requests fail. Files that are open keep their keys.
  void Close(JNIEnv* env);

 private:
  template <typename Request>
  Status Ask(Key* key, Request request);

  const bool tracks_files_;
  std::mutex mutex_;
  jobject bridge_;
};

}  // namespace shield
