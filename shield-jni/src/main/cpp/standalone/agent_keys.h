#pragma once

#include <memory>
#include <string>

#include "format/key_source.h"

namespace shield {

// Gets keys from 'shield agent', by the protocol of docs/design/formats/keys.md. The agent must
// answer now. Each later request has a connection of its own, so it may be restarted at any time.
Status ConnectToAgent(std::string socket_path, std::string store,
                      std::shared_ptr<KeySource>* result);

}  // namespace shield
