#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "integrity/pin.h"

namespace shield {

// What the files of one open database must be, as its writer or a follower knows it. Thread-safe.
class View : public std::enable_shared_from_this<View> {
 public:
  using IOStatus = rocksdb::IOStatus;

  View() = default;
  View(const View&) = delete;
  View& operator=(const View&) = delete;
  virtual ~View() = default;

  virtual std::shared_ptr<const Site> site() const = 0;
  // Starts an open or a catch-up. `manifest` is 0 if there is no database. Unless `must_descend`,
  // it may be another database than before.
  virtual IOStatus Current(bool must_descend, bool with_logs, uint64_t* manifest) = 0;
  // The write-ahead logs that go with that manifest.
  virtual IOStatus Logs(std::vector<std::string>* names) = 0;
  // The same as far as they are known, without any check.
  virtual std::vector<std::string> KnownLogs() = 0;
  // Empty if no such file may be read. The pin may say that the file is gone.
  virtual std::optional<Pin> Find(const std::string& name) = 0;
  // Whether an open would need the file.
  virtual bool Needs(const std::string& name) = 0;

  // Opens and checks a file. One that is missing and no longer needed is "path not found", which a
  // secondary instance passes over.
  IOStatus Open(const std::string& path, const rocksdb::FileOptions& options, OpenedFile* file,
                Pin* pin);
  // Makes the same distinction in the `status` of a later read.
  IOStatus UnlessLost(const std::string& path, const IOStatus& status);

 private:
  // Learns what a writer in another process has done meanwhile.
  virtual IOStatus Refresh() { return {}; }
  // Hands over a file that is open already, if there is one.
  virtual std::optional<OpenedFile> TakeOpened(const std::string& /*name*/) { return std::nullopt; }
  virtual void NoteChecked(const std::string& /*name*/) {}
};

}  // namespace shield
