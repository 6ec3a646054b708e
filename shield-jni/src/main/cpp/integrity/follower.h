#pragma once

#include <mutex>
#include <set>

#include "integrity/survey.h"
#include "integrity/view.h"

namespace shield {

// The view of read-only and secondary instances, which is that of their last survey.
class Follower final : public View {
 public:
  Follower(const Site& site, std::shared_ptr<const Copies> copies)
      : site_(std::make_shared<Site>(site)), survey_(Survey::For(site, std::move(copies))) {}

  std::shared_ptr<const Site> site() const override;
  IOStatus Current(bool must_descend, uint64_t* manifest) override;
  IOStatus Logs(std::vector<std::string>* names) override;
  std::vector<std::string> KnownLogs() override;
  std::optional<Pin> Find(const std::string& name) override;
  bool Needs(const std::string& name) override;

  void SetWalFolder(const std::string& folder);
  // See Survey::Succeed.
  void Succeed(const std::optional<Life>& life, Pins pins);

 private:
  IOStatus Refresh() override;

  mutable std::mutex mutex_;
  std::shared_ptr<const Site> site_;
  Survey survey_;
  // What the manifest said of the logs when RocksDB was told its name.
  uint64_t oldest_log_ = 0;
  std::set<uint64_t> pinned_logs_;
};

}  // namespace shield
