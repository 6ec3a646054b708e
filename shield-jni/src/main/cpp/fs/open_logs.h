#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "fs/buffered_log.h"

namespace shield {

// The write-ahead logs that are being written through one or more file systems. Thread-safe.
class OpenLogs {
 public:
  struct Entry {
    uint64_t number = 0;
    std::shared_ptr<BufferedLog> log;
  };

  // Ignores other files.
  void Add(const std::string& path, std::shared_ptr<BufferedLog> log);
  // With a null `log`, forgets whichever has that path.
  void Remove(const std::string& path, const BufferedLog* log = nullptr);

  // Null if it is not open.
  std::shared_ptr<BufferedLog> Find(const std::string& path) const;
  // Whether a newer log is open in the same folder.
  bool IsReplaced(const std::string& path) const;
  // The newest of the older logs in the same folder that hold anything, and were open at some time
  // since this one was. An empty entry if there is none.
  Entry Predecessor(const std::string& path) const;

 private:
  // A folder and a log's number.
  using Name = std::pair<std::string, uint64_t>;

  struct Open {
    std::shared_ptr<BufferedLog> log;
    // The newest of the older logs that were closed with content while this one was open.
    Entry last_closed;
  };

  static Name NameOf(const std::string& path);

  mutable std::mutex mutex_;
  std::map<Name, Open> logs_;
};

}  // namespace shield
