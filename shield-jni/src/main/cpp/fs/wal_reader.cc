#include "fs/wal_reader.h"

#include "fs/io_status.h"
#include "fs/wal_chain.h"

namespace shield {

rocksdb::IOStatus WalReader::Read(size_t n, const rocksdb::IOOptions& /*options*/,
                                  rocksdb::Slice* result, char* scratch,
                                  rocksdb::IODebugContext* /*dbg*/) {
  size_t read = 0;
  const Status status = torn_ ? Status() : ReadToEnd(AsMutableBytes(scratch, n), &read);
  *result = rocksdb::Slice(scratch, status.ok() ? read : 0);
  offset_ += result->size();
  return ToIoStatus(path_, status);
}

rocksdb::IOStatus WalReader::Skip(uint64_t n) {
  offset_ += n;
  return {};
}

Status WalReader::ReadToEnd(MutableBytes buffer, size_t* read) {
  SHIELD_RETURN_IF_ERROR(ReadMore(buffer, read));
  while (*read < buffer.size() && (log_ == nullptr || !log_->EndedInSeal())) {
    const size_t checked = *read;
    bool lost = false;
    Status verdict = HasLostRecords(*opener_, path_, offset_ + checked, &lost);
    if (!lost) {
      return verdict;
    }
    // A live writer may have finished this log, and started the next, since the last read.
    SHIELD_RETURN_IF_ERROR(ReadMore(buffer, read));
    if (*read == checked) {
      // One byte is less than any record's header. RocksDB takes the last byte of a block for
      // padding, so the next read then gives another.
      buffer[(*read)++] = 0xff;
      torn_ = verdict.ok() && *read < buffer.size();
      return verdict;
    }
  }
  return {};
}

// Adds to the `read` bytes that `buffer` already holds.
Status WalReader::ReadMore(MutableBytes buffer, size_t* read) {
  if (log_ == nullptr) {
    if (file_.header.state() == Header::State::kUnfinished) {
      OpenedFile file{.stored = file_.stored};
      SHIELD_RETURN_IF_ERROR(Header::Read(*file.stored, &file.header));
      SHIELD_RETURN_IF_ERROR(opener_->Unlock(path_, &file));
      file_ = file;
    }
    if (file_.header.state() == Header::State::kUnfinished) {
      return {};
    }
    if (!file_.header.Has(Layout::kLog)) {
      return Status::Unsupported("something other than SHIELD's log writer is writing it");
    }
    log_ = std::make_unique<LogReader>(file_.keys, file_.stored, opener_->on_damage());
  }
  if (const std::shared_ptr<BufferedLog> open = opener_->settings().open_logs->Find(path_)) {
    SHIELD_RETURN_IF_ERROR(open->Drain());
  }
  size_t more = 0;
  SHIELD_RETURN_IF_ERROR(log_->ReadAt(offset_ + *read, buffer.subspan(*read), &more));
  opener_->settings().traffic->bytes_decrypted.Add(more);
  *read += more;
  return {};
}

}  // namespace shield
