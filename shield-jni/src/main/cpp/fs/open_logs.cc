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
    logs_[std::move(name)] = {std::move(log)};
  }
}

void OpenLogs::Remove(const std::string& path, const BufferedLog* log) {
  const std::scoped_lock lock(mutex_);
  const auto found = logs_.find(NameOf(path));
  if (found == logs_.end() || (log != nullptr && found->second.log.get() != log)) {
    return;
  }
  // With manual flushing, a log may get its first record only after the one before it is closed.
  const Entry removed{found->first.second, found->second.log};
  const std::string folder = found->first.first;
  for (auto later = logs_.erase(found); later != logs_.end() && later->first.first == folder;
       ++later) {
    if (removed.log->length() > 0 && removed.number > later->second.last_closed.number) {
      later->second.last_closed = removed;
    }
  }
}

std::shared_ptr<BufferedLog> OpenLogs::Find(const std::string& path) const {
  const std::scoped_lock lock(mutex_);
  const auto found = logs_.find(NameOf(path));
  return found == logs_.end() ? nullptr : found->second.log;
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
  const auto found = logs_.find(name);
  if (found == logs_.end()) {
    return {};
  }
  const Entry& closed = found->second.last_closed;
  for (auto older = std::make_reverse_iterator(found);
       older != logs_.rend() && older->first.first == name.first &&
       older->first.second > closed.number;
       ++older) {
    if (older->second.log->length() > 0) {
      return {older->first.second, older->second.log};
    }
  }
  return closed;
}

}  // namespace shield
