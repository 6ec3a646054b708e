#include "db/history.h"

#include <thread>

#include "fs/folders.h"

namespace shield {
namespace {

using Operation = Disk::Operation;

// Syncing it changes nothing, and lets the disk's hook stop the world around an anchor's update.
constexpr const char* kAnchorFolder = "/anchor";

}  // namespace

History::History(uint64_t seed) : dice_(seed), crash_dice_(~seed), fate_dice_(seed << 32U) {
  options_.recycle_log_file_num = dice_.OneIn(4) ? 2 : 0;
  options_.manual_wal_flush = dice_.OneIn(6);
  options_.avoid_flush_during_recovery = dice_.OneIn(3);
  options_.reuse_manifest_on_open = dice_.OneIn(3);
  options_.optimize_manifest_for_recovery = seed % 5 == 0;
  options_.async_wal_precreate = dice_.OneIn(4);
  options_.atomic_flush = dice_.OneIn(4);
  options_.enable_blob_files = dice_.OneIn(3);
  options_.min_blob_size = 600;
  options_.wal_compression = dice_.OneIn(5) ? rocksdb::kZSTD : rocksdb::kNoCompression;
  options_.max_manifest_file_size = dice_.OneIn(3) ? 500 : 1 << 20;
  options_.bgerror_resume_retry_interval = 1000;
  settings_.cipher = dice_.OneIn(4) ? Cipher::kChaCha20Poly1305 : Cipher::kAes256Gcm;
  settings_.wal_buffering.bytes = dice_.OneIn(5) ? 4000 : 0;
  syncs_one_in_ = dice_.OneIn(2) ? 10 : 150;
  window_ = std::chrono::milliseconds(seed % 4 == 3 ? 20 : 0);
  // With manual flushing, RocksDB takes any failure of a log for fatal.
  lossy_ = seed % 2 == 1 && !options_.manual_wal_flush;
}

std::vector<Crash> History::LiveOn(const Crash& crash) {
  std::vector<Crash> crashes;
  acknowledged_ = synced_ = crash.promised;
  crash.disk->SetHook([&](Operation operation, const std::string& path) {
    // Changes of names are few, and are where other products went wrong.
    if (crash_dice_.OneIn(operation == Operation::kAppend ? 60 : 6) ||
        operation == Operation::kRename || operation == Operation::kLink ||
        operation == Operation::kDelete || (path == kAnchorFolder && crash_dice_.OneIn(3))) {
      crashes.push_back(CrashNow(crash, operation, path));
    }
    return rocksdb::IOStatus();
  });
  if (crash.anchor != nullptr) {
    crash.anchor->around = [disk = crash.disk] { EXPECT_OK(SyncFolder(*disk, kAnchorFolder)); };
    crash.anchor->fate = [this] {
      return static_cast<MemoryAnchor::Fate>(
          losing_ && fate_dice_.OneIn(12) ? fate_dice_.Between(1, 3) : 0);
    };
  }
  Work(crash);
  crash.disk->SetHook(nullptr);
  crashes.push_back({crash.disk->AfterPowerCut(crash_dice_),
                     crash.anchor == nullptr ? nullptr : crash.anchor->Copy(), acknowledged_,
                     "after a close"});
  return crashes;
}

void History::Check(const Crash& crash) {
  const std::shared_ptr<MemoryAnchor> anchor =
      crash.anchor == nullptr ? nullptr : crash.anchor->Copy();
  const std::shared_ptr<Disk> disk = crash.disk->Copy();
  uint64_t count = 0;
  // Before that, there may be no database for a reader to find.
  if (crash.promised > 0 && dice_.OneIn(4)) {
    const std::unique_ptr<Ledger> reader = LedgerOn(disk, anchor);
    Recover(crash, *reader, reader->OpenReadOnly(), &count);
  }
  const std::unique_ptr<Ledger> ledger = LedgerOn(disk, anchor);
  Recover(crash, *ledger, ledger->Open(), &count);
}

bool History::CheckRollback(const Crash& earlier, const Crash& later) {
  SCOPED_TRACE("put back to: " + earlier.where);
  const std::unique_ptr<Ledger> ledger = LedgerOn(earlier.disk->Copy(), later.anchor->Copy());
  const rocksdb::Status opened =
      dice_.OneIn(4) && later.promised > 0 ? ledger->OpenReadOnly() : ledger->Open();
  if (!opened.ok()) {
    EXPECT_TRUE(Says(opened, "SHIELD[rollback]")) << later.where;
    return true;
  }
  uint64_t count = 0;
  Recover(later, *ledger, opened, &count);
  return false;
}

void History::Recover(const Crash& crash, Ledger& ledger, const rocksdb::Status& opened,
                      uint64_t* count) const {
  SCOPED_TRACE(crash.where);
  ASSERT_OK(opened);
  // A write whose sync failed is in the log and in no memtable. RocksDB then flushes one family
  // after the other, and a crash in between leaves that write in the later ones.
  const bool may_be_split = lossy_ && crash.anchor != nullptr && !options_.atomic_flush;
  bool prefix = false;
  ASSERT_OK(ledger.Count(count, &prefix, may_be_split ? 1 : 0));
  ASSERT_TRUE(prefix);
  ASSERT_GE(*count, crash.promised);
}

std::unique_ptr<Ledger> History::LedgerOn(const std::shared_ptr<Disk>& disk,
                                          const std::shared_ptr<MemoryAnchor>& anchor) const {
  return std::make_unique<Ledger>(options_, NewStack(disk, settings_, {anchor, window_}));
}

Crash History::CrashNow(const Crash& life, Operation operation, const std::string& path) {
  const std::string where =
      " before operation " + std::to_string(static_cast<int>(operation)) + " on " + path;
  // The promise is read first, since it can only grow.
  const uint64_t promised = synced_;
  const std::shared_ptr<MemoryAnchor> anchor =
      life.anchor == nullptr ? nullptr : life.anchor->Copy();
  if (crash_dice_.OneIn(5)) {
    // What a killed process leaves may still be lost to a later power cut, so the next life
    // promises only what was synced.
    return {life.disk->Copy(), anchor, promised, "killed" + where};
  }
  return {life.disk->AfterPowerCut(crash_dice_), anchor, promised, "power cut" + where};
}

void History::Work(const Crash& crash) {
  const std::unique_ptr<Ledger> ledger = LedgerOn(crash.disk, crash.anchor);
  uint64_t next = 0;
  losing_ = lossy_ && crash.anchor != nullptr;
  rocksdb::Status opened = ledger->Open();
  while (losing_ && Says(opened, "SHIELD[unavailable]")) {
    opened = ledger->Open();
  }
  ASSERT_NO_FATAL_FAILURE(Recover(crash, *ledger, opened, &next));
  for (const uint64_t end = next + dice_.Between(20, 250); next < end; ++next) {
    const bool sync = dice_.OneIn(syncs_one_in_);
    ASSERT_NO_FATAL_FAILURE(Write(*ledger, next, sync));
    acknowledged_ = next + 1;
    if (sync) {
      synced_ = next + 1;
    }
  }
  const bool was_losing = losing_.exchange(false);
  const rocksdb::Status closed = ledger->Close();
  ASSERT_TRUE(closed.ok() || was_losing) << closed.ToString();
}

// RocksDB must get over a lost reply by itself.
void History::Write(Ledger& ledger, uint64_t number, bool sync) {
  rocksdb::Status status = ledger.Write(number, sync);
  for (int attempt = 0; attempt < 30000 && losing_ && !status.ok(); ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    status = ledger.Write(number, sync);
  }
  ASSERT_OK(status);
}

}  // namespace shield
