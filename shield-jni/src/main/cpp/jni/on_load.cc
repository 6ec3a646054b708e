#include <jni.h>

#include "crypto/primitives.h"
#include "fs/rocksdb_versions.h"
#include "jni/java_anchor.h"
#include "jni/java_call.h"
#include "jni/java_key_source.h"
#include "jni/java_offloading.h"
#include "jni/natives.h"
#include "jni/remote_file_system.h"
#include "jni/rocks_env.h"

// The library's only exported symbol.
extern "C" JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  void* attached = nullptr;
  if (vm->GetEnv(&attached, JNI_VERSION_10) != JNI_OK) {
    return JNI_ERR;
  }
  auto* const env = static_cast<JNIEnv*>(attached);
#if SHIELD_ROCKSDB_11
  if (!shield::RegisterNativeJobs(env) || !shield::RegisterNativeTables(env)) {
    return JNI_ERR;
  }
#endif
  const bool ready = shield::InitPrivateOpenSsl().ok() && shield::JavaKeySource::Init(env) &&
                     shield::InitRocksEnv(env) && shield::JavaObject::Init(env) &&
                     shield::RemoteFileSystem::Init(env) && shield::InitJavaOffloading(env) &&
                     shield::JavaAnchor::Init(env) && shield::RegisterNativeFolder(env) &&
                     shield::RegisterNativeEngine(env) && shield::RegisterDatabaseLock(env) &&
                     shield::RegisterNativeVersions(env) && shield::RegisterNativeWrappers(env) &&
                     shield::JavaCall::Init(vm);
  return ready ? JNI_VERSION_10 : JNI_ERR;
}
