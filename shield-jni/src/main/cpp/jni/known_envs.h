#pragma once

#include <rocksdb/env.h>

#include <optional>

// What the wrappers know of SHIELD's Envs, whichever copy of this library made them. Thread-safe.
namespace shield {

struct KnownEnv {
  // Equal for the Envs of one ShieldEnv.
  const void* owner = nullptr;
  bool salvage = false;
};

// `env` encrypts, and is never freed.
void AddKnownEnv(const rocksdb::Env& env, const KnownEnv& known);

// Goes by the address alone, since options may still point to an Env that was closed.
bool IsKnownEnv(const rocksdb::Env* env);

// Empty unless `env` is SHIELD's, or passes its files on to one that is.
std::optional<KnownEnv> ShieldUnder(const rocksdb::Env* env);

}  // namespace shield
