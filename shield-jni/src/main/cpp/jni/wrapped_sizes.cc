// The natives that say how many bytes of a growing file to copy. RocksDB counts content, but Java
// copies the stored bytes, of which there are more.

#include <rocksdb/db.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <thread>
#include <utility>

#include "fs/file_names.h"
#include "fs/io_status.h"
#include "fs/stored_size.h"
#include "jni/known_envs.h"
#include "jni/natives.h"
#include "jni/wrapped_native.h"

namespace shield {
namespace {

rocksdb::IOStatus AskStoredSize(const rocksdb::DB& db, const std::string& path,
                                const std::string& content_bytes, uint64_t* stored_bytes) {
  rocksdb::IOOptions options;
  options.property_bag[kStoredSizeForCopy] = content_bytes;
  return db.GetEnv()->GetFileSystem()->GetFileSize(path, options, stored_bytes, nullptr);
}

// Calls `list`, and lets `convert` put stored sizes into the result. It starts again if a file has
// grown or gone in between. A file that is listed and missing twice in a row is an error.
template <typename List, typename Convert>
jobjectArray WithStoredSizes(JNIEnv* env, const rocksdb::DB& db, List list, Convert convert) {
  if (!ShieldUnder(db.GetEnv())) {
    return list();
  }
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  std::string last_failure;
  while (jobjectArray files = list()) {
    const rocksdb::IOStatus status = convert(env, db, files);
    if (status.ok()) {
      return files;
    }
    env->DeleteLocalRef(files);
    const bool is_repeated = std::exchange(last_failure, status.ToString()) == status.ToString();
    if (!status.IsBusy() && (!status.IsPathNotFound() || is_repeated)) {
      ThrowsInRocksJava(env, status);
      break;
    }
    if (std::chrono::steady_clock::now() > deadline) {
      const Status cause(Status::Code::kConflict,
                         "its files kept changing for a minute; pause its writes, and try again");
      ThrowsInRocksJava(env, ToIoStatus(db.GetName(), cause));
      break;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return nullptr;
}

std::string TakeText(JNIEnv* env, jobject string) {
  std::string text = RocksJavaText(env, string);
  env->DeleteLocalRef(string);
  return text;
}

// `files` are names that begin with a slash, and last the manifest's size in decimal.
rocksdb::IOStatus ConvertManifestSize(JNIEnv* env, const rocksdb::DB& db, jobjectArray files) {
  const jsize last = env->GetArrayLength(files) - 1;
  for (jsize i = last - 1; i >= 0; --i) {
    const std::string name = TakeText(env, env->GetObjectArrayElement(files, i));
    if (KindOf(name) != FileKind::kManifest) {
      continue;
    }
    uint64_t size = 0;
    SHIELD_RETURN_IF_ERROR(AskStoredSize(
        db, db.GetName() + name, TakeText(env, env->GetObjectArrayElement(files, last)), &size));
    if (jobject text = env->NewStringUTF(std::to_string(size).c_str())) {
      env->SetObjectArrayElement(files, last, text);
    }
    break;
  }
  return {};
}

// `logs` are of the class LogFile, the oldest first.
rocksdb::IOStatus ConvertLogSizes(JNIEnv* env, const rocksdb::DB& db, jobjectArray logs) {
  jclass type = env->FindClass("org/rocksdb/LogFile");
  jfieldID name_field =
      type == nullptr ? nullptr : env->GetFieldID(type, "pathName", "Ljava/lang/String;");
  jfieldID size_field =
      name_field == nullptr ? nullptr : env->GetFieldID(type, "sizeFileBytes", "J");
  env->DeleteLocalRef(type);
  if (size_field == nullptr) {
    return NotSupported("RocksJava", "its class LogFile is not the stock one");
  }
  const std::string wal_dir = db.GetDBOptions().wal_dir;
  const std::string folder = wal_dir.empty() ? db.GetName() : wal_dir;
  const std::string archive = folder + "/archive/";
  rocksdb::IOStatus status;
  for (jsize i = env->GetArrayLength(logs) - 1; i >= 0 && status.ok(); --i) {
    jobject log = env->GetObjectArrayElement(logs, i);
    const std::string name = TakeText(env, env->GetObjectField(log, name_field));
    const std::string content_bytes = std::to_string(env->GetLongField(log, size_field));
    uint64_t size = 0;
    status = AskStoredSize(db, folder + name, content_bytes, &size);
    if (status.IsPathNotFound()) {
      status = AskStoredSize(db, archive + std::string(BaseName(name)), content_bytes, &size);
    }
    env->SetLongField(log, size_field, static_cast<jlong>(size));
    env->DeleteLocalRef(log);
  }
  return status;
}

jobjectArray GetLiveFiles(Original<jobjectArray, jlong, jboolean> original, jlong db,
                          jboolean flush) {
  return WithStoredSizes(
      original.env, *FromHandle<rocksdb::DB>(db),
      [&] { return original(db, std::exchange(flush, JNI_FALSE)); }, ConvertManifestSize);
}

jobjectArray GetSortedWalFiles(Original<jobjectArray, jlong> original, jlong db) {
  return WithStoredSizes(
      original.env, *FromHandle<rocksdb::DB>(db), [&] { return original(db); }, ConvertLogSizes);
}

}  // namespace

std::vector<WrappedNative> WrappedSizes() {
  return {
      SHIELD_WRAP("RocksDB", "getLiveFiles", "(JZ)[Ljava/lang/String;", GetLiveFiles),
      SHIELD_WRAP("RocksDB", "getSortedWalFiles", "(J)[Lorg/rocksdb/LogFile;", GetSortedWalFiles),
  };
}

}  // namespace shield
