#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "crypto/aead.h"
#include "format/chunked_writer.h"
#include "format/key_source.h"
#include "fs/buffered_log.h"
#include "fs/traffic.h"

namespace shield {

// docs/reference/settings.md describes the values. File systems that are made from copies of one
// EncryptionSettings share its key source, threads and counters.
struct EncryptionSettings {
  std::shared_ptr<KeySource> key_source;
  std::string store = "default";
  Cipher cipher = Cipher::kAes256Gcm;
  bool read_plaintext = false;
  bool salvage = false;
  // Zero for no limit.
  std::chrono::seconds max_key_age{0};
  WalBuffering wal_buffering;
  Batching batching;

  std::shared_ptr<Traffic> traffic = std::make_shared<Traffic>();
};

}  // namespace shield
