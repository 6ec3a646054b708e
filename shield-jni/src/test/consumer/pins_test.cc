// Files vouch for each other on each RocksDB, whose order of calls tells SHIELD what is going on.

#include <rocksdb/utilities/backup_engine.h>
#include <rocksdb/utilities/checkpoint.h>

#include "installed_test.h"

namespace {

class Pins : public Installed {
 protected:
  // With one table and a log.
  void Fill(const std::string& name = "db") {
    ASSERT_OK(Open(name));
    Put(0, 50);
    ASSERT_OK(db->Flush({}));
    Put(50, 60);
  }

  rocksdb::Status OpenFollower(bool is_secondary) {
    db.reset();
#if ROCKSDB_MAJOR >= 11
    auto* const opened = &db;
#else
    rocksdb::DB* raw = nullptr;
    auto* const opened = &raw;
#endif
    const rocksdb::Status status =
        is_secondary ? rocksdb::DB::OpenAsSecondary(options, Path("db"), Path("secondary"), opened)
                     : rocksdb::DB::OpenForReadOnly(options, Path("db"), opened);
#if ROCKSDB_MAJOR < 11
    db.reset(raw);
#endif
    return status;
  }

  void DeleteLogs(const std::string& name) const {
    for (const auto& file : std::filesystem::directory_iterator(Path(name))) {
      if (file.path().extension() == ".log") {
        std::filesystem::remove(file.path());
      }
    }
  }

  void CopyByContent(const std::string& from, const std::string& to) const {
    ASSERT_OK(env->CreateDir(Path(to)));
    for (const auto& file : std::filesystem::directory_iterator(Path(from))) {
      const std::string name = "/" + file.path().filename().string();
      std::string content;
      ASSERT_OK(name == "/LOCK"
                    ? rocksdb::Status()
                    : rocksdb::ReadFileToString(env.get(), Path(from + name), &content));
      ASSERT_OK(rocksdb::WriteStringToFile(env.get(), content, Path(to + name), true));
    }
  }

  static bool IsRefusal(const rocksdb::Status& status) {
    return status.ToString().find("SHIELD[damaged]") != std::string::npos;
  }
};

TEST_F(Pins, EachKindOfOpenMissesALogInItsOwnFolder) {
  options.wal_dir = Path("wals");
  Fill();
  for (const bool is_secondary : {false, true}) {
    ASSERT_OK(OpenFollower(is_secondary));
    EXPECT_EQ(Count(), 60);
  }
  db.reset();

  DeleteLogs("wals");

  EXPECT_TRUE(IsRefusal(OpenFollower(false)));
  EXPECT_TRUE(IsRefusal(OpenFollower(true)));
  EXPECT_TRUE(IsRefusal(Open()));
  ASSERT_OK(rocksdb::DestroyDB(Path("db"), options));
  EXPECT_FALSE(std::filesystem::exists(Path("db")));
}

TEST_F(Pins, ACheckpointAndARestoredBackupOpenInAnotherProcessAndMissTheirLogs) {
  Fill();
  rocksdb::Checkpoint* checkpoint = nullptr;
  ASSERT_OK(rocksdb::Checkpoint::Create(db.get(), &checkpoint));
  ASSERT_OK(std::unique_ptr<rocksdb::Checkpoint>(checkpoint)
                ->CreateCheckpoint(Path("checkpoint"), UINT64_MAX));
  rocksdb::BackupEngine* opened = nullptr;
  ASSERT_OK(rocksdb::BackupEngine::Open(rocksdb::BackupEngineOptions(Path("backups")), env.get(),
                                        &opened));
  std::unique_ptr<rocksdb::BackupEngine> backups(opened);
  ASSERT_OK(backups->CreateNewBackup(db.get()));
  ASSERT_OK(backups->RestoreDBFromLatestBackup(Path("restored"), Path("restored")));
  backups.reset();

  for (const std::string name : {"checkpoint", "restored"}) {
    ASSERT_OK(Use(""));
    std::filesystem::copy(Path(name), Path(name + "-cut"));
    DeleteLogs(name + "-cut");
    EXPECT_TRUE(IsRefusal(Open(name + "-cut"))) << name;
    ASSERT_OK(Open(name));
    EXPECT_EQ(Count(), 60);
  }
}

TEST_F(Pins, ACopyByContentOpensOnlyInTheProcessThatWroteItButCanBeCopiedOn) {
  Fill();
  db.reset();
  CopyByContent("db", "backup");
  ASSERT_OK(Use(""));
  EXPECT_TRUE(IsRefusal(Open("backup")));

  CopyByContent("backup", "arriving");
  std::filesystem::rename(Path("arriving"), Path("restored"));

  ASSERT_OK(Open("restored"));
  ASSERT_OK(Use(""));
  ASSERT_OK(Open("restored"));
  EXPECT_EQ(Count(), 60);
}

TEST_F(Pins, ARepairChangesNothingUnlessItIsASalvage) {
  Fill();
  db.reset();
  EXPECT_FALSE(rocksdb::RepairDB(Path("db"), options).ok());
  ASSERT_OK(Open());
  EXPECT_EQ(Count(), 60);
  db.reset();
  std::filesystem::remove(Path("db/CURRENT"));

  ASSERT_OK(Use("shield.salvage=true"));
  ASSERT_OK(rocksdb::RepairDB(Path("db"), options));

  ASSERT_OK(Use(""));
  ASSERT_OK(Open());
  EXPECT_EQ(Count(), 60);
}

TEST_F(Pins, AHostThatTakesTheLockToDeleteAFileDestroysNothing) {
  Fill();
  db.reset();
  Save("db/000001.sst", "garbage");
  rocksdb::FileLock* lock = nullptr;

  ASSERT_OK(env->LockFile(Path("db/LOCK"), &lock));
  ASSERT_OK(env->DeleteFile(Path("db/000001.sst")));
  ASSERT_OK(env->UnlockFile(lock));

  ASSERT_OK(Open());
  EXPECT_EQ(Count(), 60);
}

TEST_F(Pins, AFollowerIsRefusedBehindAWrapperThatHidesItsFolders) {
  struct Hiding final : rocksdb::FileSystemWrapper {
    using FileSystemWrapper::FileSystemWrapper;
    const char* Name() const override { return "Hiding"; }
  };
  Use(std::make_shared<Hiding>(env->GetFileSystem()));
  Fill();

  EXPECT_NE(OpenFollower(false).ToString().find("RegisterDbPaths"), std::string::npos);
}

}  // namespace
