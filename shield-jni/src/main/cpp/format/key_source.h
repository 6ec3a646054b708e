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
};

}  // namespace shield
