#ifndef SHIELD_SHIELD_H_
#define SHIELD_SHIELD_H_

#include <rocksdb/db.h>
#include <rocksdb/file_system.h>

#include <memory>
#include <string>
#include <vector>

// Authenticated encryption for RocksDB on local storage, with a key for each file. The files are
// those of SHIELD for Java. docs/reference/cpp.md has the settings and the limits.
//
//   std::shared_ptr<rocksdb::FileSystem> files;
//   rocksdb::Status status = shield::NewFileSystem("shield.key.file=/etc/app/key", &files);
//   std::unique_ptr<rocksdb::Env> env = rocksdb::NewCompositeEnv(files);
//   options.env = env.get();
//   status = shield::CheckOptions(options);
//
// The library also registers the id "shield" with RocksDB's object registry.
namespace shield {

// `settings` are NAME=VALUE with semicolons between them. The result is thread-safe, and serves any
// number of databases. On failure, `result` is left as it was.
__attribute__((visibility("default"))) rocksdb::Status NewFileSystem(
    const std::string& settings, std::shared_ptr<rocksdb::FileSystem>* result);

// The same, for a Pegasus server that has its encfs key in memory and not in
// shield.encfs.key.file. The key is in hexadecimal.
__attribute__((visibility("default"))) rocksdb::Status NewFileSystemOverEncfs(
    const std::string& settings, const std::string& encfs_key,
    std::shared_ptr<rocksdb::FileSystem>* result);

// Call it just before each open, also a read-only or secondary one. It refuses options whose Env is
// not SHIELD's, and those that would hide damage. It touches no file.
//
// RocksDB does not tell which Env an SstFileManager was made with. If the options have one, pass
// that Env as `sst_file_manager_env`.
__attribute__((visibility("default"))) rocksdb::Status CheckOptions(
    const rocksdb::Options& options, const rocksdb::Env* sst_file_manager_env = nullptr);

// The same, for a database that is opened with column families.
__attribute__((visibility("default"))) rocksdb::Status CheckOptions(
    const rocksdb::DBOptions& options, const std::vector<rocksdb::ColumnFamilyDescriptor>& families,
    const rocksdb::Env* sst_file_manager_env = nullptr);

// Call it before BackupEngine::Open, with its Env and the `backup_env` of its options, which may be
// null. It refuses an Env that is not SHIELD's.
__attribute__((visibility("default"))) rocksdb::Status CheckBackupEnvs(
    const rocksdb::Env* db_env, const rocksdb::Env* backup_env);

}  // namespace shield

#endif  // SHIELD_SHIELD_H_
