// RocksDB's own EncryptedEnv with OpenSSL's AES-128-CTR, as Pegasus runs it, for `shield bench`
// only. It stores each file's key in the clear, so it protects nothing.
//
// To be fair to it, it uses the same OpenSSL as SHIELD and keeps a cipher context for each thread,
// where Pegasus makes one for each call.

#include <jni.h>
#include <openssl/evp.h>
#include <rocksdb/env_encryption.h>

#include <array>
#include <climits>
#include <memory>

#include "crypto/primitives.h"
#include "fs/io_status.h"
#include "jni/natives.h"
#include "jni/rocks_env.h"

namespace shield {
namespace {

constexpr size_t kAesBytes = 16;
constexpr size_t kPrefixBytes = 4096;

using Block = std::array<uint8_t, kAesBytes>;

class CtrStream final : public rocksdb::BlockAccessCipherStream {
 public:
  explicit CtrStream(const rocksdb::Slice& prefix) {
    std::memcpy(key_.data(), prefix.data(), key_.size());
  }

  size_t BlockSize() override { return kAesBytes; }

  rocksdb::Status Encrypt(uint64_t offset, char* data, size_t size) override {
    static const EVP_CIPHER* const kCipher = EVP_CIPHER_fetch(nullptr, "AES-128-CTR", nullptr);
    thread_local const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context(
        EVP_CIPHER_CTX_new(), &EVP_CIPHER_CTX_free);
    thread_local Block current_key{};

    Block counter{};
    Store(&counter[8], __builtin_bswap64(offset / kAesBytes));
    const bool first_use = EVP_CIPHER_CTX_get0_cipher(context.get()) == nullptr;
    const bool new_key = first_use || current_key != key_;
    current_key = key_;
    Block skipped{};
    auto* const bytes = reinterpret_cast<uint8_t*>(data);
    int done = 0;
    const bool ok =
        size <= INT_MAX &&
        EVP_EncryptInit_ex2(context.get(), first_use ? kCipher : nullptr,
                            new_key ? key_.data() : nullptr, counter.data(), nullptr) == 1 &&
        EVP_EncryptUpdate(context.get(), skipped.data(), &done, skipped.data(),
                          static_cast<int>(offset % kAesBytes)) == 1 &&
        EVP_EncryptUpdate(context.get(), bytes, &done, bytes, static_cast<int>(size)) == 1;
    return ok ? rocksdb::Status() : rocksdb::Status::IOError("AES-CTR failed");
  }

  rocksdb::Status Decrypt(uint64_t offset, char* data, size_t size) override {
    return Encrypt(offset, data, size);
  }

 protected:
  // Only the base class's block-by-block versions of the above call these.
  void AllocateScratch(std::string& /*scratch*/) override {}
  rocksdb::Status EncryptBlock(uint64_t index, char* data, char* /*scratch*/) override {
    return Encrypt(index * kAesBytes, data, kAesBytes);
  }
  rocksdb::Status DecryptBlock(uint64_t index, char* data, char* scratch) override {
    return EncryptBlock(index, data, scratch);
  }

 private:
  Block key_{};
};

class CtrProvider final : public rocksdb::EncryptionProvider {
 public:
  const char* Name() const override { return "CtrBaseline"; }
  size_t GetPrefixLength() const override { return kPrefixBytes; }

  rocksdb::Status CreateNewPrefix(const std::string& path, char* prefix,
                                  size_t size) const override {
    std::memset(prefix, 0, size);
    return ToIoStatus(path, RandomBytes(AsMutableBytes(prefix, kAesBytes)));
  }

  rocksdb::Status AddCipher(const std::string& /*descriptor*/, const char* /*cipher*/,
                            size_t /*size*/, bool /*for_write*/) override {
    return rocksdb::Status::NotSupported();
  }

  rocksdb::Status CreateCipherStream(
      const std::string& path, const rocksdb::EnvOptions& /*options*/, rocksdb::Slice& prefix,
      std::unique_ptr<rocksdb::BlockAccessCipherStream>* result) override {
    if (prefix.size() < kAesBytes) {
      return rocksdb::Status::Corruption("no key", path);
    }
    *result = std::make_unique<CtrStream>(prefix);
    return {};
  }
};

jobject NewEnv(JNIEnv* env, jclass /*type*/) {
  const auto files =
      rocksdb::NewEncryptedFS(rocksdb::FileSystem::Default(), std::make_shared<CtrProvider>());
  return ToRocksEnv(env, rocksdb::NewCompositeEnv(files).release());
}

}  // namespace
}  // namespace shield

extern "C" JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  void* attached = nullptr;
  if (vm->GetEnv(&attached, JNI_VERSION_10) != JNI_OK) {
    return JNI_ERR;
  }
  auto* const env = static_cast<JNIEnv*>(attached);
  const std::array methods{shield::Method("newEnv", "()Lorg/rocksdb/Env;", shield::NewEnv)};
  const bool ready =
      shield::InitPrivateOpenSsl().ok() &&
      shield::Register(env, "org/shieldkv/bench/internal/trial/CtrBaseline", methods);
  return ready ? JNI_VERSION_10 : JNI_ERR;
}
