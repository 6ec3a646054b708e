#pragma once

#include <rocksdb/env.h>

#include <optional>

// What the wrappers know of SHIELD's Envs, whichever copy of this library made them. Thread-safe.
namespace shield {

// The file system of such an Env has it as an option. Other releases read it, so it only grows.
struct KnownEnv {
  static const char* kName() { return "ShieldKnownEnv"; }  // NOLINT(readability-identifier-naming)

  // Equal for the Envs of one ShieldEnv.
  const void* owner = nullptr;
  bool salvage = false;
};

// `env` encrypts, and is never freed.
void AddKnownEnv(const rocksdb::Env* env);

// Goes by the address alone, since options may still point to an Env that was freed.
bool IsKnownEnv(const rocksdb::Env* env);

// Empty unless `env` is SHIELD's, or passes its files on to one that is.
std::optional<KnownEnv> ShieldUnder(const rocksdb::Env* env);

}  // namespace shield
