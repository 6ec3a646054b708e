#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "bytes.h"

namespace shield {

// Working memory of the calling thread, so that hot paths do not allocate and idle files hold no
// buffers. It is valid until the thread next asks with the same `Owner`, and callers bound `size`.
template <typename Owner>
MutableBytes ThreadBuffer(size_t size) {
  // The span has no destructor, so a file can still be closed while the thread is exiting.
  thread_local MutableBytes buffer;
  if (buffer.size() < size) {
    struct Release {
      ~Release() { delete[] std::exchange(buffer, {}).data(); }
    };
    thread_local const Release release;
    delete[] std::exchange(buffer, {new uint8_t[size], size}).data();
  }
  return buffer.first(size);
}

}  // namespace shield
