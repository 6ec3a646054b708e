#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "bytes.h"
#include "crypto/secret.h"
#include "status.h"

struct evp_cipher_ctx_st;

namespace shield {

// The values are those of the file header.
enum class Cipher : uint8_t { kAes256Gcm = 1, kChaCha20Poly1305 = 2 };

inline constexpr size_t kTagBytes = 16;
using Nonce = std::array<uint8_t, 12>;
using Tag = std::array<uint8_t, kTagBytes>;

// Authenticated encryption under one key, which is expanded once. Not thread-safe.
//
// Input and output may be the same memory. Both must be private to this process: the ciphers read
// ciphertext twice, so a shared mapping could be changed between the two reads.
class Aead {
 public:
  static Status Create(Cipher cipher, const Key& key, std::unique_ptr<Aead>* result);

  Aead(const Aead&) = delete;
  Aead& operator=(const Aead&) = delete;
  ~Aead();

  // Writes the ciphertext and then the tag to `sealed`. The caller never repeats a nonce.
  Status Seal(const Nonce& nonce, Bytes associated, Bytes plaintext, uint8_t* sealed);

  // `sealed` is ciphertext and then tag. If the tag fails, `plaintext` is wiped.
  [[nodiscard]] bool Open(const Nonce& nonce, Bytes associated, Bytes sealed, uint8_t* plaintext);

 private:
  explicit Aead(evp_cipher_ctx_st* context) : context_(context) {}

  bool Update(Bytes input, uint8_t* output);

  evp_cipher_ctx_st* const context_;
};

}  // namespace shield
