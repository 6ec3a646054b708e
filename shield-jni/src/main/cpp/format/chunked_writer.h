#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "crypto/aead_pool.h"
#include "format/chunk.h"
#include "format/io.h"
#include "task_pool.h"

namespace shield {

// How large appends are divided.
struct Batching {
  // What one thread seals at a time.
  size_t bytes = 256U << 10U;
  // Threads that seal further batches beside the caller. May be null.
  std::shared_ptr<TaskPool> helpers;
};

// Writes the content of a chunked file to a sink that already holds the header. Not thread-safe.
//
// It writes in runs that end at multiples of 256 KiB. Linux then caches the file in large folios,
// which are cheaper to fill, and to find again for each read. The bytes after the last whole chunk
// stay in memory until Finish. The first failure sticks, since writing a chunk again would repeat
// its nonce.
class ChunkedWriter {
 public:
  // `sink` must outlive the writer.
  ChunkedWriter(const FileKeys& keys, Sink* sink, Batching batching = {});

  Status Append(Bytes data);
  // Writes all whole chunks.
  Status Flush();
  // Writes the last chunk. Nothing can be appended afterwards.
  Status Finish();

  uint64_t length() const { return (sealed_chunks_ * kChunkBytes) + tail_size_; }

 private:
  Status FillRun(Bytes* data);
  Status WritePending(size_t size);
  Status SealInBatches(Bytes chunks, uint8_t* sealed);
  Status Seal(uint64_t first, Bytes chunks, uint8_t* sealed);
  void TakeIntoTail(Bytes* data);
  size_t chunks_per_batch() const { return std::max<size_t>(batching_.bytes / kChunkBytes, 1); }

  AeadPool contexts_;
  Sink* const sink_;
  const Batching batching_;
  const size_t run_bytes_;
  Status status_;
  // Sealed and not yet written: up to a run, and the chunk that crosses its end.
  std::vector<uint8_t> pending_;
  size_t pending_size_ = 0;
  uint64_t sealed_chunks_ = 0;
  size_t tail_size_ = 0;
  std::array<uint8_t, kSealedChunkBytes> tail_{};
};

}  // namespace shield
