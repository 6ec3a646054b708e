#include "fs/log_file.h"

#include <utility>

#include "format/log_reader.h"
#include "fs/io_status.h"

namespace shield {

LogFile::LogFile(std::string path, std::unique_ptr<StorageSink> sink, const FileKeys& keys,
                 const LogPosition& end, std::shared_ptr<const FileOpener> opener,
                 std::shared_ptr<BrokenCopies> broken_copies)
    : WritableFile(std::move(path), std::move(sink), opener->settings().traffic),
      kind_(KindOf(this->path())),
      opener_(std::move(opener)),
      broken_copies_(std::move(broken_copies)),
      log_(std::make_shared<BufferedLog>(
          keys, &this->sink(), end, this->sink().size() != end.physical,
          kind_ == FileKind::kWal ? opener_->settings().wal_buffering : WalBuffering{})) {}

rocksdb::IOStatus LogFile::Truncate(uint64_t size, const rocksdb::IOOptions& /*options*/,
                                    rocksdb::IODebugContext* /*dbg*/) {
  if (size == log_->length()) {
    return {};
  }
  std::optional<LogPosition> boundary;
  const auto find_boundary = [&](const LogWriter& writer) -> Status {
    std::shared_ptr<StoredFile> stored;
    SHIELD_RETURN_IF_ERROR(StoredFile::Open(opener_->storage(), path(), Buffered(), &stored));
    return LogReader(writer.keys(), stored, OnDamage::kFail).FindBoundary(size, &boundary);
  };
  if (size < log_->length()) {
    SHIELD_RETURN_IF_ERROR(ToIoStatus(path(), log_->WithWriter(find_boundary)));
  }
  if (!boundary) {
    return NotSupported(path(), "a log can be truncated only where a write ended");
  }
  return ToIoStatus(path(), log_->Truncate(*boundary));
}

rocksdb::IOStatus LogFile::Sync(const rocksdb::IOOptions& /*options*/,
                                rocksdb::IODebugContext* /*dbg*/) {
  if (kind_ == FileKind::kManifest) {
    SHIELD_RETURN_IF_ERROR(broken_copies_->Check(FolderOrDot(path())));
  }
  return ToIoStatus(path(), log_->Sync());
}

Status LogFile::Finish() {
  const Status status = log_->WithWriter([this](LogWriter& writer) -> Status {
    if (writer.has_unsynced_frames() && syncs_at_close_) {
      SHIELD_RETURN_IF_ERROR(writer.Sync());
    }
    return writer.Seal();
  });
  log_->Close();
  return status;
}

}  // namespace shield
