#include <rocksdb/advanced_cache.h>

#include <array>
#include <memory>

#include "jni/java_call.h"
#include "jni/java_engine.h"
#include "jni/natives.h"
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

jlong NewStorage(JNIEnv* /*env*/, jclass /*type*/, jlong engine_handle, jlong cache_bytes) {
  const Engine& engine = EngineAt(engine_handle);
  return ToHandle(std::make_shared<TableStorage>(
      TableStorage{.files = engine.NewFileSystemOfLocations(engine.encryption()),
                   .cache = rocksdb::NewLRUCache(cache_bytes)}));
}

jlong CachedBytes(JNIEnv* /*env*/, jclass /*type*/, jlong storage) {
  return static_cast<jlong>(Owned<TableStorage>(storage).cache->GetUsage());
}

jlong NewWriter(JNIEnv* env, jclass /*type*/, jlong storage, jbyteArray path, jint block_bytes,
                jbyte compression) {
  const auto writer = std::make_shared<TableWriter>(
      Owned<TableStorage>(storage),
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

jlong NewReader(JNIEnv* env, jclass /*type*/, jlong storage, jbyteArray path, jlong table_bytes,
                jbyteArray from, jbyteArray to) {
  std::shared_ptr<TableReader> reader;
  const rocksdb::Status status =
      TableReader::Open(Owned<TableStorage>(storage), FromJava(env, path), table_bytes,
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
      Method("free", "(J)V", FreeTables),         Method("newStorage", "(JJ)J", NewStorage),
      Method("cachedBytes", "(J)J", CachedBytes), Method("newWriter", "(J[BIB)J", NewWriter),
      Method("addBatch", "(J[B)V", Add),          Method("endTableOf", "(J)J", EndTable),
      Method("finishFile", "(J[B)V", Finish),     Method("newReader", "(J[BJ[B[B)J", NewReader),
      Method("newCursor", "(JZZI)J", NewCursor),  Method("readBatch", "(JI[BI)[B", Read),
  };
  return Register(env, "org/shieldkv/rocksdb/internal/NativeTables", methods);
}

}  // namespace shield
