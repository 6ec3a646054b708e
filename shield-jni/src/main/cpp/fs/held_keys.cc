#include "fs/held_keys.h"

namespace shield {

Status HeldKeys::Add(const Header& header, const FileKeys& keys, Hold* hold) {
  Digest digest{};
  SHIELD_RETURN_IF_ERROR(Sha256(header.bytes(), &digest));
  std::unique_lock lock(mutex_);
  const auto entry = keys_.emplace(digest, Hold());
  const Hold added(new FileKeys(keys), [self = shared_from_this(), entry](const FileKeys* dropped) {
    delete dropped;
    const std::scoped_lock erasing(self->mutex_);
    self->keys_.erase(entry);
  });
  entry->second = added;
  lock.unlock();
  *hold = added;
  return {};
}

HeldKeys::Hold HeldKeys::Find(const Header& header) const {
  const std::scoped_lock lock(mutex_);
  Digest digest{};
  if (keys_.empty() || !Sha256(header.bytes(), &digest).ok()) {
    return nullptr;
  }
  const auto found = keys_.find(digest);
  return found == keys_.end() ? nullptr : found->second.lock();
}

}  // namespace shield
