#include <array>
#include <memory>

#include "fs/io_status.h"
#include "fs/local_file_system.h"
#include "fs/option_checks.h"
#include "fs/read_failure.h"
#include "jni/java_call.h"
#include "jni/java_engine.h"
#include "jni/natives.h"
#include "jni/rocks_env.h"
#include "jni/wrappers.h"

namespace shield {
namespace {

jlong DefaultEnv(JNIEnv* /*env*/, jclass /*type*/) {
  return reinterpret_cast<jlong>(rocksdb::Env::Default());
}

// Encrypt and KeepFresh may add to it, and Start completes it.
jlong Open(JNIEnv* env, jclass /*type*/, jobject lazy_storage, jobject open_databases) {
  return reinterpret_cast<jlong>(
      new JavaEngine{.remote = std::make_shared<RemoteFileSystem>(env, lazy_storage),
                     .watcher = std::make_shared<JavaWatcher>(env, open_databases)});
}

void Encrypt(JNIEnv* env, jclass /*type*/, jlong handle, jobject key_bridge, jboolean tracks_files,
             jbyteArray store, jboolean chacha, jboolean read_plaintext, jboolean salvage,
             jlong max_key_age_seconds, jint wal_buffer_bytes, jlong wal_buffer_millis,
             jint threads, jint batch_bytes) {
  JavaEngine& engine = *FromHandle<JavaEngine>(handle);
  engine.key_source = std::make_shared<JavaKeySource>(env, key_bridge, tracks_files == JNI_TRUE);
  engine.settings.encryption = {
      .key_source = engine.key_source,
      .store = FromJava(env, store),
      .cipher = chacha == JNI_TRUE ? Cipher::kChaCha20Poly1305 : Cipher::kAes256Gcm,
      .read_plaintext = read_plaintext == JNI_TRUE,
      .salvage = salvage == JNI_TRUE,
      .max_key_age = std::chrono::seconds(max_key_age_seconds),
      .wal_buffering = {.bytes = static_cast<size_t>(wal_buffer_bytes),
                        .time = std::chrono::milliseconds(wal_buffer_millis)},
      .batching = {.bytes = static_cast<size_t>(batch_bytes),
                   .helpers = std::make_shared<TaskPool>(threads - 1)}};
}

void KeepFresh(JNIEnv* env, jclass /*type*/, jlong handle, jobject bridge, jlong window_millis) {
  JavaEngine& engine = *FromHandle<JavaEngine>(handle);
  engine.anchor = std::make_shared<JavaAnchor>(env, bridge);
  engine.settings.anchoring = {.anchor = engine.anchor,
                               .window = std::chrono::milliseconds(window_millis)};
}

// `locations` are the root, and those of kPlacedKinds.
void Start(JNIEnv* env, jclass /*type*/, jlong handle, jobjectArray locations, jboolean trusted,
           jboolean plain_logs, jboolean logs_required, jboolean map_wals, jbyteArray cache_folder,
           jlong cache_bytes) {
  JavaEngine& engine = *FromHandle<JavaEngine>(handle);
  EngineSettings settings = engine.settings;
  if (cache_folder != nullptr &&
      Throws(env, ToIoStatus("The table cache", PageCache::Open(FromJava(env, cache_folder),
                                                                cache_bytes, &settings.cache)))) {
    return;
  }
  settings.placement = {.root = FromJava(env, locations, 0),
                        .logs_required = logs_required == JNI_TRUE,
                        .trusted = trusted == JNI_TRUE};
  for (jsize kind = 0; std::cmp_less(kind, kPlacedKinds.size()); ++kind) {
    settings.placement.kinds.at(kind) = FromJava(env, locations, kind + 1);
  }
  settings.writes_plain_logs = plain_logs == JNI_TRUE;
  settings.local = LocalFileSystem(map_wals == JNI_TRUE, UntrustedLocalRoots(settings.placement));
  settings.remote = engine.remote;
  settings.watcher = engine.watcher;
  engine.envs = std::make_shared<EnvGroup>(
      engine.key_source == nullptr
          ? std::nullopt
          : std::optional(KnownEnv{.salvage = settings.encryption.salvage}));
  engine.engine = std::make_shared<Engine>(std::move(settings));
}

jobject AddEnv(JNIEnv* env, jlong handle, EnvGroup::NewFiles new_files) {
  const rocksdb::Env* const native =
      FromHandle<JavaEngine>(handle)->envs->Add(std::move(new_files));
  if (ShieldUnder(native)) {
    ShowToWrappers(native);
  }
  return ToRocksEnv(env, native);
}

jobject NewEnv(JNIEnv* env, jclass /*type*/, jlong handle, jbyteArray java_name) {
  return AddEnv(
      env, handle,
      [engine = FromHandle<JavaEngine>(handle)->engine,
       name = java_name == nullptr ? std::nullopt : std::optional(FromJava(env, java_name))] {
        return NotingReadFailures(engine->NewFileSystem(name));
      });
}

// It has an engine of its own, which must last from call to call.
jobject NewBackupEnv(JNIEnv* env, jclass /*type*/, jlong handle) {
  return AddEnv(env, handle, [files = NotingReadFailures(EngineAt(handle).NewBackupFileSystem())] {
    return files;
  });
}

void SetEnv(JNIEnv* /*env*/, jclass /*type*/, jlong options_handle, jboolean with_family_options,
            jlong rocks_env) {
  rocksdb::DBOptions* const options = with_family_options == JNI_TRUE
                                          ? FromHandle<rocksdb::Options>(options_handle)
                                          : FromHandle<rocksdb::DBOptions>(options_handle);
  options->env = FromHandle<rocksdb::Env>(rocks_env);
}

jbyteArray Refusal(JNIEnv* env, jclass /*type*/, jlong handle, jlong options_handle,
                   jboolean with_family_options) {
  const EncryptionSettings& settings = EngineAt(handle).encryption();
  Status status;
  if (with_family_options == JNI_TRUE) {
    const auto& options = *FromHandle<rocksdb::Options>(options_handle);
    status = CheckOptions(settings, options, options);
  } else {
    status = CheckOptions(settings, *FromHandle<rocksdb::DBOptions>(options_handle));
  }
  return status.ok() ? nullptr : ToJava(env, AsBytes(status.message()));
}

void Offload(JNIEnv* env, jclass /*type*/, jlong handle, jlong options_handle,
             jboolean with_family_options, jobject offloader) {
  const JavaEngine& engine = *FromHandle<JavaEngine>(handle);
  rocksdb::DBOptions* const options = with_family_options == JNI_TRUE
                                          ? FromHandle<rocksdb::Options>(options_handle)
                                          : FromHandle<rocksdb::DBOptions>(options_handle);
  engine.watcher->Start();
  options->compaction_service =
      std::make_shared<JavaCompactionService>(env, offloader, engine.watcher);
}

jlongArray Counters(JNIEnv* env, jclass /*type*/, jlong handle) {
  const Engine& engine = EngineAt(handle);
  const Traffic& traffic = *engine.encryption().traffic;
  return ToJava(env, {traffic.bytes_encrypted.Sum(), traffic.bytes_decrypted.Sum(),
                      engine.cache() ? engine.cache()->hits() : 0, DamageReports()});
}

jlong Share(JNIEnv* /*env*/, jclass /*type*/, jlong handle) {
  return reinterpret_cast<jlong>(new JavaEngine(*FromHandle<JavaEngine>(handle)));
}

void Free(JNIEnv* /*env*/, jclass /*type*/, jlong handle) { delete FromHandle<JavaEngine>(handle); }

// `on_end` runs when the last database has closed, and may free the handle.
void Close(JNIEnv* env, jclass /*type*/, jlong handle, jobject on_end) {
  const JavaEngine engine = *FromHandle<JavaEngine>(handle);
  const auto end = [engine, java = std::make_shared<JavaObject>(env, on_end)] {
    static constexpr JavaMethod kRun{"run", "()V"};
    if (engine.key_source != nullptr) {
      engine.key_source->Close();
    }
    if (engine.anchor != nullptr) {
      engine.anchor->Close();
    }
    engine.watcher->Close();
    engine.remote->Close();
    java->Call(kRun, nullptr).PermitUncheckedError();
  };
  // It has not started.
  if (engine.envs == nullptr) {
    end();
  } else {
    engine.envs->Close(end);
  }
}

}  // namespace

bool RegisterNativeEngine(JNIEnv* env) {
  const std::array methods{
      Method("defaultEnv", "()J", DefaultEnv),
      Method("open",
             "(Lorg/shieldkv/rocksdb/internal/LazyStorage;"
             "Lorg/shieldkv/rocksdb/internal/offload/OpenDatabases;)J",
             Open),
      Method("encrypt", "(JLorg/shieldkv/rocksdb/internal/KeyBridge;Z[BZZZJIJII)V", Encrypt),
      Method("start", "(J[[BZZZZ[BJ)V", Start),
      Method("keepFresh", "(JLorg/shieldkv/rocksdb/internal/AnchorBridge;J)V", KeepFresh),
      Method("newEnv", "(J[B)Lorg/rocksdb/Env;", NewEnv),
      Method("newBackupEnv", "(J)Lorg/rocksdb/Env;", NewBackupEnv),
      Method("setEnv", "(JZJ)V", SetEnv),
      Method("refusal", "(JJZ)[B", Refusal),
      Method("offload", "(JJZLorg/shieldkv/rocksdb/internal/offload/Offloader;)V", Offload),
      Method("counters", "(J)[J", Counters),
      Method("share", "(J)J", Share),
      Method("free", "(J)V", Free),
      Method("close", "(JLjava/lang/Runnable;)V", Close),
  };
  return Register(env, "org/shieldkv/rocksdb/internal/NativeEngine", methods);
}

}  // namespace shield
