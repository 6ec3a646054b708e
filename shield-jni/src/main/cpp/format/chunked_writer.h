#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "format/chunk.h"
#include "format/io.h"

namespace shield {

// Writes the content of a chunked file to a sink that already holds the header. Not thread-safe.
//
// The bytes after the last whole chunk stay in memory until Finish. The first failure sticks, since
// writing a chunk again would repeat its nonce.
class ChunkedWriter {
 public:
  // `sink` must outlive the writer.
  static Status Create(const FileKeys& keys, Sink* sink, std::unique_ptr<ChunkedWriter>* result);

  Status Append(Bytes data);
  // Writes the last chunk. Nothing can be appended afterwards.
  Status Finish();

  uint64_t length() const { return (sealed_chunks_ * kChunkBytes) + tail_size_; }

 private:
  ChunkedWriter(std::unique_ptr<Aead> aead, Sink* sink) : aead_(std::move(aead)), sink_(sink) {}

  Status WriteBatch(Bytes* data);
  Status SealChunk(Bytes chunk, uint8_t* sealed);
  void TakeIntoTail(Bytes* data);

  const std::unique_ptr<Aead> aead_;
  Sink* const sink_;
  Status status_;
  uint64_t sealed_chunks_ = 0;
  size_t tail_size_ = 0;
  std::array<uint8_t, kSealedChunkBytes> tail_{};
};

}  // namespace shield
