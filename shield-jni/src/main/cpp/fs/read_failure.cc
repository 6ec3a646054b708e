#include "fs/read_failure.h"

#include <atomic>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "fs/io_status.h"
#include "fs/layer.h"

namespace shield {
namespace {

std::atomic<ReadFailureListener> read_failure_listener = nullptr;

rocksdb::IOStatus TaggedAsOurs(rocksdb::IOStatus status) {
  if (status.ok() || IsShieldFailure(status)) {
    return status;
  }
  const std::string cause = status.getState() == nullptr ? status.ToString() : status.getState();
  rocksdb::IOStatus tagged;
  // Only the base class has a public constructor that takes any code.
  static_cast<rocksdb::Status&>(tagged) =
      rocksdb::Status(status.code(), status.subcode(), status.severity(), Tagged("io", cause));
  tagged.SetRetryable(status.GetRetryable());
  tagged.SetDataLoss(status.GetDataLoss());
  tagged.SetScope(status.GetScope());
  return tagged;
}

class NotingSequentialFile final : public rocksdb::FSSequentialFileOwnerWrapper {
 public:
  using FSSequentialFileOwnerWrapper::FSSequentialFileOwnerWrapper;

  rocksdb::IOStatus Read(size_t n, const rocksdb::IOOptions& options, rocksdb::Slice* result,
                         char* scratch, rocksdb::IODebugContext* dbg) override {
    return NoteReadFailure(target()->Read(n, options, result, scratch, dbg));
  }
  rocksdb::IOStatus PositionedRead(uint64_t offset, size_t n, const rocksdb::IOOptions& options,
                                   rocksdb::Slice* result, char* scratch,
                                   rocksdb::IODebugContext* dbg) override {
    return NoteReadFailure(target()->PositionedRead(offset, n, options, result, scratch, dbg));
  }
};

class NotingFileSystem final : public Layer {
 public:
  using Layer::Layer;

  const char* Name() const override { return "ShieldNotingFileSystem"; }

  rocksdb::IOStatus NewSequentialFile(const std::string& path, const rocksdb::FileOptions& options,
                                      std::unique_ptr<rocksdb::FSSequentialFile>* result,
                                      rocksdb::IODebugContext* dbg) override {
    rocksdb::IOStatus status = target()->NewSequentialFile(path, options, result, dbg);
    if (status.ok()) {
      *result = std::make_unique<NotingSequentialFile>(std::move(*result));
    }
    return NoteReadFailure(std::move(status));
  }

  rocksdb::IOStatus NewRandomAccessFile(const std::string& path,
                                        const rocksdb::FileOptions& options,
                                        std::unique_ptr<rocksdb::FSRandomAccessFile>* result,
                                        rocksdb::IODebugContext* dbg) override {
    rocksdb::IOStatus status = target()->NewRandomAccessFile(path, options, result, dbg);
    const bool is_tried_again = status.IsPathNotFound() && HasLevelDbName(path);
    return is_tried_again ? TaggedAsOurs(std::move(status)) : NoteReadFailure(std::move(status));
  }

  rocksdb::IOStatus GetFileSize(const std::string& path, const rocksdb::IOOptions& options,
                                uint64_t* size, rocksdb::IODebugContext* dbg) override {
    return NoteReadFailure(target()->GetFileSize(path, options, size, dbg));
  }

 private:
  // RocksDB looks for a missing table under LevelDB's extension next.
  bool HasLevelDbName(const std::string& path) const {
    constexpr std::string_view kExtension = ".sst";
    return path.ends_with(kExtension) &&
           target()
               ->FileExists(path.substr(0, path.size() - kExtension.size()) + ".ldb", {}, nullptr)
               .ok();
  }
};

}  // namespace

bool IsShieldFailure(const rocksdb::Status& status) {
  return status.getState() != nullptr &&
         std::string_view(status.getState()).find("SHIELD[") != std::string_view::npos;
}

rocksdb::IOStatus NoteReadFailure(rocksdb::IOStatus status) {
  if (!status.ok()) {
    status = TaggedAsOurs(std::move(status));
    if (const ReadFailureListener listener = read_failure_listener.load()) {
      listener(status);
    }
  }
  return status;
}

void SetReadFailureListener(ReadFailureListener listener) { read_failure_listener.store(listener); }

std::shared_ptr<rocksdb::FileSystem> NotingReadFailures(
    const std::shared_ptr<rocksdb::FileSystem>& target) {
  return std::make_shared<NotingFileSystem>(target);
}

}  // namespace shield
