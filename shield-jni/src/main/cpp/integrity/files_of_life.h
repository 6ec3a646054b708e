#pragma once

#include <memory>
#include <utility>

#include "fs/io_status.h"
#include "integrity/writer.h"

namespace shield {

// The logs and manifests of a Writer, as RocksDB holds them.

class Writer::LogOfLife final : public rocksdb::FSWritableFileWrapper {
 public:
  using IOOptions = rocksdb::IOOptions;
  using Debug = rocksdb::IODebugContext;

  LogOfLife(std::shared_ptr<Writer> writer, std::shared_ptr<LiveLogs::Log> log)
      : FSWritableFileWrapper(log->file.get()),
        writer_(std::move(writer)),
        epoch_(writer_->epoch_.get()),
        log_(std::move(log)) {}
  LogOfLife(const LogOfLife&) = delete;
  LogOfLife& operator=(const LogOfLife&) = delete;
  ~LogOfLife() override { Close({}, nullptr).PermitUncheckedError(); }

  IOStatus Append(const rocksdb::Slice& data, const IOOptions& /*options*/,
                  Debug* /*dbg*/) override {
    if (epoch_ != nullptr) {
      epoch_->NoteWrite();
      SHIELD_RETURN_IF_ERROR(epoch_->CheckNotFenced());
    }
    return writer_->logs_.Append(*log_, data);
  }
  IOStatus Append(const rocksdb::Slice& data, const IOOptions& options,
                  const rocksdb::DataVerificationInfo& /*checksum*/, Debug* dbg) override {
    return Append(data, options, dbg);
  }

  // What is durable may be pinned already. The rest is left out by the pin of a clean close.
  IOStatus Truncate(uint64_t size, const IOOptions& options, Debug* dbg) override {
    if (size < log_->durable.load() || size > GetFileSize(options, dbg)) {
      return NotSupported(writer_->site_->WalPath(log_->number),
                          "a log cannot be cut where it is durable");
    }
    log_->cut = size < GetFileSize(options, dbg) ? std::optional(size) : std::nullopt;
    return {};
  }

  IOStatus Sync(const IOOptions& options, Debug* /*dbg*/) override {
    return SyncAndAnchor(options, false);
  }
  IOStatus Fsync(const IOOptions& options, Debug* /*dbg*/) override {
    return SyncAndAnchor(options, true);
  }
  IOStatus Close(const IOOptions& /*options*/, Debug* /*dbg*/) override {
    return std::exchange(closed_, true) ? IOStatus() : writer_->logs_.Close(*log_);
  }

 private:
  IOStatus SyncAndAnchor(const IOOptions& options, bool use_fsync) {
    SHIELD_RETURN_IF_ERROR(writer_->logs_.Sync(*log_, use_fsync));
    // After a failed sync, RocksDB syncs again while it recovers, which acknowledges no write.
    // Nor does an open that has no manifest yet, and until then nothing shows whose the log is.
    if (epoch_ == nullptr || log_->sync_failed.load() ||
        writer_->manifests_.progress() == Progress{}) {
      return {};
    }
    // If a flush's sync failed, a write that met the same log in that instant would stop RocksDB
    // for good. A flush acknowledges nothing before it writes to the manifest.
    return IsForFlush(options) ? epoch_->LogSyncedForFlush(log_->number, log_->durable.load())
                               : epoch_->LogSynced(log_->number, log_->durable.load());
  }

  const std::shared_ptr<Writer> writer_;
  Epoch* const epoch_;
  const std::shared_ptr<LiveLogs::Log> log_;
  bool closed_ = false;
};

class Writer::ManifestOfLife final : public rocksdb::FSWritableFile {
 public:
  using IOOptions = rocksdb::IOOptions;
  using Debug = rocksdb::IODebugContext;
  using FSWritableFile::Append;

  ManifestOfLife(std::shared_ptr<Writer> writer, uint64_t number)
      : writer_(std::move(writer)), number_(number) {}

  IOStatus Append(const rocksdb::Slice& data, const IOOptions& /*options*/,
                  Debug* /*dbg*/) override {
    // RocksDB would write it again when it closes the file.
    if (std::exchange(failed_, true)) {
      IOStatus status = ToIoStatus(writer_->site_->ManifestPath(number_),
                                   Status::Io("an earlier write to it has failed"));
      status.SetRetryable(true);
      return status;
    }
    SHIELD_RETURN_IF_ERROR(writer_->CheckNotFenced());
    SHIELD_RETURN_IF_ERROR(writer_->epoch_ == nullptr ? IOStatus()
                                                      : writer_->epoch_->ReadyManifest());
    SHIELD_RETURN_IF_ERROR(writer_->logs_.List());
    SHIELD_RETURN_IF_ERROR(writer_->manifests_.Append(number_, data));
    failed_ = false;
    length_ += data.size();
    return {};
  }

  IOStatus Truncate(uint64_t size, const IOOptions& /*options*/, Debug* /*dbg*/) override {
    return size == length_ ? IOStatus()
                           : NotSupported(writer_->site_->ManifestPath(number_),
                                          "a manifest cannot be truncated");
  }

  IOStatus Sync(const IOOptions& /*options*/, Debug* /*dbg*/) override {
    return SyncAndAnchor(false);
  }
  IOStatus Fsync(const IOOptions& /*options*/, Debug* /*dbg*/) override {
    return SyncAndAnchor(true);
  }
  IOStatus Flush(const IOOptions& /*options*/, Debug* /*dbg*/) override { return {}; }
  IOStatus Close(const IOOptions& /*options*/, Debug* /*dbg*/) override { return {}; }
  uint64_t GetFileSize(const IOOptions& /*options*/, Debug* /*dbg*/) override { return length_; }

 private:
  IOStatus SyncAndAnchor(bool use_fsync) {
    uint64_t length = 0;
    SHIELD_RETURN_IF_ERROR(writer_->manifests_.Sync(number_, use_fsync, &length));
    return writer_->epoch_ == nullptr ? IOStatus()
                                      : writer_->epoch_->ManifestSynced(number_, length);
  }

  const std::shared_ptr<Writer> writer_;
  const uint64_t number_;
  uint64_t length_ = 0;
  bool failed_ = false;
};

}  // namespace shield
