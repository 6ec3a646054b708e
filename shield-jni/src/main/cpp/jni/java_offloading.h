#pragma once

#include <rocksdb/options.h>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "jni/java_object.h"
#include "offload/watching_file_system.h"

// The primary's side of offloading, which org.shieldkv.rocksdb.internal.offload implements.
namespace shield {

// Tells an OpenDatabases.
class JavaWatcher final : public Watcher {
 public:
  JavaWatcher(JNIEnv* env, jobject databases) : databases_(env, databases) {}

  bool Opened(const std::string& database) override;
  void Closed(const std::string& database) override;
  void Synced(const std::string& database, std::string_view name, uint64_t offset,
              std::string_view bytes) override;
  void Renamed(const std::string& database, std::string_view to) override;

  // Nothing is watched before this.
  void Start() { started_.store(true); }
  void Close() { databases_.Release(); }

  // False for good once Java has missed something, as when it was out of memory.
  bool knows_all() const { return knows_all_.load(); }

 private:
  void Note(const rocksdb::IOStatus& told);

  JavaObject databases_;
  std::atomic<bool> started_ = false;
  std::atomic<bool> knows_all_ = true;
};

// Asks an Offloader. Whatever goes wrong there, the compaction runs locally.
class JavaCompactionService final : public rocksdb::CompactionService {
 public:
  JavaCompactionService(JNIEnv* env, jobject offloader, std::shared_ptr<JavaWatcher> watcher)
      : offloader_(env, offloader), watcher_(std::move(watcher)) {}

  const char* Name() const override { return "ShieldCompactionService"; }

  // Returns when the job is done. RocksDB would call Wait at once, on the same thread.
  rocksdb::CompactionServiceScheduleResponse Schedule(const rocksdb::CompactionServiceJobInfo& info,
                                                      const std::string& input) override;
  rocksdb::CompactionServiceJobStatus Wait(const std::string& id, std::string* result) override;
  void CancelAwaitingJobs() override;
  void OnInstallation(const std::string& id, rocksdb::CompactionServiceJobStatus status) override;

 private:
  JavaObject offloader_;
  const std::shared_ptr<JavaWatcher> watcher_;

  std::mutex mutex_;
  std::map<std::string, std::string> results_;
};

}  // namespace shield
