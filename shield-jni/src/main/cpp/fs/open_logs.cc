#include "fs/open_logs.h"

#include "fs/file_names.h"

namespace shield {

// Any other file gets number 0, which RocksDB gives to no log.
OpenLogs::Name OpenLogs::NameOf(const std::string& path) {
  return {std::string(Folder(path)), WalNumber(path).value_or(0)};
}

void OpenLogs::Add(const std::string& path, std::shared_ptr<BufferedLog> log) {
  if (Name name = NameOf(path); name.second != 0) {
    const std::scoped_lock lock(mutex_);
    logs_[std::move(name)] = std::move(log);
  }
}

void OpenLogs::Remove(const std::string& path, const BufferedLog* log) {
  const std::scoped_lock lock(mutex_);
  const auto found = logs_.find(NameOf(path));
  if (found != logs_.end() && (log == nullptr || found->second.get() == log)) {
    logs_.erase(found);
  }
}

std::shared_ptr<BufferedLog> OpenLogs::Find(const std::string& path) const {
  const std::scoped_lock lock(mutex_);
  const auto found = logs_.find(NameOf(path));
  return found == logs_.end() ? nullptr : found->second;
}

bool OpenLogs::IsReplaced(const std::string& path) const {
  const Name name = NameOf(path);
  const std::scoped_lock lock(mutex_);
  const auto next = logs_.upper_bound(name);
  return next != logs_.end() && next->first.first == name.first;
}

OpenLogs::Entry OpenLogs::Predecessor(const std::string& path) const {
  const Name name = NameOf(path);
  const std::scoped_lock lock(mutex_);
  for (auto older = std::make_reverse_iterator(logs_.lower_bound(name));
       older != logs_.rend() && older->first.first == name.first; ++older) {
    if (older->second->length() > 0) {
      return {older->first.second, older->second};
    }
  }
  return {};
}

}  // namespace shield
