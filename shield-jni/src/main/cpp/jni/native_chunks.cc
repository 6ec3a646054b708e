#include <algorithm>
#include <array>
#include <memory>

#include "crypto/aead.h"
#include "format/chunk.h"
#include "jni/natives.h"

namespace shield {
namespace {

// A Java array that stays in place while this lives. No other JNI call may be made meanwhile.
class PinnedArray {
 public:
  PinnedArray(JNIEnv* env, jbyteArray array)
      : env_(env), array_(array), data_(env->GetPrimitiveArrayCritical(array, nullptr)) {}
  PinnedArray(const PinnedArray&) = delete;
  PinnedArray& operator=(const PinnedArray&) = delete;
  ~PinnedArray() {
    if (data_ != nullptr) {
      env_->ReleasePrimitiveArrayCritical(array_, data_, 0);
    }
  }

  uint8_t* data() const { return static_cast<uint8_t*>(data_); }

 private:
  JNIEnv* const env_;
  const jbyteArray array_;  // NOLINT(misc-misplaced-const): the reference is what never changes.
  void* const data_;
};

constexpr jint kCannotRun = -1;

// ChunkCipher.Accelerator in Java has the contract, and its caller checks the bounds.
jint RunChunks(JNIEnv* env, jclass /*type*/, jboolean seals, jboolean gcm, jbyteArray java_key,
               jlong first, jint count, jint length, jbyteArray java_content,
               jbyteArray java_stored) {
  Key key;
  env->GetByteArrayRegion(java_key, 0, static_cast<jsize>(key.Expose().size()),
                          reinterpret_cast<jbyte*>(key.ExposeForWriting().data()));
  std::unique_ptr<Aead> aead;
  if (env->ExceptionCheck() == JNI_TRUE ||
      !Aead::Create(gcm == JNI_TRUE ? Cipher::kAes256Gcm : Cipher::kChaCha20Poly1305, key, &aead)
           .ok()) {
    return kCannotRun;
  }
  const PinnedArray content(env, java_content);
  if (content.data() == nullptr) {
    return kCannotRun;
  }
  const PinnedArray stored(env, java_stored);
  if (stored.data() == nullptr) {
    return kCannotRun;
  }
  for (jint i = 0; i < count; ++i) {
    const size_t size = std::min(kChunkBytes, length - (i * kChunkBytes));
    const Nonce nonce = ChunkNonce(first + i, size);
    uint8_t* const plain = content.data() + (i * kChunkBytes);
    uint8_t* const sealed = stored.data() + (i * kSealedChunkBytes);
    if (seals == JNI_TRUE ? !aead->Seal(nonce, {}, {plain, size}, sealed).ok()
                          : !aead->Open(nonce, {}, {sealed, size + kTagBytes}, plain)) {
      return i;
    }
  }
  return count;
}

}  // namespace

bool RegisterNativeChunks(JNIEnv* env) {
  const std::array methods{Method("run", "(ZZ[BJII[B[B)I", RunChunks)};
  return Register(env, "org/shieldkv/rocksdb/internal/NativeChunks", methods);
}

}  // namespace shield
