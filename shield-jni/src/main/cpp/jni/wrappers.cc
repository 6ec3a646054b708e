#include "jni/wrappers.h"

#include <dlfcn.h>
#include <rocksdb/customizable.h>
#include <rocksdb/utilities/object_registry.h>

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "fs/read_failure.h"
#include "jni/java_call.h"
#include "jni/known_envs.h"
#include "jni/natives.h"
#include "jni/read_watch.h"
#include "jni/wrapped_native.h"

namespace shield {
namespace {

// As the JNI specification spells names in symbols.
std::string Mangled(std::string_view name) {
  std::string result;
  for (const char c : name) {
    const size_t escape = std::string_view("_;[").find(c);
    if (escape != std::string_view::npos) {
      result += "_" + std::to_string(escape + 1);
    } else {
      result += c == '/' ? '_' : c;
    }
  }
  return result;
}

// The search covers this library's dependencies, and so the one RocksJava that it is bound to.
void* FindOriginal(const WrappedNative& native) {
  const std::string_view signature = native.signature;
  const std::string name = "Java_org_rocksdb_" + Mangled(native.type) + "_" + Mangled(native.name);
  const std::string overload = name + "__" + Mangled(signature.substr(1, signature.find(')') - 1));
  void* const found = dlsym(RTLD_DEFAULT, overload.c_str());
  return found != nullptr ? found : dlsym(RTLD_DEFAULT, name.c_str());
}

std::string FullName(const WrappedNative& native) {
  return std::string(native.type) + "." + native.name + native.signature;
}

bool PutOver(JNIEnv* env, const WrappedNative& native) {
  const std::string type = std::string("org/rocksdb/") + native.type;
  const std::array methods{Method(native.name, native.signature, native.wrapper)};
  if (*native.original == nullptr || env->PushLocalFrame(1) != JNI_OK) {
    return false;
  }
  const bool registered = Register(env, type.c_str(), methods);
  env->PopLocalFrame(nullptr);
  return registered;
}

// What the first copy of this library does for all. The others may be of another release of
// SHIELD, so they use only the virtual methods, and those must stay as they are.
class Wrappers : public rocksdb::Customizable {
 public:
  static const char* Type() { return "ShieldWrappers"; }
  const char* Name() const override { return Type(); }

  // Returns the first native that RocksJava lacks, or nothing. Each copy calls it, since
  // RocksJava's classes can be loaded anew over a library that stayed mapped. Otherwise that
  // changes nothing.
  virtual std::string Install(JNIEnv* env) const {
    for (const WrappedNative& native : Table()) {
      if (!PutOver(env, native)) {
        env->ExceptionClear();
        return FullName(native);
      }
    }
    return {};
  }

  virtual std::string List() const {
    std::string lines;
    for (const WrappedNative& native : Table()) {
      lines += FullName(native) + "\n";
    }
    return lines;
  }

  virtual ReadFailureListener Listener() const { return ReadWatch::Note; }

  virtual void AddEnv(const rocksdb::Env* env) const { AddKnownEnv(env); }

 private:
  static const std::vector<WrappedNative>& Table() {
    static const auto* const table = [] {
      auto* const all = new std::vector<WrappedNative>();
      for (const auto& part : {WrappedReads(), WrappedOpens(), WrappedBackups(), WrappedSizes()}) {
        all->insert(all->end(), part.begin(), part.end());
      }
      for (const WrappedNative& native : *all) {
        *native.original = FindOriginal(native);
      }
      return all;
    }();
    return *table;
  }
};

// RocksDB's default registry exists once for each RocksJava library, and keeps the first object
// that it is given for a name. It does not own that object, so each copy does, for good.
const Wrappers& SharedWrappers() {
  static const auto* const shared = [] {
    const auto registry = rocksdb::ObjectRegistry::Default();
    const auto ours = std::make_shared<Wrappers>();
    return new std::shared_ptr<Wrappers>(
        registry->SetManagedObject(Wrappers::Type(), ours).ok()
            ? ours
            : registry->GetManagedObject<Wrappers>(Wrappers::Type()));
  }();
  return **shared;
}

jbyteArray InstallWrappers(JNIEnv* env, jclass /*type*/) {
  SetReadFailureListener(SharedWrappers().Listener());
  return ToJava(env, AsBytes(SharedWrappers().Install(env)));
}

jbyteArray ListWrappers(JNIEnv* env, jclass /*type*/) {
  return ToJava(env, AsBytes(SharedWrappers().List()));
}

}  // namespace

void ShowToWrappers(const rocksdb::Env* env) { SharedWrappers().AddEnv(env); }

bool RegisterNativeWrappers(JNIEnv* env) {
  const std::array methods{
      Method("install", "()[B", InstallWrappers),
      Method("table", "()[B", ListWrappers),
  };
  return Register(env, "org/shieldkv/rocksdb/internal/NativeWrappers", methods);
}

}  // namespace shield
