#include <rocksdb/env.h>

#include <array>
#include <memory>

#include "fs/encrypting_file_system.h"
#include "fs/local_file_system.h"
#include "fs/option_checks.h"
#include "jni/java_call.h"
#include "jni/java_key_source.h"
#include "jni/natives.h"

namespace shield {
namespace {

jclass rocks_env_class = nullptr;
jmethodID rocks_env_constructor = nullptr;
jmethodID disown_method = nullptr;

// What the file systems of one ShieldEnv share. Java guards the handle against use after Close.
struct Engine {
  std::shared_ptr<JavaKeySource> key_source;
  EncryptionSettings settings;
  std::shared_ptr<rocksdb::FileSystem> storage;
  std::shared_ptr<OpenLogs> open_logs = std::make_shared<OpenLogs>();
};

jlong DefaultEnv(JNIEnv* /*env*/, jclass /*type*/) {
  return reinterpret_cast<jlong>(rocksdb::Env::Default());
}

jlong Open(JNIEnv* env, jclass /*type*/, jobject key_bridge, jbyteArray store, jboolean chacha,
           jboolean read_plaintext, jboolean salvage, jboolean map_wals) {
  auto key_source = std::make_shared<JavaKeySource>(env->NewGlobalRef(key_bridge));
  return reinterpret_cast<jlong>(new Engine{
      .key_source = key_source,
      .settings = {.key_source = key_source,
                   .store = FromJava(env, store),
                   .cipher = chacha == JNI_TRUE ? Cipher::kChaCha20Poly1305 : Cipher::kAes256Gcm,
                   .read_plaintext = read_plaintext == JNI_TRUE,
                   .salvage = salvage == JNI_TRUE},
      .storage = LocalFileSystem(map_wals == JNI_TRUE)});
}

// The Env is never freed. RocksJava copies its bare pointer into options, databases and backup
// engines whose lifetimes cannot be known here. It holds no key, and takes about a kilobyte.
jobject NewEnv(JNIEnv* env, jclass /*type*/, jlong handle) {
  const Engine& engine = *FromHandle<Engine>(handle);
  const rocksdb::Env* const rocks_env =
      rocksdb::NewCompositeEnv(
          std::make_shared<EncryptingFileSystem>(engine.storage, engine.settings, engine.open_logs))
          .release();
  jobject result =
      env->NewObject(rocks_env_class, rocks_env_constructor, reinterpret_cast<jlong>(rocks_env));
  if (result != nullptr) {
    env->CallVoidMethod(result, disown_method);
  }
  return result;
}

jbyteArray Refusal(JNIEnv* env, jclass /*type*/, jlong handle, jlong options_handle,
                   jboolean with_family_options) {
  const rocksdb::Options options =
      with_family_options == JNI_TRUE
          ? *FromHandle<rocksdb::Options>(options_handle)
          : rocksdb::Options(*FromHandle<rocksdb::DBOptions>(options_handle), {});
  const Status status = CheckOptions(FromHandle<Engine>(handle)->settings, options, options);
  return status.ok() ? nullptr : ToJava(env, AsBytes(status.message()));
}

void Close(JNIEnv* env, jclass /*type*/, jlong handle) {
  const std::unique_ptr<Engine> engine(FromHandle<Engine>(handle));
  engine->key_source->Close(env);
}

bool FindRocksEnv(JNIEnv* env) {
  jclass type = env->FindClass("org/rocksdb/RocksEnv");
  if (type == nullptr) {
    return false;
  }
  rocks_env_class = static_cast<jclass>(env->NewGlobalRef(type));
  // Neither is public, which JNI does not mind.
  rocks_env_constructor = env->GetMethodID(type, "<init>", "(J)V");
  if (rocks_env_constructor != nullptr) {
    disown_method = env->GetMethodID(type, "disOwnNativeHandle", "()V");
  }
  return rocks_env_class != nullptr && disown_method != nullptr;
}

}  // namespace

bool RegisterNativeEngine(JNIEnv* env) {
  const std::array methods{
      Method("defaultEnv", "()J", DefaultEnv),
      Method("open", "(Lorg/shieldkv/rocksdb/internal/KeyBridge;[BZZZZ)J", Open),
      Method("newEnv", "(J)Lorg/rocksdb/Env;", NewEnv),
      Method("refusal", "(JJZ)[B", Refusal),
      Method("close", "(J)V", Close),
  };
  return FindRocksEnv(env) && Register(env, "org/shieldkv/rocksdb/internal/NativeEngine", methods);
}

}  // namespace shield
