#pragma once

#include <rocksdb/file_system.h>

#include <memory>
#include <string>
#include <vector>

#include "fs/broken_copies.h"
#include "fs/encryption_settings.h"
#include "fs/file_opener.h"
#include "fs/layer.h"
#include "fs/log_file.h"

namespace shield {

// Encrypts and authenticates every file with content, each under its own key. Thread-safe.
//
// Sizes are logical. What is not overridden here deals in names, locks, free space or option
// tuning, never in content, and goes straight to the storage. That includes SyncFile and LinkFile.
class EncryptingFileSystem final : public Layer {
 public:
  EncryptingFileSystem(const std::shared_ptr<rocksdb::FileSystem>& storage,
                       EncryptionSettings settings);

  const char* Name() const override { return "ShieldEncryptingFileSystem"; }

  rocksdb::Status ValidateOptions(
      const rocksdb::DBOptions& options,
      const rocksdb::ColumnFamilyOptions& family_options) const override;
#if ROCKSDB_MAJOR >= 8
  void SupportedOps(int64_t& supported_ops) override { supported_ops = 0; }
#endif
  rocksdb::IOStatus NewSequentialFile(const std::string& path, const rocksdb::FileOptions& options,
                                      std::unique_ptr<rocksdb::FSSequentialFile>* result,
                                      rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus NewRandomAccessFile(const std::string& path,
                                        const rocksdb::FileOptions& options,
                                        std::unique_ptr<rocksdb::FSRandomAccessFile>* result,
                                        rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                                    std::unique_ptr<rocksdb::FSWritableFile>* result,
                                    rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus ReopenWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                                       std::unique_ptr<rocksdb::FSWritableFile>* result,
                                       rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus ReuseWritableFile(const std::string& path, const std::string& old_path,
                                      const rocksdb::FileOptions& options,
                                      std::unique_ptr<rocksdb::FSWritableFile>* result,
                                      rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus NewRandomRWFile(const std::string& path, const rocksdb::FileOptions& options,
                                    std::unique_ptr<rocksdb::FSRandomRWFile>* result,
                                    rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus NewMemoryMappedFileBuffer(
      const std::string& path, std::unique_ptr<rocksdb::MemoryMappedFileBuffer>* result) override;
  rocksdb::IOStatus NewDirectory(const std::string& path, const rocksdb::IOOptions& options,
                                 std::unique_ptr<rocksdb::FSDirectory>* result,
                                 rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus NewLogger(const std::string& path, const rocksdb::IOOptions& options,
                              std::shared_ptr<rocksdb::Logger>* result,
                              rocksdb::IODebugContext* dbg) override;

  rocksdb::IOStatus GetFileSize(const std::string& path, const rocksdb::IOOptions& options,
                                uint64_t* size, rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus GetChildrenFileAttributes(const std::string& folder,
                                              const rocksdb::IOOptions& options,
                                              std::vector<rocksdb::FileAttributes>* result,
                                              rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus Truncate(const std::string& path, size_t size,
                             const rocksdb::IOOptions& options,
                             rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus RenameFile(const std::string& from, const std::string& to,
                               const rocksdb::IOOptions& options,
                               rocksdb::IODebugContext* dbg) override;
  rocksdb::IOStatus DeleteFile(const std::string& path, const rocksdb::IOOptions& options,
                               rocksdb::IODebugContext* dbg) override;

  // The rest is for a layer above that must know which very file it has.
  const std::shared_ptr<const FileOpener>& opener() const { return opener_; }
  Status NewReader(const std::string& path, const OpenedFile& file,
                   std::unique_ptr<rocksdb::FSRandomAccessFile>* result) const;
  Status Create(const std::string& path, const rocksdb::FileOptions& options,
                std::unique_ptr<WritableFile>* result, FileKeys* keys) const;
  Status CreateLog(const std::string& path, const rocksdb::FileOptions& options,
                   std::unique_ptr<LogFile>* result, FileKeys* keys,
                   const FileId* id = nullptr) const;

 private:
  Status ReopenLog(const std::string& path, const OpenedFile& file,
                   const rocksdb::FileOptions& options,
                   std::unique_ptr<rocksdb::FSWritableFile>* result) const;
  rocksdb::IOStatus CheckDatabaseBeside(const std::string& path) const;

  const std::shared_ptr<const FileOpener> opener_;
  const std::shared_ptr<BrokenCopies> broken_copies_;
};

}  // namespace shield
