#include "jni/known_envs.h"

#include <rocksdb/file_system.h>

#include <mutex>
#include <unordered_set>

namespace shield {
namespace {

struct KnownEnvs {
  std::mutex mutex;
  std::unordered_set<const rocksdb::Env*> addresses;
};

// Never destroyed, since threads go on while the process exits.
KnownEnvs& AllKnownEnvs() {
  static auto* const all = new KnownEnvs();
  return *all;
}

}  // namespace

void AddKnownEnv(const rocksdb::Env* env) {
  KnownEnvs& all = AllKnownEnvs();
  const std::scoped_lock lock(all.mutex);
  all.addresses.insert(env);
}

bool IsKnownEnv(const rocksdb::Env* env) {
  KnownEnvs& all = AllKnownEnvs();
  const std::scoped_lock lock(all.mutex);
  return all.addresses.contains(env);
}

std::optional<KnownEnv> ShieldUnder(const rocksdb::Env* env) {
  const KnownEnv* const known =
      env == nullptr ? nullptr : env->GetFileSystem()->GetOptions<KnownEnv>();
  return known == nullptr ? std::nullopt : std::optional(*known);
}

}  // namespace shield
