#include "jni/remote_files.h"

#include <algorithm>

#include "fs/io_status.h"

namespace shield {
namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

// A Java buffer's size is an int.
constexpr size_t kMaxBytesPerCall = 1U << 30U;

constexpr struct {
  JavaMethod close{"close", "()V"};
  JavaMethod read{"read", "(JLjava/nio/ByteBuffer;)J"};
  JavaMethod length{"length", "()J"};
  JavaMethod append{"append", "(Ljava/nio/ByteBuffer;)V"};
  JavaMethod flush{"flush", "()V"};
  JavaMethod sync{"sync", "()V"};
} kFileMethods;

}  // namespace

IOStatus CloseAndRelease(JavaObject& closeable) {
  IOStatus status = closeable.Call(kFileMethods.close, nullptr);
  closeable.Release();
  return status;
}

IOStatus RemoteReader::Read(uint64_t offset, size_t n, const IOOptions& /*options*/,
                            rocksdb::Slice* result, char* scratch, IODebugContext* /*dbg*/) const {
  *result = {};
  if (scratch == nullptr && n > 0) {
    return IOStatus::NotSupported("A remote file cannot be mapped; turn allow_mmap_reads off");
  }
  size_t done = 0;
  while (done < n && offset + done <= INT64_MAX) {
    const size_t wanted = std::min(n - done, kMaxBytesPerCall);
    jlong read = 0;
    SHIELD_RETURN_IF_ERROR(reader_.Call(kFileMethods.read, &read, offset + done,
                                        DirectBuffer{scratch + done, wanted}));
    done += read;
    if (std::cmp_less(read, wanted)) {
      break;
    }
  }
  *result = rocksdb::Slice(scratch, done);
  return {};
}

IOStatus RemoteReader::GetFileSize(uint64_t* size) {
  jlong length = 0;
  SHIELD_RETURN_IF_ERROR(reader_.Call(kFileMethods.length, &length));
  *size = length;
  return {};
}

IOStatus RemoteWriter::Append(const rocksdb::Slice& data, const IOOptions& /*options*/,
                              IODebugContext* /*dbg*/) {
  for (size_t done = 0; done < data.size(); done += kMaxBytesPerCall) {
    const size_t size = std::min(data.size() - done, kMaxBytesPerCall);
    SHIELD_RETURN_IF_ERROR(Remember(
        writer_.Call(kFileMethods.append, nullptr, DirectBuffer{data.data() + done, size})));
    size_ += size;
  }
  return {};
}

IOStatus RemoteWriter::Flush(const IOOptions& /*options*/, IODebugContext* /*dbg*/) {
  return is_read_while_open_ ? Remember(writer_.Call(kFileMethods.flush, nullptr)) : IOStatus();
}

IOStatus RemoteWriter::Sync(const IOOptions& /*options*/, IODebugContext* /*dbg*/) {
  return writer_.Call(kFileMethods.sync, nullptr);
}

IOStatus RemoteWriter::Truncate(uint64_t /*size*/, const IOOptions& /*options*/,
                                IODebugContext* /*dbg*/) {
  return failure_.ok()
             ? ToIoStatus("A remote file", {Status::Code::kUnavailable, "a write to it has failed"})
             : failure_;
}

IOStatus RemoteWriter::Remember(IOStatus status) {
  if (failure_.ok()) {
    failure_ = status;
  }
  return status;
}

IOStatus ClosedFile::Append(const rocksdb::Slice& /*data*/, const IOOptions& /*options*/,
                            IODebugContext* /*dbg*/) {
  return NotSupported("A remote file", "it cannot be changed once it is closed");
}

IOStatus ClosedFile::Truncate(uint64_t size, const IOOptions& options, IODebugContext* dbg) {
  return size == size_ ? IOStatus() : Append({}, options, dbg);
}

}  // namespace shield
