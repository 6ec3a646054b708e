#include <rocksdb/advanced_cache.h>

#include <array>
#include <memory>

#include "jni/java_call.h"
#include "jni/natives.h"
#include "jni/remote_files.h"
#include "table/table_reader.h"
#include "table/table_writer.h"

namespace shield {
namespace {

// Every handle is a std::shared_ptr<void>, so that one function frees them all.
using Owner = std::shared_ptr<void>;

jlong ToHandle(Owner object) { return reinterpret_cast<jlong>(new Owner(std::move(object))); }

template <typename T>
T& Owned(jlong handle) {
  return *static_cast<T*>(FromHandle<Owner>(handle)->get());
}

void FreeTables(JNIEnv* /*env*/, jclass /*type*/, jlong handle) {
  delete FromHandle<Owner>(handle);
}

// Hands out one file that Java has opened, under whatever name it is asked for.
class OpenedInJava final : public rocksdb::FileSystemWrapper {
 public:
  OpenedInJava(std::unique_ptr<RemoteReader> reader, std::unique_ptr<RemoteWriter> writer)
      : FileSystemWrapper(Default()), reader_(std::move(reader)), writer_(std::move(writer)) {}

  const char* Name() const override { return "shield.opened-in-java"; }

  rocksdb::IOStatus NewRandomAccessFile(const std::string& /*path*/,
                                        const rocksdb::FileOptions& /*options*/,
                                        std::unique_ptr<rocksdb::FSRandomAccessFile>* result,
                                        rocksdb::IODebugContext* /*dbg*/) override {
    return HandOut(reader_, result);
  }

  rocksdb::IOStatus NewWritableFile(const std::string& /*path*/,
                                    const rocksdb::FileOptions& /*options*/,
                                    std::unique_ptr<rocksdb::FSWritableFile>* result,
                                    rocksdb::IODebugContext* /*dbg*/) override {
    return HandOut(writer_, result);
  }

  // SstFileWriter deletes what it could not finish, and the name means nothing on this disk.
  rocksdb::IOStatus DeleteFile(const std::string& /*path*/, const rocksdb::IOOptions& /*options*/,
                               rocksdb::IODebugContext* /*dbg*/) override {
    return {};
  }

 private:
  template <typename File, typename Result>
  static rocksdb::IOStatus HandOut(File& file, Result* result) {
    *result = std::move(file);
    return *result == nullptr ? rocksdb::IOStatus::NotSupported("A table is opened only once")
                              : rocksdb::IOStatus();
  }

  std::unique_ptr<RemoteReader> reader_;
  std::unique_ptr<RemoteWriter> writer_;
};

TableStorage StorageOf(jlong storage, std::unique_ptr<RemoteReader> reader,
                       std::unique_ptr<RemoteWriter> writer) {
  return {.files = std::make_shared<OpenedInJava>(std::move(reader), std::move(writer)),
          .cache = Owned<TableStorage>(storage).cache};
}

jlong NewStorage(JNIEnv* /*env*/, jclass /*type*/, jlong cache_bytes) {
  return ToHandle(std::make_shared<TableStorage>(
      TableStorage{.files = nullptr, .cache = rocksdb::NewLRUCache(cache_bytes)}));
}

jlong CachedBytes(JNIEnv* /*env*/, jclass /*type*/, jlong storage) {
  return static_cast<jlong>(Owned<TableStorage>(storage).cache->GetUsage());
}

jlong NewWriter(JNIEnv* env, jclass /*type*/, jlong storage, jobject output, jbyteArray path,
                jint block_bytes, jbyte compression) {
  auto file = std::make_unique<RemoteWriter>(rocksdb::FileOptions(), false);
  file->object()->Hold(env, output);
  const auto writer = std::make_shared<TableWriter>(
      StorageOf(storage, nullptr, std::move(file)),
      TableShape{.block_bytes = static_cast<size_t>(block_bytes),
                 .compression = static_cast<rocksdb::CompressionType>(compression)});
  return Throws(env, writer->Open(FromJava(env, path))) ? 0 : ToHandle(writer);
}

void Add(JNIEnv* env, jclass /*type*/, jlong writer, jbyteArray batch) {
  Throws(env, Owned<TableWriter>(writer).Add(FromJava(env, batch)));
}

jlong EndTable(JNIEnv* env, jclass /*type*/, jlong writer) {
  uint64_t table_bytes = 0;
  Throws(env, Owned<TableWriter>(writer).EndTable(&table_bytes));
  return static_cast<jlong>(table_bytes);
}

void Finish(JNIEnv* env, jclass /*type*/, jlong writer, jbyteArray suffix) {
  Throws(env, Owned<TableWriter>(writer).Finish(FromJava(env, suffix)));
}

jlong NewReader(JNIEnv* env, jclass /*type*/, jlong storage, jobject input, jbyteArray path,
                jlong table_bytes, jbyteArray from, jbyteArray to) {
  auto file = std::make_unique<RemoteReader>();
  file->object()->Hold(env, input);
  std::shared_ptr<TableReader> reader;
  const rocksdb::Status status = TableReader::Open(
      StorageOf(storage, std::move(file), nullptr), FromJava(env, path), table_bytes,
      {.from = FromJava(env, from), .to = FromJava(env, to)}, &reader);
  return Throws(env, status) ? 0 : ToHandle(reader);
}

jlong NewCursor(JNIEnv* /*env*/, jclass /*type*/, jlong reader, jboolean fills_cache,
                jboolean stays_in_group, jint readahead_bytes) {
  return ToHandle(std::make_shared<TableCursor>(
      std::static_pointer_cast<TableReader>(*FromHandle<Owner>(reader)),
      TableCursor::Manner{.fills_cache = fills_cache == JNI_TRUE,
                          .stays_in_group = stays_in_group == JNI_TRUE,
                          .readahead_bytes = static_cast<size_t>(readahead_bytes)}));
}

jbyteArray Read(JNIEnv* env, jclass /*type*/, jlong cursor, jint start, jbyteArray key,
                jint enough_bytes) {
  std::string batch;
  const rocksdb::Status status = Owned<TableCursor>(cursor).Read(
      static_cast<TableCursor::Start>(start), FromJava(env, key), enough_bytes, &batch);
  return Throws(env, status) ? nullptr : ToJava(env, AsBytes(batch));
}

}  // namespace

bool RegisterNativeTables(JNIEnv* env) {
  const std::array methods{
      Method("free", "(J)V", FreeTables),
      Method("newStorage", "(J)J", NewStorage),
      Method("cachedBytes", "(J)J", CachedBytes),
      Method("newWriter", "(JLjava/io/Closeable;[BIB)J", NewWriter),
      Method("addBatch", "(J[B)V", Add),
      Method("endTableOf", "(J)J", EndTable),
      Method("finishFile", "(J[B)V", Finish),
      Method("newReader", "(JLjava/io/Closeable;[BJ[B[B)J", NewReader),
      Method("newCursor", "(JZZI)J", NewCursor),
      Method("readBatch", "(JI[BI)[B", Read),
  };
  return Register(env, "org/shieldkv/rocksdb/internal/NativeTables", methods);
}

}  // namespace shield
