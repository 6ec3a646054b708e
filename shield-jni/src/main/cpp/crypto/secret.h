#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "bytes.h"

namespace shield {

// Zeroes memory in a way that the compiler cannot drop.
void Wipe(MutableBytes bytes);

// Key material. Every copy is wiped when it is destroyed.
template <size_t kSize>
class Secret {
 public:
  Secret() = default;
  Secret(const Secret&) = default;
  Secret& operator=(const Secret&) = default;
  ~Secret() { Wipe(bytes_); }

  Bytes Expose() const { return bytes_; }
  MutableBytes ExposeForWriting() { return bytes_; }

 private:
  std::array<uint8_t, kSize> bytes_{};
};

inline constexpr size_t kKeyBytes = 32;
using Key = Secret<kKeyBytes>;

}  // namespace shield
