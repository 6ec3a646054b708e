#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <string>

#include "fs/io_status.h"
#include "jni/java_call.h"
#include "jni/natives.h"

namespace shield {
namespace {

// The lock belongs to the descriptor, so it keeps out RocksDB in this process as in any other.
// `descriptor` is left as it is if someone else has the lock. Returns the message of a failure.
jbyteArray LockDatabase(JNIEnv* env, jclass /*type*/, jbyteArray java_path, jintArray descriptor) {
  const std::string path = FromJava(env, java_path);
  const int fd = TEMP_FAILURE_RETRY(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644));
  const flock whole_file{.l_type = F_WRLCK};
  if (fd >= 0 && fcntl(fd, F_OFD_SETLK, &whole_file) == 0) {
    env->SetIntArrayRegion(descriptor, 0, 1, &fd);
    return nullptr;
  }
  const int error = errno;
  if (fd >= 0) {
    close(fd);
    if (error == EAGAIN || error == EACCES) {
      return nullptr;
    }
  }
  return ToJava(env, AsBytes(SystemError(error, "locking", path).ToString()));
}

void Unlock(JNIEnv* /*env*/, jclass /*type*/, jint descriptor) { close(descriptor); }

}  // namespace

bool RegisterDatabaseLock(JNIEnv* env) {
  const std::array methods{Method("lock", "([B[I)[B", LockDatabase),
                           Method("unlock", "(I)V", Unlock)};
  return Register(env, "org/shieldkv/rocksdb/internal/DatabaseLock", methods);
}

}  // namespace shield
