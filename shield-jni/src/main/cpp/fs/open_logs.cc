#include "fs/open_logs.h"

#include "fs/file_names.h"

namespace shield {

// Any other file gets number 0, which RocksDB gives to no log.
OpenLogs::Name OpenLogs::NameOf(const std::string& path) {
  return {std::string(Folder(path)), WalNumber(path).value_or(0)};
}

void OpenLogs::Add(const std::string& path, const LogWriter* writer) {
  if (Name name = NameOf(path); name.second != 0) {
    const std::scoped_lock lock(mutex_);
    writers_[std::move(name)] = writer;
  }
}

void OpenLogs::Remove(const std::string& path, const LogWriter* writer) {
  const std::scoped_lock lock(mutex_);
  const auto found = writers_.find(NameOf(path));
  if (found != writers_.end() && (writer == nullptr || found->second == writer)) {
    writers_.erase(found);
  }
}

std::optional<uint64_t> OpenLogs::Length(const std::string& path) const {
  const std::scoped_lock lock(mutex_);
  const auto found = writers_.find(NameOf(path));
  return found == writers_.end() ? std::nullopt : std::optional(found->second->length());
}

bool OpenLogs::IsReplaced(const std::string& path) const {
  const Name name = NameOf(path);
  const std::scoped_lock lock(mutex_);
  const auto next = writers_.upper_bound(name);
  return next != writers_.end() && next->first.first == name.first;
}

std::optional<WalEnd> OpenLogs::Predecessor(const std::string& path) const {
  const Name name = NameOf(path);
  const std::scoped_lock lock(mutex_);
  for (auto older = std::make_reverse_iterator(writers_.lower_bound(name));
       older != writers_.rend() && older->first.first == name.first; ++older) {
    if (const uint64_t length = older->second->length(); length > 0) {
      return WalEnd{older->first.second, length};
    }
  }
  return std::nullopt;
}

}  // namespace shield
