#include "jni/known_envs.h"

#include <map>
#include <mutex>
#include <set>

#include "fs/option_checks.h"

namespace shield {
namespace {

struct KnownEnvs {
  std::mutex mutex;
  std::set<const rocksdb::Env*> addresses;
  std::map<const rocksdb::FileSystem*, KnownEnv> by_layer;
};

// Never destroyed, since threads go on while the process exits.
KnownEnvs& AllKnownEnvs() {
  static auto* const all = new KnownEnvs();
  return *all;
}

}  // namespace

void AddKnownEnv(const rocksdb::Env& env, const KnownEnv& known) {
  KnownEnvs& all = AllKnownEnvs();
  const std::scoped_lock lock(all.mutex);
  all.addresses.insert(&env);
  all.by_layer[EncryptingLayerOf(env)] = known;
}

bool IsKnownEnv(const rocksdb::Env* env) {
  KnownEnvs& all = AllKnownEnvs();
  const std::scoped_lock lock(all.mutex);
  return all.addresses.contains(env);
}

std::optional<KnownEnv> ShieldUnder(const rocksdb::Env* env) {
  const rocksdb::FileSystem* const layer = env == nullptr ? nullptr : EncryptingLayerOf(*env);
  if (layer == nullptr) {
    return std::nullopt;
  }
  KnownEnvs& all = AllKnownEnvs();
  const std::scoped_lock lock(all.mutex);
  const auto found = all.by_layer.find(layer);
  return found == all.by_layer.end() ? KnownEnv{.owner = layer} : found->second;
}

}  // namespace shield
