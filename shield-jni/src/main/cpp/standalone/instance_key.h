#pragma once

#include <memory>
#include <string>

#include "format/key_source.h"

namespace shield {

// Wraps data keys under `key`, with the ids of docs/design/formats/keys.md. Only a derived key is
// kept.
Status NewInstanceKey(const Key& key, std::string store, std::shared_ptr<KeySource>* result);

}  // namespace shield
