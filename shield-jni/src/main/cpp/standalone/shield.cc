#include "include/shield/shield.h"

#include <openssl/crypto.h>
#include <rocksdb/convenience.h>
#include <rocksdb/utilities/object_registry.h>

#include "fs/encrypting_file_system.h"
#include "fs/io_status.h"
#include "standalone/ordered_file.h"
#include "standalone/settings.h"

namespace shield {
namespace {

class NoKeys final : public KeySource {
 public:
  Status Issue(std::string* /*id*/, Key* key) override { return Resolve({}, key); }
  Status Resolve(std::string_view /*id*/, Key* /*key*/) override {
    return {Status::Code::kKey,
            "the file system has no settings; set shield.key.file or shield.agent"};
  }
};

std::shared_ptr<rocksdb::FileSystem> WithoutKeys() {
  EncryptionSettings settings;
  settings.key_source = std::make_shared<NoKeys>();
  return std::make_shared<EncryptingFileSystem>(rocksdb::FileSystem::Default(), settings);
}

// The registry makes it first and gives it settings later. In between, it opens no file.
class ConfiguredFileSystem final : public rocksdb::FileSystemWrapper {
 public:
  static constexpr const char* kId = "shield";

  ConfiguredFileSystem() : FileSystemWrapper(WithoutKeys()) {}

  const char* Name() const override { return kId; }

  rocksdb::Status Configure(const NamedSettings& named, std::string_view encfs_key) {
    // RocksDB passes over "not supported" here, and would go on without encryption.
    const Status status = Assemble(named, encfs_key, &target_);
    return status.ok() ? rocksdb::Status()
                       : rocksdb::Status::InvalidArgument("SHIELD", status.message());
  }

  rocksdb::IOStatus NewRandomRWFile(const std::string& path,
                                    const rocksdb::FileOptions& /*options*/,
                                    std::unique_ptr<rocksdb::FSRandomRWFile>* result,
                                    rocksdb::IODebugContext* /*dbg*/) override {
    return OrderedFile::Open(*target(), path, result);
  }

 protected:
  rocksdb::Status ConfigureOptions(const rocksdb::ConfigOptions& /*config*/,
                                   const NamedSettings& named, NamedSettings* /*unused*/) override {
    return Configure(named, {});
  }
};

__attribute__((constructor)) void RegisterFileSystem() {
  // RocksDB's threads hold cipher contexts until after OpenSSL would clean up.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
  rocksdb::ObjectLibrary::Default()->AddFactory<rocksdb::FileSystem>(
      ConfiguredFileSystem::kId,
      [](const std::string& /*id*/, std::unique_ptr<rocksdb::FileSystem>* owner,
         std::string* /*error*/) {
        *owner = std::make_unique<ConfiguredFileSystem>();
        return owner->get();
      });
}

rocksdb::Status NewConfigured(const std::string& settings, std::string_view encfs_key,
                              std::shared_ptr<rocksdb::FileSystem>* result) {
  NamedSettings named;
  if (!rocksdb::StringToMap(settings, &named).ok()) {
    return rocksdb::Status::InvalidArgument(
        "SHIELD", "settings are NAME=VALUE, with semicolons between them");
  }
  const auto files = std::make_shared<ConfiguredFileSystem>();
  SHIELD_RETURN_IF_ERROR(files->Configure(named, encfs_key));
  *result = files;
  return {};
}

}  // namespace

rocksdb::Status NewFileSystem(const std::string& settings,
                              std::shared_ptr<rocksdb::FileSystem>* result) {
  return NewConfigured(settings, {}, result);
}

rocksdb::Status NewFileSystemOverEncfs(const std::string& settings, const std::string& encfs_key,
                                       std::shared_ptr<rocksdb::FileSystem>* result) {
  return encfs_key.empty() ? rocksdb::Status::InvalidArgument("SHIELD", "the encfs key is empty")
                           : NewConfigured(settings, encfs_key, result);
}

}  // namespace shield
