#pragma once

#include <cstdlib>

namespace shield {

inline void Require(bool condition) {
  if (!condition) {
    std::abort();
  }
}

}  // namespace shield
