#include "fs/log_file.h"

#include <utility>

#include "crypto/primitives.h"
#include "format/log_reader.h"
#include "fs/io_status.h"
#include "fs/wal_chain.h"

namespace shield {
namespace {

Status Closed() { return {Status::Code::kClosed, "the file was used after it was closed"}; }

}  // namespace

LogFile::LogFile(std::string path, std::unique_ptr<StorageSink> sink, const FileKeys& keys,
                 const LogPosition& end, Services services)
    : WritableFile(std::move(path), std::move(sink)),
      kind_(KindOf(this->path())),
      services_(std::move(services)),
      writer_(keys, &this->sink(), RandomBytes, end, this->sink().size() != end.physical) {
  services_.open_logs->Add(this->path(), &writer_);
}

rocksdb::IOStatus LogFile::Append(const rocksdb::Slice& data, const rocksdb::IOOptions& /*options*/,
                                  rocksdb::IODebugContext* /*dbg*/) {
  if (closed_) {
    return ToIoStatus(path(), Closed());
  }
  if (writer_.length() == 0 && kind_ == FileKind::kWal) {
    SHIELD_RETURN_IF_ERROR(ToIoStatus(path(), LinkToPredecessor()));
  }
  return ToIoStatus(path(), writer_.Append(AsBytes(data.ToStringView())));
}

Status LogFile::LinkToPredecessor() {
  const std::optional<WalEnd> predecessor = services_.open_logs->Predecessor(path());
  return predecessor ? writer_.AppendMetadata(EncodePredecessor(*predecessor)) : Status();
}

rocksdb::IOStatus LogFile::Truncate(uint64_t size, const rocksdb::IOOptions& /*options*/,
                                    rocksdb::IODebugContext* /*dbg*/) {
  if (closed_) {
    return ToIoStatus(path(), Closed());
  }
  if (size == writer_.length()) {
    return {};
  }
  OpenedFile file;
  SHIELD_RETURN_IF_ERROR(
      ToIoStatus(path(), services_.opener->ReadHeader(path(), Buffered(), &file)));
  std::optional<LogPosition> boundary;
  if (size < writer_.length()) {
    const LogReader reader(writer_.keys(), file.stored, OnDamage::kFail);
    SHIELD_RETURN_IF_ERROR(ToIoStatus(path(), reader.FindBoundary(size, &boundary)));
  }
  if (!boundary) {
    return NotSupported(path(), "a log can be truncated only where a write ended");
  }
  return ToIoStatus(path(), writer_.Truncate(*boundary));
}

rocksdb::IOStatus LogFile::Sync(const rocksdb::IOOptions& /*options*/,
                                rocksdb::IODebugContext* /*dbg*/) {
  if (kind_ == FileKind::kManifest) {
    SHIELD_RETURN_IF_ERROR(services_.broken_copies->Check());
  }
  SHIELD_RETURN_IF_ERROR(ToIoStatus(path(), writer_.Sync()));
  if (kind_ != FileKind::kWal && !closed_) {
    // The data is durable whether or not this works, and the next write repairs a failure.
    static_cast<void>(writer_.MarkSync());
  }
  return {};
}

rocksdb::IOStatus LogFile::Close(const rocksdb::IOOptions& /*options*/,
                                 rocksdb::IODebugContext* /*dbg*/) {
  if (std::exchange(closed_, true)) {
    return {};
  }
  const Status sealed = SyncAndSeal();
  services_.open_logs->Remove(path(), &writer_);
  const Status closed = sink().Close();
  return ToIoStatus(path(), sealed.ok() ? closed : sealed);
}

Status LogFile::SyncAndSeal() {
  // A replaced log is about to be deleted, and syncing it would write out what never needs a disk.
  const bool is_wal = kind_ == FileKind::kWal;
  if (writer_.has_unsynced_frames() && !(is_wal && services_.open_logs->IsReplaced(path()))) {
    if (is_wal) {
      SHIELD_RETURN_IF_ERROR(SyncOlderWals(services_.opener->storage(), path()));
    }
    SHIELD_RETURN_IF_ERROR(writer_.Sync());
  }
  return writer_.Seal();
}

}  // namespace shield
