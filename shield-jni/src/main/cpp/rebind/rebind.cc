// A JVM loads one file for only one class loader. Each later one loads a copy of this small library
// instead, which hands it to the copy of libshieldjni.so that is in memory, and goes with it.

#include <dlfcn.h>
#include <jni.h>

// `path` is the one that the library was loaded from. Returns whether it has bound its natives.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" JNIEXPORT jboolean Java_org_shieldkv_rocksdb_internal_NativeLibrary_rebind(
    JNIEnv* env, jclass /*type*/, jstring path) {
  const char* const name = env->GetStringUTFChars(path, nullptr);
  if (name == nullptr) {
    return JNI_FALSE;
  }
  void* const library = dlopen(name, RTLD_NOW | RTLD_NOLOAD);
  env->ReleaseStringUTFChars(path, name);
  void* const entry = library == nullptr ? nullptr : dlsym(library, "JNI_OnLoad");
  JavaVM* vm = nullptr;
  const bool is_bound = entry != nullptr && env->GetJavaVM(&vm) == JNI_OK &&
                        reinterpret_cast<decltype(&JNI_OnLoad)>(entry)(vm, nullptr) != JNI_ERR;
  return is_bound ? JNI_TRUE : JNI_FALSE;
}
