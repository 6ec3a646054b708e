#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "format/log_writer.h"

namespace shield {

// A write-ahead log, and how long it was when the next one received its first record.
struct WalEnd {
  uint64_t number;
  uint64_t length;
};

// The write-ahead logs that are being written through one or more file systems. Thread-safe.
class OpenLogs {
 public:
  // `writer` must stay alive until it is removed.
  void Add(const std::string& path, const LogWriter* writer);
  // With a null `writer`, forgets whichever has that path.
  void Remove(const std::string& path, const LogWriter* writer = nullptr);

  // Saves reading the unsynced part of the log.
  std::optional<uint64_t> Length(const std::string& path) const;
  // Whether a newer log is open in the same folder.
  bool IsReplaced(const std::string& path) const;
  // The newest of the older open logs in the same folder that hold anything.
  std::optional<WalEnd> Predecessor(const std::string& path) const;

 private:
  // A folder and a log's number.
  using Name = std::pair<std::string, uint64_t>;

  static Name NameOf(const std::string& path);

  mutable std::mutex mutex_;
  std::map<Name, const LogWriter*> writers_;
};

}  // namespace shield
