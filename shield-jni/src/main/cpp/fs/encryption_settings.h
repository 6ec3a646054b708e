#pragma once

#include <memory>
#include <string>

#include "crypto/aead.h"
#include "format/key_source.h"

namespace shield {

// docs/settings.md describes these.
struct EncryptionSettings {
  std::shared_ptr<KeySource> key_source;
  std::string store = "default";
  Cipher cipher = Cipher::kAes256Gcm;
  bool read_plaintext = false;
  bool salvage = false;
};

}  // namespace shield
