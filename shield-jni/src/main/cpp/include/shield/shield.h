#ifndef SHIELD_SHIELD_H_
#define SHIELD_SHIELD_H_

#include <rocksdb/file_system.h>

#include <memory>
#include <string>

// Authenticated encryption for RocksDB on local storage, with a key for each file. The files are
// those of SHIELD for Java. docs/cpp.md has the settings and the limits.
//
//   std::shared_ptr<rocksdb::FileSystem> files;
//   rocksdb::Status status = shield::NewFileSystem("shield.key.file=/etc/app/key", &files);
//   std::unique_ptr<rocksdb::Env> env = rocksdb::NewCompositeEnv(files);
//   options.env = env.get();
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

}  // namespace shield

#endif  // SHIELD_SHIELD_H_
