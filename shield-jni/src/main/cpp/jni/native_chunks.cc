#include <algorithm>
#include <array>
#include <memory>

#include "crypto/aead.h"
#include "format/chunk.h"
#include "jni/natives.h"

namespace shield {
namespace {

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
  // Each chunk is copied. Pinning the arrays would hold up the garbage collector, and before Java
  // 22 another thread can then run out of memory.
  Secret<kSealedChunkBytes> buffer;
  uint8_t* const bytes = buffer.ExposeForWriting().data();
  auto* const java_bytes = reinterpret_cast<jbyte*>(bytes);
  for (jint i = 0; i < count; ++i) {
    const jsize plain_at = i * jsize{kChunkBytes};
    const jsize sealed_at = i * jsize{kSealedChunkBytes};
    const jsize plain = std::min(jsize{kChunkBytes}, length - plain_at);
    const jsize sealed = plain + jsize{kTagBytes};
    const Nonce nonce = ChunkNonce(first + i, plain);
    if (seals == JNI_TRUE) {
      env->GetByteArrayRegion(java_content, plain_at, plain, java_bytes);
      if (env->ExceptionCheck() == JNI_TRUE ||
          !aead->Seal(nonce, {}, buffer.Expose().first(plain), bytes).ok()) {
        return i;
      }
      env->SetByteArrayRegion(java_stored, sealed_at, sealed, java_bytes);
    } else {
      env->GetByteArrayRegion(java_stored, sealed_at, sealed, java_bytes);
      if (env->ExceptionCheck() == JNI_TRUE ||
          !aead->Open(nonce, {}, buffer.Expose().first(sealed), bytes)) {
        return i;
      }
      env->SetByteArrayRegion(java_content, plain_at, plain, java_bytes);
    }
    if (env->ExceptionCheck() == JNI_TRUE) {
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
