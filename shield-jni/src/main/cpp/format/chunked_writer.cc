#include "format/chunked_writer.h"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

namespace shield {
namespace {

// Large enough to make the system call cheap, and small enough to stay in the processor's cache.
constexpr size_t kRunBytes = 256U << 10U;

// Bounds the memory of a writer, whatever the settings.
constexpr size_t kMaxRunBytes = 16U << 20U;

bool HasHelpers(const Batching& batching) {
  return batching.helpers && batching.helpers->max_threads() > 0;
}

size_t RunBytesFor(const Batching& batching) {
  return HasHelpers(batching)
             ? std::min<size_t>(
                   RoundUp((1 + batching.helpers->max_threads()) * batching.bytes, kRunBytes),
                   kMaxRunBytes)
             : kRunBytes;
}

}  // namespace

ChunkedWriter::ChunkedWriter(const FileKeys& keys, Sink* sink, Batching batching)
    : contexts_(keys.cipher, keys.content_key),
      sink_(sink),
      batching_(std::move(batching)),
      run_bytes_(RunBytesFor(batching_)) {}

Status ChunkedWriter::Append(Bytes data) {
  while (status_.ok() && tail_size_ + data.size() >= kChunkBytes) {
    status_ = FillRun(&data);
  }
  if (status_.ok()) {
    TakeIntoTail(&data);
  }
  return status_;
}

Status ChunkedWriter::Flush() {
  if (status_.ok() && pending_size_ > 0) {
    status_ = WritePending(pending_size_);
  }
  return status_;
}

Status ChunkedWriter::Finish() {
  SHIELD_RETURN_IF_ERROR(Flush());
  status_ = Seal(sealed_chunks_, Bytes(tail_).first(tail_size_), tail_.data());
  if (status_.ok()) {
    status_ = sink_->Append(Bytes(tail_).first(tail_size_ + kTagBytes));
  }
  SHIELD_RETURN_IF_ERROR(status_);
  status_ = Status::Unsupported("a finished table or blob file cannot be appended to");
  return {};
}

// Seals chunks, starting with the one that the tail belongs to, and writes the run if they fill it.
Status ChunkedWriter::FillRun(Bytes* data) {
  const size_t room = run_bytes_ - (ChunkPosition(sealed_chunks_) % run_bytes_);
  const size_t run_size = pending_size_ + room;
  size_t count = std::min<size_t>((tail_size_ + data->size()) / kChunkBytes,
                                  RoundUp(room, kSealedChunkBytes) / kSealedChunkBytes);
  const size_t start = std::exchange(pending_size_, pending_size_ + (count * kSealedChunkBytes));
  pending_.reserve(run_bytes_ + kSealedChunkBytes);
  pending_.resize(std::max(pending_.size(), pending_size_));
  uint8_t* sealed = &pending_[start];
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
  return pending_size_ < run_size ? Status() : WritePending(run_size);
}

Status ChunkedWriter::WritePending(size_t size) {
  SHIELD_RETURN_IF_ERROR(sink_->Append(Bytes(pending_).first(size)));
  pending_size_ -= size;
  std::memmove(pending_.data(), pending_.data() + size, pending_size_);
  return {};
}

Status ChunkedWriter::SealInBatches(Bytes chunks, uint8_t* sealed) {
  const size_t count = chunks.size() / kChunkBytes;
  const uint64_t first = std::exchange(sealed_chunks_, sealed_chunks_ + count);
  if (count <= chunks_per_batch() || !HasHelpers(batching_)) {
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
