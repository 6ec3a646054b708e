#include <array>
#include <memory>

#include "fs/encrypting_file_system.h"
#include "fs/local_file_system.h"
#include "fs/option_checks.h"
#include "jni/java_call.h"
#include "jni/java_key_source.h"
#include "jni/natives.h"
#include "jni/rocks_env.h"

namespace shield {
namespace {

// What the file systems of one ShieldEnv share. Java guards the handle against use after Close.
struct Engine {
  std::shared_ptr<JavaKeySource> key_source;
  EncryptionSettings settings;
  std::shared_ptr<rocksdb::FileSystem> storage;
};

jlong DefaultEnv(JNIEnv* /*env*/, jclass /*type*/) {
  return reinterpret_cast<jlong>(rocksdb::Env::Default());
}

jlong Open(JNIEnv* env, jclass /*type*/, jobject key_bridge, jboolean tracks_files,
           jbyteArray store, jboolean chacha, jboolean read_plaintext, jboolean salvage,
           jlong max_key_age_seconds, jboolean map_wals, jint wal_buffer_bytes,
           jlong wal_buffer_millis, jint threads, jint batch_bytes) {
  auto key_source =
      std::make_shared<JavaKeySource>(env->NewGlobalRef(key_bridge), tracks_files == JNI_TRUE);
  return reinterpret_cast<jlong>(new Engine{
      .key_source = key_source,
      .settings = {.key_source = key_source,
                   .store = FromJava(env, store),
                   .cipher = chacha == JNI_TRUE ? Cipher::kChaCha20Poly1305 : Cipher::kAes256Gcm,
                   .read_plaintext = read_plaintext == JNI_TRUE,
                   .salvage = salvage == JNI_TRUE,
                   .max_key_age = std::chrono::seconds(max_key_age_seconds),
                   .wal_buffering = {.bytes = static_cast<size_t>(wal_buffer_bytes),
                                     .time = std::chrono::milliseconds(wal_buffer_millis)},
                   .batching = {.bytes = static_cast<size_t>(batch_bytes),
                                .helpers = std::make_shared<TaskPool>(threads - 1)}},
      .storage = LocalFileSystem(map_wals == JNI_TRUE)});
}

jobject NewEnv(JNIEnv* env, jclass /*type*/, jlong handle) {
  const Engine& engine = *FromHandle<Engine>(handle);
  return NewRocksEnv(env, std::make_shared<EncryptingFileSystem>(engine.storage, engine.settings));
}

jbyteArray Refusal(JNIEnv* env, jclass /*type*/, jlong handle, jlong options_handle,
                   jboolean with_family_options) {
  const EncryptionSettings& settings = FromHandle<Engine>(handle)->settings;
  Status status;
  if (with_family_options == JNI_TRUE) {
    const auto& options = *FromHandle<rocksdb::Options>(options_handle);
    status = CheckOptions(settings, options, options);
  } else {
    status = CheckOptions(settings, *FromHandle<rocksdb::DBOptions>(options_handle));
  }
  return status.ok() ? nullptr : ToJava(env, AsBytes(status.message()));
}

jlong TrafficBytes(JNIEnv* /*env*/, jclass /*type*/, jlong handle, jboolean encrypted) {
  const Traffic& traffic = *FromHandle<Engine>(handle)->settings.traffic;
  return static_cast<jlong>(
      (encrypted == JNI_TRUE ? traffic.bytes_encrypted : traffic.bytes_decrypted).Sum());
}

void Close(JNIEnv* env, jclass /*type*/, jlong handle) {
  const std::unique_ptr<Engine> engine(FromHandle<Engine>(handle));
  engine->key_source->Close(env);
}

}  // namespace

bool RegisterNativeEngine(JNIEnv* env) {
  const std::array methods{
      Method("defaultEnv", "()J", DefaultEnv),
      Method("open", "(Lorg/shieldkv/rocksdb/internal/KeyBridge;Z[BZZZJZIJII)J", Open),
      Method("newEnv", "(J)Lorg/rocksdb/Env;", NewEnv),
      Method("refusal", "(JJZ)[B", Refusal),
      Method("traffic", "(JZ)J", TrafficBytes),
      Method("close", "(J)V", Close),
  };
  return Register(env, "org/shieldkv/rocksdb/internal/NativeEngine", methods);
}

}  // namespace shield
