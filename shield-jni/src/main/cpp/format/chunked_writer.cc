#include "format/chunked_writer.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "format/thread_buffer.h"

namespace shield {

Status ChunkedWriter::Append(Bytes data) {
  while (status_.ok() && tail_size_ + data.size() >= kChunkBytes) {
    status_ = WriteChunks(&data);
  }
  if (status_.ok()) {
    TakeIntoTail(&data);
  }
  return status_;
}

Status ChunkedWriter::Finish() {
  SHIELD_RETURN_IF_ERROR(status_);
  status_ = Seal(sealed_chunks_, Bytes(tail_).first(tail_size_), tail_.data());
  if (status_.ok()) {
    status_ = sink_->Append(Bytes(tail_).first(tail_size_ + kTagBytes));
  }
  SHIELD_RETURN_IF_ERROR(status_);
  status_ = Status::Unsupported("a finished table or blob file cannot be appended to");
  return {};
}

// Writes up to a batch for each thread, starting with the chunk that the tail belongs to.
Status ChunkedWriter::WriteChunks(Bytes* data) {
  const size_t threads = 1 + (batching_.helpers ? batching_.helpers->max_threads() : 0);
  size_t count = std::min((tail_size_ + data->size()) / kChunkBytes, threads * chunks_per_batch());
  const MutableBytes output = ThreadBuffer<ChunkedWriter>(count * kSealedChunkBytes);
  uint8_t* sealed = output.data();
  if (tail_size_ > 0) {
    TakeIntoTail(data);
    tail_size_ = 0;
    SHIELD_RETURN_IF_ERROR(Seal(sealed_chunks_++, Bytes(tail_).first(kChunkBytes), sealed));
    sealed += kSealedChunkBytes;
    --count;
  }
  if (count > 0) {
    SHIELD_RETURN_IF_ERROR(SealInBatches(data->first(count * kChunkBytes), sealed));
    *data = data->subspan(count * kChunkBytes);
  }
  return sink_->Append(output);
}

Status ChunkedWriter::SealInBatches(Bytes chunks, uint8_t* sealed) {
  const size_t count = chunks.size() / kChunkBytes;
  const uint64_t first = std::exchange(sealed_chunks_, sealed_chunks_ + count);
  if (count <= chunks_per_batch()) {
    return Seal(first, chunks, sealed);
  }
  std::vector<Status> results(RoundUp(count, chunks_per_batch()) / chunks_per_batch());
  batching_.helpers->RunInParallel(results.size(), [&](size_t batch) {
    const size_t skipped = batch * chunks_per_batch();
    const size_t size = std::min(count - skipped, chunks_per_batch()) * kChunkBytes;
    results[batch] = Seal(first + skipped, chunks.subspan(skipped * kChunkBytes, size),
                          sealed + (skipped * kSealedChunkBytes));
  });
  const auto failure = std::ranges::find(results, false, &Status::ok);
  return failure == results.end() ? Status() : *failure;
}

// `chunks` is a run of whole chunks, or the last chunk, which may be empty. Thread-safe.
Status ChunkedWriter::Seal(uint64_t first, Bytes chunks, uint8_t* sealed) {
  std::unique_ptr<Aead> aead;
  SHIELD_RETURN_IF_ERROR(contexts_.Borrow(&aead));
  do {
    const Bytes chunk = chunks.first(std::min(chunks.size(), kChunkBytes));
    SHIELD_RETURN_IF_ERROR(aead->Seal(ChunkNonce(first++, chunk.size()), {}, chunk, sealed));
    chunks = chunks.subspan(chunk.size());
    sealed += chunk.size() + kTagBytes;
  } while (!chunks.empty());
  contexts_.Return(std::move(aead));
  return {};
}

void ChunkedWriter::TakeIntoTail(Bytes* data) {
  const size_t size = std::min(data->size(), kChunkBytes - tail_size_);
  std::ranges::copy(data->first(size), &tail_[tail_size_]);
  tail_size_ += size;
  *data = data->subspan(size);
}

}  // namespace shield
