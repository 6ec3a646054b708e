#include "integrity/copies.h"

#include "crypto/primitives.h"
#include "fs/file_names.h"

namespace shield {

void Copies::Put(const std::string& path, const Pin& pin, bool is_exported) {
  const std::string key = KeyOf(path);
  const std::scoped_lock lock(mutex_);
  entries_[key] = {pin, ++time_, is_exported};
  if (time_ % (kLifetime / 4) == 0) {
    std::erase_if(entries_,
                  [this](const auto& entry) { return entry.second.time + kLifetime < time_; });
  }
}

std::optional<Pin> Copies::Find(const std::string& path) const {
  const std::string key = KeyOf(path);
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(key);
  return found == entries_.end() ? std::nullopt : std::optional(found->second.pin);
}

std::optional<Pin> Copies::FindExported(const std::string& path) const {
  const std::string key = KeyOf(path);
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(key);
  return found == entries_.end() || !found->second.is_exported ? std::nullopt
                                                               : std::optional(found->second.pin);
}

std::optional<Pin> Copies::Take(const std::string& path) {
  const std::string key = KeyOf(path);
  const std::scoped_lock lock(mutex_);
  const auto taken = entries_.extract(key);
  return taken.empty() ? std::nullopt : std::optional(taken.mapped().pin);
}

Pins Copies::TakeFolder(const std::string& folder, uint64_t since) {
  const std::string prefix = KeyOf(folder + "/");
  const std::scoped_lock lock(mutex_);
  Pins pins = In(prefix, since);
  for (const auto& [name, pin] : pins) {
    entries_.erase(prefix + name);
  }
  return pins;
}

uint64_t Copies::now() const {
  const std::scoped_lock lock(mutex_);
  return time_;
}

std::optional<Pins> Copies::Beside(const Pin& manifest) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [key, entry] : entries_) {
    if (EqualInConstantTime(entry.pin.token, manifest.token) &&
        entry.pin.length == manifest.length) {
      // A restore that has failed does not get that far.
      Pins pins = In(std::string(Folder(key)), 0);
      return pins.contains("CURRENT") ? std::optional(std::move(pins)) : std::nullopt;
    }
  }
  return std::nullopt;
}

// The second slash keeps the files of a folder together, and apart from those of its subfolders.
std::string Copies::KeyOf(const std::string& path) const {
  return places_.Canonical(FolderOrDot(path)) + "//" + std::string(BaseName(path));
}

Pins Copies::In(const std::string& prefix, uint64_t since) const {
  Pins pins;
  for (auto entry = entries_.lower_bound(prefix);
       entry != entries_.end() && entry->first.starts_with(prefix); ++entry) {
    if (entry->second.time > since) {
      pins.emplace_hint(pins.end(), BaseName(entry->first), entry->second.pin);
    }
  }
  return pins;
}

}  // namespace shield
