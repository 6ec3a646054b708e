// Nothing that RocksDB does by itself looks like tampering.

#include <gtest/gtest.h>
#include <rocksdb/sst_file_manager.h>
#include <rocksdb/utilities/backup_engine.h>
#include <rocksdb/utilities/checkpoint.h>

#include <thread>

#include "fixtures/process.h"
#include "fs/local_file_system.h"

namespace shield {
namespace {

class FolderName : public testing::TestWithParam<const char*> {};

TEST_P(FolderName, MayBeOneThatRocksDbUsesItself) {
  const TempFolder folder;
  Process process(LocalFileSystem(false));
  process.options.WAL_ttl_seconds = 1000;
  ASSERT_OK(process.Open(folder / GetParam()));
  std::jthread lister([&process](const std::stop_token& stop) {
    for (std::vector<std::string> names; !stop.stop_requested();) {
      EXPECT_OK(process.env->GetChildren(process.db->GetName(), &names));
    }
  });
  for (int flush = 0; flush < 30; ++flush) {
    ASSERT_OK(process.PutSynced("a"));
    ASSERT_OK(process.FlushAndSettle());
  }
  lister = {};

  process.db.reset();
  ASSERT_OK(process.Open(folder / GetParam()));
  rocksdb::VectorLogPtr logs;
  ASSERT_OK(process.db->GetSortedWalFiles(logs));
  EXPECT_EQ(logs.size(), 30);
}

INSTANTIATE_TEST_SUITE_P(Reserved, FolderName,
                         testing::Values("archive", "meta", "shared", "db.tmp"));

// One life of a database with two families, under options that are drawn from a seed.
class Routine {
 public:
  Routine(const TempFolder& folder, uint64_t seed, std::string* keys)
      : folder_(folder), keys_(keys) {
    Dice dice(seed);
    rocksdb::Options& options = process_.options;
    options.allow_2pc = dice.OneIn(2);
    options.WAL_ttl_seconds = dice.OneIn(2) ? 1000 : 0;
    options.wal_dir = dice.OneIn(2) ? folder / "wals" : "";
    options.avoid_flush_during_recovery = dice.OneIn(2);
    options.enable_blob_files = options.enable_blob_garbage_collection = dice.OneIn(2);
    options.recycle_log_file_num = dice.OneIn(4) ? 2 : 0;
    options.track_and_verify_wals_in_manifest = dice.OneIn(3);
    options.atomic_flush = dice.OneIn(3);
    options.max_manifest_file_size = dice.OneIn(2) ? 300 : 1 << 20;
    options.max_manifest_space_amp_pct = 0;
    options.wal_compression = dice.OneIn(5) ? rocksdb::kZSTD : rocksdb::kNoCompression;
    options.avoid_unnecessary_blocking_io = options.background_close_inactive_wals = dice.OneIn(2);
    options.reuse_manifest_on_open = options.optimize_manifest_for_recovery = dice.OneIn(3);
    if (dice.OneIn(3)) {
      options.sst_file_manager.reset(
          rocksdb::NewSstFileManager(process_.env.get(), nullptr, "", 1 << 24));
    }
  }
  Routine(const Routine&) = delete;
  Routine& operator=(const Routine&) = delete;
  ~Routine() {
    for (rocksdb::ColumnFamilyHandle* family : families_) {
      EXPECT_OK(process_.db->DestroyColumnFamilyHandle(family));
    }
  }

  void Live(Dice& dice) {
    const rocksdb::Options& options = process_.options;
    ASSERT_OK(rocksdb::DB::Open(options, folder_ / "db", {{"default", options}, {"other", options}},
                                &families_, &process_.db));
    ASSERT_EQ(process_.Keys(), *keys_);
    for (int step = 0; step < 14 && !testing::Test::HasFailure(); ++step) {
      Step(dice);
    }
  }

