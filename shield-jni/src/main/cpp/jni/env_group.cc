#include "jni/env_group.h"

#include <mutex>
#include <utility>

#include "jni/forwarding_file_system.h"

namespace shield {
namespace {

// It guards all groups and stubs, which keeps a stub small. Nothing that calls Java runs under it.
std::mutex groups_mutex;

}  // namespace

class EnvGroup::Stub final : public ForwardingFileSystem {
 public:
  struct Route {
    std::shared_ptr<EnvGroup> group;
    NewFiles new_files;
    size_t uses = 0;
    // Null unless there are uses.
    std::shared_ptr<FileSystem> files;
  };

  explicit Stub(Route route) : route_(std::make_unique<Route>(std::move(route))) {
    if (std::optional<KnownEnv>& known = route_->group->known_) {
      known->owner = known->owner == nullptr ? this : known->owner;
      known_ = *known;
    }
  }

  const char* Name() const override { return "ShieldEnv"; }
  const void* GetOptionsPtr(const std::string& name) const override {
    return known_.owner != nullptr && name == KnownEnv::kName() ? &known_ : nullptr;
  }

  rocksdb::Status RegisterDbPaths(const std::vector<std::string>& paths) override {
    return Begin(false, "RocksDB", [&](FileSystem& files) { return files.RegisterDbPaths(paths); });
  }
  rocksdb::Status UnregisterDbPaths(const std::vector<std::string>& paths) override {
    return End(Target()->UnregisterDbPaths(paths));
  }
  IOStatus LockFile(Path path, Io options, rocksdb::FileLock** lock, Debug dbg) override {
    return Begin(true, path,
                 [&](FileSystem& files) { return files.LockFile(path, options, lock, dbg); });
  }
  IOStatus UnlockFile(rocksdb::FileLock* lock, Io options, Debug dbg) override {
    return End(Target()->UnlockFile(lock, options, dbg));
  }

  std::unique_ptr<Route> TakeRoute() { return std::move(route_); }

 private:
  std::shared_ptr<FileSystem> Target() const override {
    const std::scoped_lock lock(groups_mutex);
    if (route_ == nullptr) {
      return nullptr;
    }
    return route_->files != nullptr ? route_->files : route_->new_files();
  }

  // Counts a use, unless `call` fails. RocksDB ends only those that it has begun.
  template <typename Call>
  std::invoke_result_t<Call, FileSystem&> Begin(bool is_new, std::string_view subject, Call call) {
    std::unique_lock lock(groups_mutex);
    if (route_ == nullptr || (is_new && route_->group->on_end_)) {
      return Closed(subject);
    }
    ++route_->group->uses_;
    if (route_->uses++ == 0) {
      route_->files = route_->new_files();
    }
    lock.unlock();
    auto status = call(*Target());
    return status.ok() ? status : End(status);
  }

  template <typename Result>
  Result End(Result status) {
    std::unique_lock lock(groups_mutex);
    const std::shared_ptr<EnvGroup> group = route_->group;
    const auto dropped = --route_->uses == 0 ? std::move(route_->files) : nullptr;
    --group->uses_;
    lock.unlock();
    group->EndIfUnused();
    return status;
  }

  KnownEnv known_;
  // Null after the end.
  std::unique_ptr<Route> route_;
};

const rocksdb::Env* EnvGroup::Add(NewFiles new_files) {
  const std::scoped_lock lock(groups_mutex);
  const auto stub = std::make_shared<Stub>(
      Stub::Route{.group = shared_from_this(), .new_files = std::move(new_files)});
  stubs_.push_back(stub.get());
  return rocksdb::NewCompositeEnv(stub).release();
}

void EnvGroup::Close(std::function<void()> on_end) {
  {
    const std::scoped_lock lock(groups_mutex);
    on_end_ = std::move(on_end);
  }
  EndIfUnused();
}

void EnvGroup::EndIfUnused() {
  std::vector<std::unique_ptr<Stub::Route>> routes;
  std::unique_lock lock(groups_mutex);
  if (uses_ > 0 || !on_end_) {
    return;
  }
  for (Stub* const stub : std::exchange(stubs_, {})) {
    routes.push_back(stub->TakeRoute());
  }
  const std::function<void()> on_end = std::exchange(on_end_, nullptr);
  lock.unlock();
  on_end();
}

}  // namespace shield
