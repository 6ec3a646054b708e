#pragma once

#include <string>
#include <string_view>

#include "crypto/secret.h"
#include "status.h"

namespace shield {

// Gives the data keys of one store. It is asked when a file is created or opened, from any thread.
class KeySource {
 public:
  virtual ~KeySource() = default;

  // Makes a fresh key. `id` must resolve from then on, also after a crash.
  virtual Status Issue(std::string* id, Key* key) = 0;
  // `id` comes from untrusted storage.
  virtual Status Resolve(std::string_view id, Key* key) = 0;

  // Whether the source keeps something for each file, and so wants Release.
  virtual bool TracksFiles() const { return false; }
  // The last name of the file under `id` is durably gone. Nothing has authenticated `id`.
  virtual void Release(std::string_view /*id*/) {}
};

}  // namespace shield