 private:
  void Step(Dice& dice) {
    rocksdb::DB& db = *process_.db;
    const uint64_t choice = dice.Below(10);
    SCOPED_TRACE("choice " + std::to_string(choice));
    if (choice == 0) {
      ASSERT_OK(db.Flush({}, families_[dice.Below(2)]));
    } else if (choice == 1) {
      ASSERT_OK(db.CompactRange({}, nullptr, nullptr));
    } else if (choice == 2) {
      UseAndDropAFamily(dice);
    } else if (choice == 3) {
      rocksdb::VectorLogPtr logs;
      ASSERT_OK(db.GetSortedWalFiles(logs));
    } else if (choice == 4) {
      const std::string path = folder_ / ("checkpoint" + std::to_string(dice.Below(UINT64_MAX)));
      rocksdb::Checkpoint* checkpoint = nullptr;
      ASSERT_OK(rocksdb::Checkpoint::Create(&db, &checkpoint));
      ASSERT_OK(std::unique_ptr<rocksdb::Checkpoint>(checkpoint)
                    ->CreateCheckpoint(path, dice.OneIn(2) ? 0 : UINT64_MAX));
      ExpectAllIn(path, "");
    } else if (choice == 5) {
      BackUpAndRestore(dice);
    } else if (choice == 6) {
      ASSERT_OK(db.PauseBackgroundWork());
      ExpectAllIn(folder_ / "db", process_.options.wal_dir);
      ASSERT_OK(db.ContinueBackgroundWork());
    } else {
      const std::string key = std::to_string(100000 + keys_->size());
      ASSERT_OK(dice.OneIn(2) ? process_.PutSynced(key) : db.Put({}, key, "value"));
      ASSERT_OK(db.Put({}, families_[1], key, "value"));
      *keys_ += key;
    }
  }

  void UseAndDropAFamily(Dice& dice) {
    rocksdb::DB& db = *process_.db;
    rocksdb::Options options = process_.options;
    options.cf_paths = {{folder_ / "passing", UINT64_MAX}};
    rocksdb::ColumnFamilyHandle* family = nullptr;
    ASSERT_OK(db.CreateColumnFamily(options, "passing", &family));
    ASSERT_OK(db.Put({}, family, "key", "value"));
    ASSERT_OK(dice.OneIn(2) ? db.Flush({}, family) : rocksdb::Status());
    ASSERT_OK(db.DropColumnFamily(family));
    ASSERT_OK(db.DestroyColumnFamilyHandle(family));
  }

  void BackUpAndRestore(Dice& dice) {
    rocksdb::BackupEngine* opened = nullptr;
    ASSERT_OK(rocksdb::BackupEngine::Open(rocksdb::BackupEngineOptions(folder_ / "backups"),
                                          process_.env.get(), &opened));
    const std::unique_ptr<rocksdb::BackupEngine> backups(opened);
    ASSERT_OK(backups->CreateNewBackup(process_.db.get(), dice.OneIn(2)));
    ASSERT_OK(backups->PurgeOldBackups(2));
    ASSERT_OK(backups->RestoreDBFromLatestBackup(folder_ / "restored/", folder_ / "restored"));
    ExpectAllIn(folder_ / "restored", "");
  }

  void ExpectAllIn(const std::string& path, const std::string& wal_dir) const {
    Process reader(LocalFileSystem(false));
    reader.options.wal_dir = wal_dir;
    reader.options.track_and_verify_wals_in_manifest =
        process_.options.track_and_verify_wals_in_manifest;
    ASSERT_OK(rocksdb::DB::OpenForReadOnly(reader.options, path, &reader.db));
    ASSERT_EQ(reader.Keys(), *keys_);
  }

  const TempFolder& folder_;
  std::string* const keys_;
  Process process_{LocalFileSystem(true)};
  std::vector<rocksdb::ColumnFamilyHandle*> families_;
};

TEST(OrdinaryUse, RaisesNoAlarmUnderAnyOptions) {
  for (int seed = 0; seed < QuickOrLong(24, 500) && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const TempFolder folder;
    Dice dice(seed + 1000);
    std::string keys;
    for (int life = 0; life < 4 && !HasFailure(); ++life) {
      Routine(folder, seed, &keys).Live(dice);
    }
  }
}

TEST(OrdinaryUse, ALogThatIsArchivedTwiceKeepsItsPin) {
  const TempFolder folder;
  Process process(LocalFileSystem(false));
  process.options.WAL_ttl_seconds = 1000;
  ASSERT_OK(process.Open(folder / "db"));
  ASSERT_OK(process.PutSynced("a"));
  ASSERT_OK(process.FlushAndSettle());
  rocksdb::VectorLogPtr logs;
  ASSERT_OK(process.db->GetSortedWalFiles(logs));
  const std::string name = WalName(logs.at(0)->LogNumber());

  ASSERT_FALSE(
      process.env->RenameFile(folder / ("db/" + name), folder / ("db/archive/" + name)).ok());
  ASSERT_OK(process.PutSynced("b"));
  ASSERT_OK(process.FlushAndSettle());

  std::string content;
  EXPECT_OK(
      rocksdb::ReadFileToString(process.env.get(), folder / ("db/archive/" + name), &content));
}

}  // namespace
}  // namespace shield
