#pragma once

#include <rocksdb/file_system.h>

#include <memory>
#include <string>
#include <utility>

#include "fs/file_opener.h"
#include "fs/layer.h"

namespace shield {

// Takes write-ahead logs around the encryption, for a storage that keeps them all on a trusted
// volume. A log is read in the form in which it was written, so the choice can change between runs.
class PlainLogs final : public Layer {
 public:
  PlainLogs(const std::shared_ptr<FileSystem>& target, std::shared_ptr<const FileOpener> opener,
            bool writes_plain)
      : Layer(target), opener_(std::move(opener)), writes_plain_(writes_plain) {}

  const char* Name() const override { return "ShieldPlainLogs"; }

  IOStatus NewSequentialFile(const std::string& path, const FileOptions& options,
                             std::unique_ptr<rocksdb::FSSequentialFile>* result,
                             Debug* dbg) override {
    return ForExisting(path).NewSequentialFile(path, options, result, dbg);
  }
  IOStatus ReopenWritableFile(const std::string& path, const FileOptions& options,
                              std::unique_ptr<rocksdb::FSWritableFile>* result,
                              Debug* dbg) override {
    return ForExisting(path).ReopenWritableFile(path, options, result, dbg);
  }
  IOStatus NewWritableFile(const std::string& path, const FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* result, Debug* dbg) override {
    return Choose(writes_plain_ && WalNumber(path)).NewWritableFile(path, options, result, dbg);
  }
  IOStatus ReuseWritableFile(const std::string& path, const std::string& old_path,
                             const FileOptions& options,
                             std::unique_ptr<rocksdb::FSWritableFile>* result,
                             Debug* dbg) override {
    SHIELD_RETURN_IF_ERROR(NewWritableFile(path, options, result, dbg));
    return path == old_path ? IOStatus() : DeleteFile(old_path, options.io_options, dbg);
  }

 private:
  FileSystem& Choose(bool plain) const { return plain ? opener_->storage() : *target(); }

  FileSystem& ForExisting(const std::string& path) const {
    OpenedFile file;
    if (!WalNumber(path) || !opener_->ReadHeader(path, Buffered(), &file).ok()) {
      return *target();
    }
    const Header::State state = file.header.state();
    return Choose(state == Header::State::kPlaintext ||
                  (state == Header::State::kUnfinished && writes_plain_));
  }

  const std::shared_ptr<const FileOpener> opener_;
  const bool writes_plain_;
};

}  // namespace shield
