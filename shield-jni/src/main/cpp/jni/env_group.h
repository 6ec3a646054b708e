#pragma once

#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include <functional>
#include <memory>
#include <vector>

#include "jni/known_envs.h"

namespace shield {

// The Envs of one ShieldEnv. Thread-safe, and must be owned by a shared_ptr.
//
// RocksJava copies an Env's bare pointer into options, databases and backup engines whose lifetimes
// cannot be known here, so an Env is never freed. It is only a stub, though. It has file systems
// while a database is open on it or a call is under way, and fails each call after the group's end.
class EnvGroup : public std::enable_shared_from_this<EnvGroup> {
 public:
  using NewFiles = std::function<std::shared_ptr<rocksdb::FileSystem>()>;

  // The unencrypted baseline of benchmarks has no `known`.
  explicit EnvGroup(std::optional<KnownEnv> known) : known_(known) {}

  // Not after Close. The files that `new_files` opens must not depend on its result.
  const rocksdb::Env* Add(NewFiles new_files);

  // Lets no further writer open a database. The group ends, and calls `on_end`, once none is open.
  void Close(std::function<void()> on_end);

 private:
  class Stub;

  void EndIfUnused();

  std::optional<KnownEnv> known_;
  std::vector<Stub*> stubs_;
  // Locks, and column families.
  size_t uses_ = 0;
  // Set from Close until the end.
  std::function<void()> on_end_;
};

}  // namespace shield
