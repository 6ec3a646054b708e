// Real RocksDB on a disk that loses power, or whose process dies, before any operation.

#include <atomic>
#include <iostream>

#include "db/ledger.h"
#include "fixtures/nonce_audit.h"

namespace shield {
namespace {

using Operation = Disk::Operation;

struct Crash {
  std::shared_ptr<Disk> disk;
  // Recovery must find at least this many writes.
  uint64_t promised;
  std::string where;
};

// One seeded life of a database, through several crashes, under options drawn from the seed.
class History {
 public:
  explicit History(uint64_t seed) : dice_(seed), crash_dice_(~seed) {
    options_.recycle_log_file_num = dice_.OneIn(4) ? 2 : 0;
    options_.manual_wal_flush = dice_.OneIn(6);
    options_.avoid_flush_during_recovery = dice_.OneIn(3);
    options_.reuse_manifest_on_open = dice_.OneIn(3);
    options_.async_wal_precreate = dice_.OneIn(4);
    options_.atomic_flush = dice_.OneIn(4);
    options_.enable_blob_files = dice_.OneIn(3);
    options_.min_blob_size = 600;
    options_.wal_compression = dice_.OneIn(5) ? rocksdb::kZSTD : rocksdb::kNoCompression;
    options_.max_manifest_file_size = dice_.OneIn(3) ? 500 : 1 << 20;
    settings_.cipher = dice_.OneIn(4) ? Cipher::kChaCha20Poly1305 : Cipher::kAes256Gcm;
    settings_.wal_buffering.bytes = dice_.OneIn(5) ? 4000 : 0;
    syncs_one_in_ = dice_.OneIn(2) ? 10 : 150;
  }

  // Recovers from `crash`, works on, and returns the crashes that could have happened meanwhile.
  std::vector<Crash> LiveOn(const Crash& crash) {
    std::vector<Crash> crashes;
    acknowledged_ = synced_ = crash.promised;
    crash.disk->SetHook([&](Operation operation, const std::string& path) {
      // Changes of names are few, and are where other products went wrong.
      if (crash_dice_.OneIn(operation == Operation::kAppend ? 60 : 6) ||
          operation == Operation::kRename || operation == Operation::kLink ||
          operation == Operation::kDelete) {
        crashes.push_back(CrashNow(*crash.disk, operation, path));
      }
      return rocksdb::IOStatus();
    });
    Work(crash);
    crash.disk->SetHook(nullptr);
    crashes.push_back({crash.disk->AfterPowerCut(crash_dice_), acknowledged_, "after a close"});
    return crashes;
  }

  void Check(const Crash& crash) {
    Ledger ledger(crash.disk->Copy(), options_, settings_);
    uint64_t count = 0;
    Recover(crash, ledger, &count);
  }

  Dice& dice() { return dice_; }

 private:
  Crash CrashNow(const Disk& disk, Operation operation, const std::string& path) {
    const std::string where =
        " before operation " + std::to_string(static_cast<int>(operation)) + " on " + path;
    if (crash_dice_.OneIn(5)) {
      // What a killed process leaves may still be lost to a later power cut, so the next life
      // promises only what was synced.
      return {disk.Copy(), synced_, "killed" + where};
    }
    return {disk.AfterPowerCut(crash_dice_), synced_, "power cut" + where};
  }

  static void Recover(const Crash& crash, Ledger& ledger, uint64_t* count) {
    SCOPED_TRACE(crash.where);
    ASSERT_OK(ledger.Open());
    bool prefix = false;
    ASSERT_OK(ledger.Count(count, &prefix));
    ASSERT_TRUE(prefix);
    ASSERT_GE(*count, crash.promised);
  }

  void Work(const Crash& crash) {
    Ledger ledger(crash.disk, options_, settings_);
    uint64_t next = 0;
    ASSERT_NO_FATAL_FAILURE(Recover(crash, ledger, &next));
    for (const uint64_t end = next + dice_.Between(20, 250); next < end; ++next) {
      const bool sync = dice_.OneIn(syncs_one_in_);
      ASSERT_OK(ledger.Write(next, sync));
      acknowledged_ = next + 1;
      if (sync) {
        synced_ = next + 1;
      }
    }
    ASSERT_OK(ledger.Close());
  }

  Dice dice_;
  // Used under the disk's lock, from any thread.
  Dice crash_dice_;
  rocksdb::Options options_ = Ledger::SmallOptions();
  EncryptionSettings settings_ = TestSettings();
  uint64_t syncs_one_in_;
  uint64_t acknowledged_ = 0;
  std::atomic<uint64_t> synced_ = 0;
};

TEST(PowerLoss, RecoveryIsAPrefixWithEverySyncedWriteAndNoNonceRepeats) {
  int points = 0;
  for (uint64_t seed = 0; points < QuickOrLong(600, 10000); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const NonceAudit audit;
    History history(seed);
    Crash latest{std::make_shared<Disk>(), 0, "at the start"};
    for (int life = 0; life < 3; ++life) {
      const std::vector<Crash> crashes = history.LiveOn(latest);
      for (const Crash& crash : crashes) {
        history.Check(crash);
        ASSERT_FALSE(HasFailure()) << "life " << life;
        ++points;
      }
      latest = crashes[history.dice().Below(crashes.size())];
    }
    ASSERT_GT(NonceAudit::pairs(), 0);
    ASSERT_EQ(NonceAudit::repeats(), 0);
  }
  std::cout << "Recovered from " << points << " crash points\n";
}

TEST(PowerLoss, ADiskThatFillsAndIsFreedLosesNoAcknowledgedWrite) {
  for (int seed = 0; seed < QuickOrLong(25, 500); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const NonceAudit audit;
    Dice dice(seed);
    const auto disk = std::make_shared<Disk>();
    Ledger ledger(disk, Ledger::SmallOptions());
    ASSERT_OK(ledger.Open());
    disk->SetHook([room = dice.Below(400)](Operation operation, const auto&) mutable {
      if (operation != Operation::kAppend || room-- > 0) {
        return rocksdb::IOStatus();
      }
      room = 0;
      return rocksdb::IOStatus::NoSpace();
    });
    uint64_t acknowledged = 0;
    rocksdb::Status status;
    while ((status = ledger.Write(acknowledged, dice.OneIn(20))).ok()) {
      ++acknowledged;
    }
    EXPECT_TRUE(status.IsNoSpace()) << status.ToString();
    if (dice.OneIn(2)) {
      disk->SetHook(nullptr);
    }
    ledger.Close().PermitUncheckedError();
    disk->SetHook(nullptr);

    ASSERT_OK(ledger.Open());
    uint64_t count = 0;
    bool prefix = false;
    ASSERT_OK(ledger.Count(&count, &prefix));
    ASSERT_TRUE(prefix);
    ASSERT_GE(count, acknowledged);
    ASSERT_EQ(NonceAudit::repeats(), 0);
  }
}

}  // namespace
}  // namespace shield
