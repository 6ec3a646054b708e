#include "crypto/aead.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>

#include <climits>

#include "crypto/primitives.h"

namespace shield {
namespace {

const EVP_CIPHER* Algorithm(Cipher cipher) {
  static const EVP_CIPHER* const kAes = EVP_CIPHER_fetch(nullptr, "AES-256-GCM", nullptr);
  static const EVP_CIPHER* const kChaCha = EVP_CIPHER_fetch(nullptr, "ChaCha20-Poly1305", nullptr);
  return cipher == Cipher::kAes256Gcm ? kAes : kChaCha;
}

std::array<OSSL_PARAM, 2> TagParams(void* tag) {
  return {{OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, tag, kTagBytes), OSSL_PARAM_END}};
}

}  // namespace

Status Aead::Create(Cipher cipher, const Key& key, std::unique_ptr<Aead>* result) {
  std::unique_ptr<Aead> aead(new Aead(EVP_CIPHER_CTX_new()));
  if (aead->context_ == nullptr ||
      EVP_EncryptInit_ex2(aead->context_, Algorithm(cipher), key.Expose().data(), nullptr,
                          nullptr) != 1) {
    return OpenSslFailure("set up a cipher");
  }
  *result = std::move(aead);
  return {};
}

// OpenSSL wipes the expanded key.
Aead::~Aead() { EVP_CIPHER_CTX_free(context_); }

// A null `output` makes `input` associated data.
bool Aead::Update(Bytes input, uint8_t* output) {
  int size = 0;
  return input.empty() ||
         (input.size() <= INT_MAX && EVP_CipherUpdate(context_, output, &size, input.data(),
                                                      static_cast<int>(input.size())) == 1);
}

Status Aead::Seal(const Nonce& nonce, Bytes associated, Bytes plaintext, uint8_t* sealed) {
  uint8_t* const tag = sealed + plaintext.size();
  auto params = TagParams(tag);
  int size = 0;
  if (EVP_EncryptInit_ex2(context_, nullptr, nullptr, nonce.data(), nullptr) != 1 ||
      !Update(associated, nullptr) || !Update(plaintext, sealed) ||
      EVP_EncryptFinal_ex(context_, tag, &size) != 1 ||
      EVP_CIPHER_CTX_get_params(context_, params.data()) != 1) {
    return OpenSslFailure("encrypt");
  }
  return {};
}

bool Aead::Open(const Nonce& nonce, Bytes associated, Bytes sealed, uint8_t* plaintext) {
  if (sealed.size() < kTagBytes) {
    return false;
  }
  const Bytes ciphertext = sealed.first(sealed.size() - kTagBytes);
  Tag tag;
  std::memcpy(tag.data(), sealed.last(kTagBytes).data(), kTagBytes);
  const auto params = TagParams(tag.data());
  int size = 0;
  if (EVP_DecryptInit_ex2(context_, nullptr, nullptr, nonce.data(), params.data()) == 1 &&
      Update(associated, nullptr) && Update(ciphertext, plaintext) &&
      EVP_DecryptFinal_ex(context_, tag.data(), &size) == 1) {
    return true;
  }
  if (!ciphertext.empty()) {
    Wipe({plaintext, ciphertext.size()});
  }
  ERR_clear_error();
  return false;
}

}  // namespace shield
