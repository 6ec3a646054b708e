#include <array>
#include <string>
#include <vector>

#include "anchor/fields.h"
#include "fs/folders.h"
#include "integrity/backups.h"
#include "integrity/operations.h"
#include "jni/java_call.h"
#include "jni/java_engine.h"
#include "jni/natives.h"

namespace shield {
namespace {

// `parts` are the record's name, the database's folder, that of its logs, and those of its tables.
Site ToSite(JNIEnv* env, jlong handle, jobjectArray parts) {
  Site site = EngineAt(handle).SiteOf(FromJava(env, parts, 0), FromJava(env, parts, 1));
  if (const std::string wal_folder = FromJava(env, parts, 2); !wal_folder.empty()) {
    site.wal_folder = WithSlash(wal_folder);
  }
  for (jsize part = 3; part < env->GetArrayLength(parts); ++part) {
    site.table_folders.insert(WithSlash(FromJava(env, parts, part)));
  }
  return site;
}

void PutText(std::string* out, const std::string& text) {
  PutFields(out, static_cast<uint32_t>(text.size()));
  *out += text;
}

// org.shieldkv.rocksdb.internal.FolderInspection reads it.
std::string Encoded(const Inspection& inspection) {
  const Record& record = inspection.record;
  uint64_t log_bytes = 0;
  for (const auto& [number, log] : record.logs) {
    log_bytes += log.length;
  }
  std::string out;
  PutFields(&out, record.manifests.front().log.number, record.epoch,
            static_cast<uint8_t>(record.closed), record.logs.size(), log_bytes,
            inspection.pinned_tables, static_cast<uint8_t>(inspection.has_pins),
            inspection.pins.size());
  for (const auto& [name, pin] : inspection.pins) {
    PutText(&out, name);
    PutFields(&out, pin.token, static_cast<uint8_t>(pin.match == Pin::Match::kTokenOrPlaintext),
              pin.length, static_cast<uint8_t>(pin.end == Pin::End::kExact));
  }
  PutFields(&out, inspection.needed.size());
  for (const std::string& name : inspection.needed) {
    PutText(&out, name);
  }
  for (const auto& [path, status] : inspection.problems) {
    PutText(&out, path);
    PutText(&out, status.ToString());
  }
  return out;
}

jbyteArray NameOf(JNIEnv* env, jclass /*type*/, jlong handle, jobjectArray parts) {
  return ToJava(env, AsBytes(ToSite(env, handle, parts).name));
}

jbyteArray InspectFolder(JNIEnv* env, jclass /*type*/, jlong handle, jobjectArray parts,
                         jboolean holds_backups) {
  const Site site = ToSite(env, handle, parts);
  Inspection inspection;
  return Throws(env, holds_backups == JNI_TRUE
                         ? InspectBackups(SiteOfBackups(site.files, site.folder), &inspection)
                         : Inspect(site, &inspection))
             ? nullptr
             : ToJava(env, AsBytes(Encoded(inspection)));
}

void AcceptFolder(JNIEnv* env, jclass /*type*/, jlong handle, jobjectArray parts) {
  Throws(env, Accept(ToSite(env, handle, parts)));
}

void PinPlaintextIn(JNIEnv* env, jclass /*type*/, jlong handle, jobjectArray parts) {
  Throws(env, PinPlaintext(ToSite(env, handle, parts)));
}

void Audit(JNIEnv* env, jclass /*type*/, jlong handle, jobjectArray parts, jbyteArray line) {
  Throws(env, AddToAuditTrail(ToSite(env, handle, parts), FromJava(env, line)));
}

// The main place comes first, and each ends in a zero byte.
jbyteArray PlacesOf(JNIEnv* env, jclass /*type*/, jlong handle, jobjectArray parts,
                    jboolean checks_marks) {
  const Site site = ToSite(env, handle, parts);
  std::vector<std::string> names;
  if (checks_marks == JNI_TRUE &&
      Throws(env, UnlessMissing(site.storage().GetChildren(site.folder, {}, &names, nullptr)))) {
    return nullptr;
  }
  const Places& places = EngineAt(handle).placed().places();
  std::string paths = places.Main(site.folder).path + '\0';
  for (const Place& other : places.Others(site.folder)) {
    paths += other.path + '\0';
  }
  return ToJava(env, AsBytes(paths));
}

jlong LockFolder(JNIEnv* env, jclass /*type*/, jlong handle, jobjectArray parts) {
  rocksdb::FileLock* lock = nullptr;
  return Throws(env, LockDatabase(ToSite(env, handle, parts), &lock))
             ? 0
             : reinterpret_cast<jlong>(lock);
}

void UnlockFolder(JNIEnv* env, jclass /*type*/, jlong handle, jobjectArray parts, jlong lock) {
  const Site site = ToSite(env, handle, parts);
  Throws(env, site.storage().UnlockFile(FromHandle<rocksdb::FileLock>(lock), {}, nullptr));
}

}  // namespace

bool RegisterNativeFolder(JNIEnv* env) {
  const std::array methods{
      Method("nameOf", "(J[[B)[B", NameOf),      Method("inspect", "(J[[BZ)[B", InspectFolder),
      Method("accept", "(J[[B)V", AcceptFolder), Method("pinPlaintext", "(J[[B)V", PinPlaintextIn),
      Method("audit", "(J[[B[B)V", Audit),       Method("places", "(J[[BZ)[B", PlacesOf),
      Method("lock", "(J[[B)J", LockFolder),     Method("unlock", "(J[[BJ)V", UnlockFolder),
  };
  return Register(env, "org/shieldkv/rocksdb/internal/NativeFolder", methods);
}

}  // namespace shield
