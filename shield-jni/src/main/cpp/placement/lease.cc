#include "placement/lease.h"

namespace shield {
namespace {

class LeasedFile final : public rocksdb::FSWritableFileOwnerWrapper {
 public:
  using IOStatus = rocksdb::IOStatus;
  using IOOptions = rocksdb::IOOptions;
  using Debug = rocksdb::IODebugContext;

  LeasedFile(std::unique_ptr<FSWritableFile> file, std::shared_ptr<Lease> lease)
      : FSWritableFileOwnerWrapper(std::move(file)), lease_(std::move(lease)) {}

  IOStatus Append(const rocksdb::Slice& data, const IOOptions& options, Debug* dbg) override {
    return Confirmed(target()->Append(data, options, dbg));
  }
  IOStatus Append(const rocksdb::Slice& data, const IOOptions& options,
                  const rocksdb::DataVerificationInfo& checksum, Debug* dbg) override {
    return Confirmed(target()->Append(data, options, checksum, dbg));
  }
  IOStatus Sync(const IOOptions& options, Debug* dbg) override {
    return Confirmed(target()->Sync(options, dbg));
  }
  IOStatus Fsync(const IOOptions& options, Debug* dbg) override {
    return Confirmed(target()->Fsync(options, dbg));
  }

 private:
  IOStatus Confirmed(const IOStatus& written) { return written.ok() ? lease_->Confirm() : written; }

  const std::shared_ptr<Lease> lease_;
};

}  // namespace

std::unique_ptr<rocksdb::FSWritableFile> UnderLease(std::unique_ptr<rocksdb::FSWritableFile> file,
                                                    std::shared_ptr<Lease> lease) {
  return std::make_unique<LeasedFile>(std::move(file), std::move(lease));
}

}  // namespace shield
