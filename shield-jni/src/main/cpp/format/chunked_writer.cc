#include "format/chunked_writer.h"

#include <algorithm>

#include "format/thread_buffer.h"

namespace shield {
namespace {

// Enough to make the system call cheap, and little enough to stay in the processor's cache.
constexpr size_t kChunksPerWrite = 128;

}  // namespace

Status ChunkedWriter::Create(const FileKeys& keys, Sink* sink,
                             std::unique_ptr<ChunkedWriter>* result) {
  std::unique_ptr<Aead> aead;
  SHIELD_RETURN_IF_ERROR(Aead::Create(keys.cipher, keys.content_key, &aead));
  result->reset(new ChunkedWriter(std::move(aead), sink));
  return {};
}

Status ChunkedWriter::Append(Bytes data) {
  while (status_.ok() && tail_size_ + data.size() >= kChunkBytes) {
    status_ = WriteBatch(&data);
  }
  if (status_.ok()) {
    TakeIntoTail(&data);
  }
  return status_;
}

Status ChunkedWriter::Finish() {
  SHIELD_RETURN_IF_ERROR(status_);
  const Bytes last = Bytes(tail_).first(tail_size_);
  status_ = aead_->Seal(ChunkNonce(sealed_chunks_, last.size()), {}, last, tail_.data());
  if (status_.ok()) {
    status_ = sink_->Append(Bytes(tail_).first(tail_size_ + kTagBytes));
  }
  SHIELD_RETURN_IF_ERROR(status_);
  status_ = Status::Unsupported("a finished table or blob file cannot be appended to");
  return {};
}

Status ChunkedWriter::WriteBatch(Bytes* data) {
  const size_t count = std::min((tail_size_ + data->size()) / kChunkBytes, kChunksPerWrite);
  const MutableBytes batch = ThreadBuffer<ChunkedWriter>(count * kSealedChunkBytes);
  for (size_t i = 0; i < count; ++i) {
    uint8_t* const sealed = &batch[i * kSealedChunkBytes];
    if (tail_size_ > 0) {
      TakeIntoTail(data);
      tail_size_ = 0;
      SHIELD_RETURN_IF_ERROR(SealChunk(Bytes(tail_).first(kChunkBytes), sealed));
    } else {
      SHIELD_RETURN_IF_ERROR(SealChunk(data->first(kChunkBytes), sealed));
      *data = data->subspan(kChunkBytes);
    }
  }
  return sink_->Append(batch);
}

Status ChunkedWriter::SealChunk(Bytes chunk, uint8_t* sealed) {
  return aead_->Seal(ChunkNonce(sealed_chunks_++, chunk.size()), {}, chunk, sealed);
}

void ChunkedWriter::TakeIntoTail(Bytes* data) {
  const size_t size = std::min(data->size(), kChunkBytes - tail_size_);
  std::ranges::copy(data->first(size), &tail_[tail_size_]);
  tail_size_ += size;
  *data = data->subspan(size);
}

}  // namespace shield
