#include "crypto/primitives.h"

#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/kdf.h>
#include <openssl/rand.h>

#include <memory>
#include <string>

#include "crypto/secret.h"

namespace shield {
namespace {

OSSL_PARAM BytesParam(const char* name, Bytes bytes) {
  // OpenSSL only reads input parameters, but has one type for both directions.
  return OSSL_PARAM_construct_octet_string(name, const_cast<uint8_t*>(bytes.data()), bytes.size());
}

OSSL_PARAM Sha256Param() {
  return OSSL_PARAM_construct_utf8_string(OSSL_ALG_PARAM_DIGEST, const_cast<char*>("SHA256"), 0);
}

}  // namespace

void Wipe(MutableBytes bytes) { OPENSSL_cleanse(bytes.data(), bytes.size()); }

Status OpenSslFailure(std::string_view operation) {
  const char* reason = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  return Status::Io("OpenSSL could not " + std::string(operation) + ": " +
                    (reason != nullptr ? reason : "out of memory"));
}

Status InitPrivateOpenSsl() {
  return OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, nullptr) == 1
             ? Status()
             : OpenSslFailure("start");
}

Status Sha256(Bytes message, Digest* digest) {
  static const EVP_MD* const kAlgorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  if (kAlgorithm == nullptr || EVP_Digest(message.data(), message.size(), digest->data(), nullptr,
                                          kAlgorithm, nullptr) != 1) {
    return OpenSslFailure("hash");
  }
  return {};
}

Status HmacSha256(Bytes key, Bytes message, Digest* digest) {
  static EVP_MAC* const kAlgorithm = EVP_MAC_fetch(nullptr, "HMAC", nullptr);
  const std::unique_ptr<EVP_MAC_CTX, decltype(&EVP_MAC_CTX_free)> context(
      kAlgorithm != nullptr ? EVP_MAC_CTX_new(kAlgorithm) : nullptr, &EVP_MAC_CTX_free);
  const std::array params{Sha256Param(), OSSL_PARAM_construct_end()};
  size_t size = 0;
  if (context == nullptr ||
      EVP_MAC_init(context.get(), key.data(), key.size(), params.data()) != 1 ||
      EVP_MAC_update(context.get(), message.data(), message.size()) != 1 ||
      EVP_MAC_final(context.get(), digest->data(), &size, digest->size()) != 1) {
    return OpenSslFailure("compute an HMAC");
  }
  return {};
}

Status HkdfSha256(Bytes key, Bytes salt, std::string_view info, MutableBytes output) {
  static EVP_KDF* const kAlgorithm = EVP_KDF_fetch(nullptr, "HKDF", nullptr);
  const std::unique_ptr<EVP_KDF_CTX, decltype(&EVP_KDF_CTX_free)> context(
      EVP_KDF_CTX_new(kAlgorithm), &EVP_KDF_CTX_free);
  const std::array params{
      Sha256Param(), BytesParam(OSSL_KDF_PARAM_KEY, key), BytesParam(OSSL_KDF_PARAM_SALT, salt),
      BytesParam(OSSL_KDF_PARAM_INFO, AsBytes(info)), OSSL_PARAM_construct_end()};
  if (context == nullptr ||
      EVP_KDF_derive(context.get(), output.data(), output.size(), params.data()) != 1) {
    return OpenSslFailure("derive a key");
  }
  return {};
}

Status RandomBytes(MutableBytes output) {
  return RAND_bytes_ex(nullptr, output.data(), output.size(), 0) == 1
             ? Status()
             : OpenSslFailure("get random bytes");
}

bool EqualInConstantTime(Bytes a, Bytes b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace shield
