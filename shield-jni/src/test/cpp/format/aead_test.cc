#include "crypto/aead.h"

#include <gtest/gtest.h>

#include <vector>

namespace shield {
namespace {

TEST(Aead, ReleasesNoPlaintextWhenTheTagFails) {
  for (const Cipher cipher : {Cipher::kAes256Gcm, Cipher::kChaCha20Poly1305}) {
    std::unique_ptr<Aead> aead;
    ASSERT_TRUE(Aead::Create(cipher, Key(), &aead).ok());
    const std::vector<uint8_t> plaintext(100, 'p');
    std::vector<uint8_t> sealed(plaintext.size() + kTagBytes);
    ASSERT_TRUE(aead->Seal({}, {}, plaintext, sealed.data()).ok());
    std::vector<uint8_t> opened(plaintext.size());

    sealed.back() ^= 1U;
    EXPECT_FALSE(aead->Open({}, {}, sealed, opened.data()));
    EXPECT_TRUE(IsZero(opened));

    sealed.back() ^= 1U;
    EXPECT_TRUE(aead->Open({}, {}, sealed, opened.data()));
    EXPECT_EQ(opened, plaintext);
  }
}

}  // namespace
}  // namespace shield
