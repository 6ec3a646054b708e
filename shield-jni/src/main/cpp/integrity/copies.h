#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "integrity/pin.h"
#include "placement/places.h"

namespace shield {

// Remembers the files that this process has written outside any open database, so that a copy can
// be pinned when it commits. It forgets a file after kLifetime later ones. Thread-safe.
class Copies {
 public:
  static constexpr uint64_t kLifetime = 250000;

  explicit Copies(Places places) : places_(std::move(places)) {}

  void Put(const std::string& path, const Pin& pin, bool is_exported = false);
  std::optional<Pin> Find(const std::string& path) const;
  std::optional<Pin> FindExported(const std::string& path) const;
  // These two forget what they return.
  std::optional<Pin> Take(const std::string& path);
  Pins TakeFolder(const std::string& folder, uint64_t since = 0);
  // Files that are put from now on count as `since` this.
  uint64_t now() const;
  // The files that were written into the same folder as `manifest`, wherever they are now.
  // CURRENT must be among them.
  std::optional<Pins> Beside(const Pin& manifest) const;

 private:
  struct Entry {
    Pin pin;
    uint64_t time = 0;
    bool is_exported = false;
  };

  std::string KeyOf(const std::string& path) const;
  Pins In(const std::string& prefix, uint64_t since) const;

  const Places places_;
  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  uint64_t time_ = 0;
};

}  // namespace shield
