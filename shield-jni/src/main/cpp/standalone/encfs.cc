#include "standalone/encfs.h"

#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <climits>
#include <string>
#include <utility>

#include "crypto/primitives.h"
#include "fs/file_opener.h"
#include "fs/io_status.h"
#include "fs/stored_file.h"

namespace shield {
namespace {

constexpr size_t kEncfsHeaderBytes = 4096;
constexpr std::string_view kEncfsMagic = "encrypt";

struct EncfsMethod {
  const char* cipher;
  size_t key_bytes;
};

// By the header's number, from 1.
constexpr std::array<EncfsMethod, 4> kEncfsMethods{
    {{"AES-128-CTR", 16}, {"AES-192-CTR", 24}, {"AES-256-CTR", 32}, {"SM4-CTR", 16}}};

// CTR mode, from a counter block whose bytes are all `fill`.
struct Keystream {
  Status Apply(uint64_t position, MutableBytes data) const {
    std::array<uint8_t, 16> counter{};
    uint64_t carry = position / counter.size();
    for (auto byte = counter.rbegin(); byte != counter.rend(); ++byte, carry >>= CHAR_BIT) {
      carry += fill;
      *byte = static_cast<uint8_t>(carry);
    }
    const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context(
        EVP_CIPHER_CTX_new(), &EVP_CIPHER_CTX_free);
    Secret<16> skipped;
    uint8_t* const lead = skipped.ExposeForWriting().data();
    int size = 0;
    if (context == nullptr || cipher == nullptr || data.size() > INT_MAX ||
        EVP_DecryptInit_ex2(context.get(), cipher.get(), key.Expose().data(), counter.data(),
                            nullptr) != 1 ||
        EVP_DecryptUpdate(context.get(), lead, &size, lead,
                          static_cast<int>(position % counter.size())) != 1 ||
        EVP_DecryptUpdate(context.get(), data.data(), &size, data.data(),
                          static_cast<int>(data.size())) != 1) {
      return OpenSslFailure("decrypt an encfs file");
    }
    return {};
  }

  std::shared_ptr<EVP_CIPHER> cipher;
  Key key;
  uint8_t fill;
};

class EncfsFile final : public rocksdb::FSRandomAccessFile {
 public:
  EncfsFile(std::string path, std::shared_ptr<StoredFile> stored, Keystream keystream)
      : path_(std::move(path)), stored_(std::move(stored)), keystream_(std::move(keystream)) {}

  rocksdb::IOStatus Read(uint64_t offset, size_t n, const rocksdb::IOOptions& /*options*/,
                         rocksdb::Slice* result, char* scratch,
                         rocksdb::IODebugContext* /*dbg*/) const override {
    // The counter runs over the header too.
    const uint64_t position = offset + kEncfsHeaderBytes;
    size_t read = 0;
    const MutableBytes buffer = AsMutableBytes(scratch, n);
    SHIELD_RETURN_IF_ERROR(ToIoStatus(path_, stored_->ReadAt(position, buffer, &read)));
    *result = rocksdb::Slice(scratch, read);
    return ToIoStatus(path_, keystream_.Apply(position, buffer.first(read)));
  }

#if SHIELD_ROCKSDB_11
  rocksdb::IOStatus GetFileSize(uint64_t* size) override {
    SHIELD_RETURN_IF_ERROR(ToIoStatus(path_, stored_->Size(size)));
    *size -= std::min<uint64_t>(*size, kEncfsHeaderBytes);
    return {};
  }
#endif

 private:
  const std::string path_;
  const std::shared_ptr<StoredFile> stored_;
  const Keystream keystream_;
};

class EncfsFileSystem final : public rocksdb::FileSystemWrapper {
 public:
  EncfsFileSystem(const std::shared_ptr<FileSystem>& storage, const Key& key, size_t key_bytes)
      : FileSystemWrapper(storage), key_(key), key_bytes_(key_bytes) {}

  const char* Name() const override { return "ShieldEncfsFileSystem"; }

  rocksdb::IOStatus NewRandomAccessFile(const std::string& path,
                                        const rocksdb::FileOptions& options,
                                        std::unique_ptr<rocksdb::FSRandomAccessFile>* result,
                                        rocksdb::IODebugContext* dbg) override {
    Start start;
    SHIELD_RETURN_IF_ERROR(ToIoStatus(path, ReadStart(path, &start)));
    if (start.method == nullptr) {
      return target()->NewRandomAccessFile(path, options, result, dbg);
    }
    if (start.method->key_bytes != key_bytes_) {
      return ToIoStatus(
          path, {Status::Code::kKey, "encfs wrote it with " + std::string(start.method->cipher) +
                                         ", for which the encfs key has the wrong length"});
    }
    const std::shared_ptr<EVP_CIPHER> cipher(
        EVP_CIPHER_fetch(nullptr, start.method->cipher, nullptr), &EVP_CIPHER_free);
    Keystream content{.cipher = cipher, .key = start.wrapped_key, .fill = '0'};
    const Keystream wrapping{.cipher = cipher, .key = key_, .fill = 0};
    SHIELD_RETURN_IF_ERROR(ToIoStatus(path, wrapping.Apply(0, content.key.ExposeForWriting())));
    *result = std::make_unique<EncfsFile>(path, start.stored, content);
    return {};
  }

  rocksdb::IOStatus GetFileSize(const std::string& path, const rocksdb::IOOptions& options,
                                uint64_t* size, rocksdb::IODebugContext* dbg) override {
    SHIELD_RETURN_IF_ERROR(target()->GetFileSize(path, options, size, dbg));
    // LOCK is empty and must not be opened. Nor can a folder be read.
    if (Start start;
        *size >= kEncfsHeaderBytes && ReadStart(path, &start).ok() && start.method != nullptr) {
      *size -= kEncfsHeaderBytes;
    }
    return {};
  }

 private:
  struct Start {
    std::shared_ptr<StoredFile> stored;
    // Null unless encfs wrote the file.
    const EncfsMethod* method = nullptr;
    Key wrapped_key;
  };

  Status ReadStart(const std::string& path, Start* start) const {
    std::array<uint8_t, kEncfsMagic.size() + 1 + kKeyBytes> header{};
    size_t read = 0;
    SHIELD_RETURN_IF_ERROR(StoredFile::Open(*target(), path, Buffered(), &start->stored));
    SHIELD_RETURN_IF_ERROR(start->stored->ReadAt(0, header, &read));
    const size_t method = header[kEncfsMagic.size()];
    if (AsText(header).starts_with(kEncfsMagic) && method >= 1 && method <= kEncfsMethods.size()) {
      start->method = &kEncfsMethods.at(method - 1);
      std::ranges::copy(Bytes(header).last(kKeyBytes),
                        start->wrapped_key.ExposeForWriting().begin());
    }
    return {};
  }

  const Key key_;
  const size_t key_bytes_;
};

}  // namespace

std::shared_ptr<rocksdb::FileSystem> DecryptingEncfs(
    const std::shared_ptr<rocksdb::FileSystem>& storage, const Key& key, size_t key_bytes) {
  return std::make_shared<EncfsFileSystem>(storage, key, key_bytes);
}

}  // namespace shield
