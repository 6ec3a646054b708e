#pragma once

#include <mutex>

#include "integrity/survey.h"
#include "integrity/view.h"

namespace shield {

// The view of read-only and secondary instances, which is that of their last survey.
class Follower final : public View {
 public:
  Follower(const Site& site, std::shared_ptr<const Copies> copies)
      : site_(std::make_shared<Site>(site)), survey_(Survey::For(site, std::move(copies))) {}

  std::shared_ptr<const Site> site() const override;
  IOStatus Current(bool must_descend, bool with_logs, uint64_t* manifest) override;
  IOStatus Logs(std::vector<std::string>* names) override;
  std::vector<std::string> KnownLogs() override;
  std::optional<Pin> Find(const std::string& name) override;
  bool Needs(const std::string& name) override;

  // Until it is `certain`, the folder is a guess, and a failure there is not reported.
  void SetWalFolder(const std::string& folder, bool certain);
  std::optional<Life> life() const;
  // See Survey::Succeed.
  void Succeed(const std::optional<Life>& life, Pins pins);

 private:
  IOStatus Refresh() override;
  std::optional<OpenedFile> TakeOpened(const std::string& name) override;

  mutable std::mutex mutex_;
  std::shared_ptr<const Site> site_;
  Survey survey_;
  bool knows_wal_folder_ = false;
  // Whether the logs were surveyed together with the manifest that RocksDB was given.
  bool has_logs_ = false;
  // What that manifest said.
  uint64_t oldest_log_ = 0;
};

}  // namespace shield
