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
  // It keeps `bridge` until Close.
  JavaKeySource(JNIEnv* env, jobject bridge, bool tracks_files);

  Status Issue(std::string* id, Key* key) override;
  Status Resolve(std::string_view id, Key* key) override;
  bool TracksFiles() const override { return tracks_files_; }
  void Release(std::string_view id) override;

  // Later requests fail. Files that are open keep their keys.
  void Close();

 private:
  template <typename Request>
  Status Ask(Key* key, Request request);
  Status TakeException(JNIEnv* env, jobject bridge) const;

  const bool tracks_files_;
  jmethodID issue_ = nullptr;
  jmethodID resolve_ = nullptr;
  jmethodID release_ = nullptr;
  jmethodID describe_ = nullptr;
  std::mutex mutex_;
  jobject bridge_ = nullptr;
};

}  // namespace shield
