#include <array>
#include <memory>

#include "anchor/anchoring_file_system.h"
#include "fs/io_status.h"
#include "fs/local_file_system.h"
#include "fs/option_checks.h"
#include "jni/engine.h"
#include "jni/java_call.h"
#include "jni/natives.h"
#include "jni/wrappers.h"
#include "placement/caching_file_system.h"
#include "placement/plain_logs.h"

namespace shield {
namespace {

jlong DefaultEnv(JNIEnv* /*env*/, jclass /*type*/) {
  return reinterpret_cast<jlong>(rocksdb::Env::Default());
}

// Encrypt and Place complete it.
jlong Open(JNIEnv* env, jclass /*type*/, jobject lazy_storage, jobject open_databases) {
  return reinterpret_cast<jlong>(
      new Engine{.remote = std::make_shared<RemoteFileSystem>(env, lazy_storage),
                 .watcher = std::make_shared<JavaWatcher>(env, open_databases)});
}

void Encrypt(JNIEnv* env, jclass /*type*/, jlong handle, jobject key_bridge, jboolean tracks_files,
             jbyteArray store, jboolean chacha, jboolean read_plaintext, jboolean salvage,
             jlong max_key_age_seconds, jint wal_buffer_bytes, jlong wal_buffer_millis,
             jint threads, jint batch_bytes) {
  Engine& engine = *FromHandle<Engine>(handle);
  engine.key_source =
      std::make_shared<JavaKeySource>(env->NewGlobalRef(key_bridge), tracks_files == JNI_TRUE);
  engine.settings = {.key_source = engine.key_source,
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

// `locations` are the root, and those of kPlacedKinds.
void PlaceFiles(JNIEnv* env, jclass /*type*/, jlong handle, jobjectArray locations,
                jboolean trusted, jboolean logs_required, jboolean map_wals,
                jbyteArray cache_folder, jlong cache_bytes) {
  Engine& engine = *FromHandle<Engine>(handle);
  std::shared_ptr<rocksdb::FileSystem> remote = engine.remote;
  if (cache_folder != nullptr) {
    const Status status = PageCache::Open(FromJava(env, cache_folder), cache_bytes, &engine.cache);
    if (Throws(env, ToIoStatus("The table cache", status))) {
      return;
    }
    remote = std::make_shared<CachingFileSystem>(remote, engine.cache);
  }
  const auto local = LocalFileSystem(map_wals == JNI_TRUE);
  Placement placement{.salvage = engine.settings.salvage,
                      .logs_required = logs_required == JNI_TRUE};
  engine.unplaced = std::make_shared<PlacingFileSystem>(local, engine.remote, placement);
  placement.root = FromJava(env, locations, 0);
  engine.rooted = std::make_shared<PlacingFileSystem>(local, engine.remote, placement);
  for (jsize kind = 0; std::cmp_less(kind, placement.kinds.size()); ++kind) {
    placement.kinds.at(kind) = FromJava(env, locations, kind + 1);
  }
  placement.trusted = trusted == JNI_TRUE;
  engine.placed = std::make_shared<PlacingFileSystem>(local, remote, placement);
}

// After PlaceFiles. Without a `bridge`, the trusted volume takes the anchor's place.
void KeepFresh(JNIEnv* env, jclass /*type*/, jlong handle, jobject bridge, jlong window_millis,
               jboolean plain_logs) {
  Engine& engine = *FromHandle<Engine>(handle);
  const Places& places = engine.placed->places();
  engine.anchor = bridge == nullptr ? nullptr : std::make_shared<JavaAnchor>(env, bridge);
  engine.anchoring = std::make_shared<Anchoring>(
      Anchoring{.settings = {.anchor = engine.anchor,
                             .window = std::chrono::milliseconds(window_millis),
                             .logs_required = places.logs_required()},
                .places = places});
  engine.writes_plain_logs = plain_logs == JNI_TRUE;
}

// A null `name` gives the Env that anchors no database of its own.
jobject NewEnv(JNIEnv* env, jclass /*type*/, jlong handle, jbyteArray name, jbyteArray wal_folder) {
  const Engine& engine = *FromHandle<Engine>(handle);
  std::shared_ptr<rocksdb::FileSystem> top;
  if (engine.anchoring == nullptr) {
    top = engine.Encrypting(engine.placed);
  } else {
    const auto files = std::make_shared<EncryptingFileSystem>(engine.placed, engine.settings);
    top = files;
    if (engine.anchor == nullptr) {
      top = std::make_shared<PlainLogs>(files, engine.writes_plain_logs);
    }
    // Salvage goes without pins, and leaves a manifest that must be accepted.
    if (!engine.settings.salvage) {
      top = std::make_shared<AnchoringFileSystem>(
          top, files,
          name == nullptr
              ? std::make_unique<Databases>(*engine.anchoring)
              : std::make_unique<Databases>(*engine.anchoring, files, FromJava(env, name),
                                            FromJava(env, wal_folder)));
    }
  }
  return NewShieldEnv(env,
                      std::make_shared<WatchingFileSystem>(top, engine.placed, engine.watcher));
}

jobject NewBackupEnv(JNIEnv* env, jclass /*type*/, jlong handle) {
  const Engine& engine = *FromHandle<Engine>(handle);
  return NewShieldEnv(env, engine.Encrypting(engine.rooted));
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

void Offload(JNIEnv* env, jclass /*type*/, jlong handle, jlong options_handle,
             jboolean with_family_options, jobject offloader) {
  const Engine& engine = *FromHandle<Engine>(handle);
  rocksdb::DBOptions* const options = with_family_options == JNI_TRUE
                                          ? FromHandle<rocksdb::Options>(options_handle)
                                          : FromHandle<rocksdb::DBOptions>(options_handle);
  engine.watcher->Start();
  options->compaction_service =
      std::make_shared<JavaCompactionService>(env, offloader, engine.watcher);
}

jlongArray Counters(JNIEnv* env, jclass /*type*/, jlong handle) {
  const Engine& engine = *FromHandle<Engine>(handle);
  const Traffic& traffic = *engine.settings.traffic;
  return ToJava(env, {traffic.bytes_encrypted.Sum(), traffic.bytes_decrypted.Sum(),
                      engine.cache ? engine.cache->hits() : 0, DamageReports()});
}

jlong Share(JNIEnv* /*env*/, jclass /*type*/, jlong handle) {
  return reinterpret_cast<jlong>(new Engine(*FromHandle<Engine>(handle)));
}

void Free(JNIEnv* /*env*/, jclass /*type*/, jlong handle) { delete FromHandle<Engine>(handle); }

void Close(JNIEnv* env, jclass /*type*/, jlong handle) {
  const std::unique_ptr<Engine> engine(FromHandle<Engine>(handle));
  if (engine->key_source != nullptr) {
    engine->key_source->Close(env);
  }
  if (engine->anchor != nullptr) {
    engine->anchor->Close();
  }
  engine->watcher->Close();
  engine->remote->Close();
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
      Method("place", "(J[[BZZZ[BJ)V", PlaceFiles),
      Method("keepFresh", "(JLorg/shieldkv/rocksdb/internal/AnchorBridge;JZ)V", KeepFresh),
      Method("newEnv", "(J[B[B)Lorg/rocksdb/Env;", NewEnv),
      Method("newBackupEnv", "(J)Lorg/rocksdb/Env;", NewBackupEnv),
      Method("setEnv", "(JZJ)V", SetEnv),
      Method("refusal", "(JJZ)[B", Refusal),
      Method("offload", "(JJZLorg/shieldkv/rocksdb/internal/offload/Offloader;)V", Offload),
      Method("counters", "(J)[J", Counters),
      Method("share", "(J)J", Share),
      Method("free", "(J)V", Free),
      Method("close", "(J)V", Close),
  };
  return Register(env, "org/shieldkv/rocksdb/internal/NativeEngine", methods);
}

}  // namespace shield
