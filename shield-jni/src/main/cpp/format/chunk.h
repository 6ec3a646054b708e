#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "format/header.h"

// The geometry of the chunked layout of docs/design/formats/files.md.
namespace shield {

inline constexpr size_t kChunkBytes = 2048;
inline constexpr size_t kSealedChunkBytes = kChunkBytes + kTagBytes;

constexpr uint64_t ChunkPosition(uint64_t index) {
  return kHeaderBytes + (index * kSealedChunkBytes);
}

constexpr uint64_t ChunkedFileSize(uint64_t length) {
  return ChunkPosition(length / kChunkBytes) + (length % kChunkBytes) + kTagBytes;
}

// The logical length of a file of `size` bytes. No whole file has that size unless
// ChunkedFileSize gives it back.
constexpr uint64_t ChunkedLength(uint64_t size) {
  const uint64_t body = size - std::min(size, ChunkedFileSize(0));
  return (body / kSealedChunkBytes * kChunkBytes) +
         std::min<uint64_t>(body % kSealedChunkBytes, kChunkBytes);
}

// A chunk is the last exactly when it is short.
inline Nonce ChunkNonce(uint64_t index, size_t chunk_size) {
  Nonce nonce{};
  Store(nonce.data(), index);
  nonce.back() = chunk_size < kChunkBytes ? 1 : 0;
  return nonce;
}

}  // namespace shield
