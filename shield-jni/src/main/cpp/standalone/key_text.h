#pragma once

#include <string>
#include <string_view>

#include "crypto/secret.h"
#include "status.h"

// Keys as people save them. Errors name the setting, and neither the path nor the content: a key is
// sometimes pasted where its path belongs.
namespace shield {

// The content of a small file that holds a secret.
class KeyFile {
 public:
  Status Read(std::string_view setting, const std::string& path);
  Bytes bytes() const { return content_.Expose().first(size_); }

 private:
  Secret<1024> content_;
  size_t size_ = 0;
};

// 256 bits, raw, in hexadecimal or in base64, as Java's InstanceKeyEncoding reads them.
Status ParseInstanceKey(Bytes content, Key* key);

// 128, 192 or 256 bits in hexadecimal.
Status ParseEncfsKey(Bytes content, Key* key, size_t* size);

}  // namespace shield
