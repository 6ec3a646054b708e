#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "crypto/primitives.h"
#include "format/header.h"

namespace shield {

// The keys of files that must open whether or not the key source answers. Thread-safe, and must be
// owned by a shared_ptr.
class HeldKeys : public std::enable_shared_from_this<HeldKeys> {
 public:
  using Hold = std::shared_ptr<const FileKeys>;

  // `keys` are what `header` has unlocked. They are known for as long as `hold` is kept.
  Status Add(const Header& header, const FileKeys& keys, Hold* hold);
  // Null unless they are held for this very header.
  Hold Find(const Header& header) const;

 private:
  mutable std::mutex mutex_;
  // By the digest of the header.
  std::multimap<Digest, std::weak_ptr<const FileKeys>> keys_;
};

}  // namespace shield
