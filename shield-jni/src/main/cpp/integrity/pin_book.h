#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "integrity/pin.h"

namespace shield {

// All that a writer's manifest should pin, and which of that it does not yet. Thread-safe.
class PinBook {
 public:
  void Put(const std::string& name, const Pin& pin) {
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = pins_.try_emplace(name, pin);
    if (is_new || entry->second != pin) {
      unwritten_[name] = entry->second = pin;
    }
  }

  // The manifest need not say so: its own records tell which files are live.
  void Erase(const std::string& name) {
    const std::scoped_lock lock(mutex_);
    pins_.erase(name);
    unwritten_.erase(name);
  }

  std::optional<Pin> Find(const std::string& name) const {
    const std::scoped_lock lock(mutex_);
    const auto found = pins_.find(name);
    return found == pins_.end() ? std::nullopt : std::optional(found->second);
  }

  Pins All() const {
    const std::scoped_lock lock(mutex_);
    return pins_;
  }

  // For the next record of a manifest, or with `all` for a new one.
  Pins TakeUnwritten(bool all) {
    const std::scoped_lock lock(mutex_);
    const Pins unwritten = std::exchange(unwritten_, {});
    return all ? pins_ : unwritten;
  }

 private:
  mutable std::mutex mutex_;
  Pins pins_;
  Pins unwritten_;
};

}  // namespace shield
