#include <rocksdb/convenience.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/utilities/backup_engine.h>
#include <rocksdb/utilities/checkpoint.h>

#include <vector>

#include "installed_test.h"

namespace {

using Database = Installed;

TEST_F(Database, RecordsSurviveFlushCompactionAndReopeningInEachWayOfReading) {
  for (const std::string way :
       {"", "use_direct_reads=true;use_direct_io_for_flush_and_compaction=true",
        "allow_mmap_reads=true", "enable_blob_files=true;recycle_log_file_num=2"}) {
    SCOPED_TRACE(way);
    const rocksdb::Options plain = options;
    rocksdb::ConfigOptions config;
    config.env = env.get();
    ASSERT_OK(rocksdb::GetOptionsFromString(config, plain, way, &options));
    ASSERT_OK(Open());
    Put(0, 20000);
    ASSERT_OK(db->Flush({}));
    Put(10000, 30000);
    ASSERT_OK(db->CompactRange({}, nullptr, nullptr));
    Put(30000, 30100);
    ASSERT_OK(Open());
    EXPECT_EQ(Count(), 30100);
    db.reset();
    ExpectAllEncrypted();
    std::filesystem::remove_all(Path("db"));
    options = plain;
  }
}

TEST_F(Database, ACopyOfARunningDatabaseHasEveryAcknowledgedWrite) {
  ASSERT_OK(Open());
  Put(0, 20000);
  std::filesystem::copy(Path("db"), Path("crashed"));
  ASSERT_OK(Open("crashed"));
  EXPECT_EQ(Count(), 20000);
}

TEST_F(Database, AFlippedByteInATableOrASyncedLogIsAnError) {
  ASSERT_OK(Open());
  Put(0, 5000);
  ASSERT_OK(db->Flush({}));
  Put(5000, 6000);
  db.reset();
  for (const std::string& name : {First(".log"), First(".sst")}) {
    const std::string genuine = Stored(name);
    std::string altered = genuine;
    altered[altered.size() / 3] ^= 1;
    Save(name, altered);
    const rocksdb::Status status = Open();
    EXPECT_TRUE(Says(status.ok() ? db->VerifyChecksum() : status, "SHIELD[damaged]")) << name;
    Save(name, genuine);
  }
}

// On RocksDB 7.8 the process ends, as scan_test.cc shows.
#if ROCKSDB_MAJOR >= 8
TEST_F(Database, AScanThatMovesOnToADamagedTableFails) {
  options.target_file_size_base = 64 << 10;
  ASSERT_OK(Open());
  for (int round = 0; round < 2; ++round) {
    Put(0, 20000);
    ASSERT_OK(db->CompactRange({}, nullptr, nullptr));
  }
  std::vector<rocksdb::LiveFileMetaData> tables;
  db->GetLiveFilesMetaData(&tables);
  ASSERT_GT(tables.size(), 2U);
  std::string altered = Stored("db" + tables[1].name);
  altered[1100] ^= 1;
  Save("db" + tables[1].name, altered);
  ASSERT_OK(Open());
  EXPECT_EQ(Count(), -1);
}
#endif

TEST_F(Database, CheckpointsIngestionAndBackupsWork) {
  rocksdb::SstFileWriter writer({}, options);
  ASSERT_OK(writer.Open(Path("bulk.sst")));
  ASSERT_OK(writer.Put("key100", "value100"));
  ASSERT_OK(writer.Finish());
  ASSERT_OK(Open());
  Put(0, 100);
  rocksdb::IngestExternalFileOptions moving;
  moving.move_files = true;
  ASSERT_OK(db->IngestExternalFile({Path("bulk.sst")}, moving));
  rocksdb::Checkpoint* checkpoint = nullptr;
  ASSERT_OK(rocksdb::Checkpoint::Create(db.get(), &checkpoint));
  ASSERT_OK(std::unique_ptr<rocksdb::Checkpoint>(checkpoint)->CreateCheckpoint(Path("copy")));
  rocksdb::BackupEngine* opened = nullptr;
  ASSERT_OK(rocksdb::BackupEngine::Open(
      env.get(), rocksdb::BackupEngineOptions(Path("backup"), env.get()), &opened));
  const std::unique_ptr<rocksdb::BackupEngine> backups(opened);
  ASSERT_OK(backups->CreateNewBackup(db.get()));
  ASSERT_OK(backups->RestoreDBFromLatestBackup(Path("restored"), Path("restored")));

  for (const std::string name : {"copy", "restored"}) {
    ASSERT_OK(Open(name));
    EXPECT_EQ(Count(), 101);
    db.reset();
    ExpectAllEncrypted(name);
  }
}

TEST_F(Database, AnotherKeyOrStoreAndOptionsThatHideDamageAreRefused) {
  ASSERT_OK(Open());
  options.paranoid_checks = false;
  EXPECT_TRUE(Says(Open(), "paranoid_checks"));
  options.paranoid_checks = true;
  ASSERT_OK(Use("shield.store=other"));
  EXPECT_TRUE(Says(Open(), "belongs to store 'default'"));
  Save("key", std::string(64, 'b'));
  ASSERT_OK(Use(""));
  EXPECT_TRUE(Says(Open(), "another instance key"));
}

TEST_F(Database, TheRegistryMakesTheSameFileSystemAndNoneWithoutAKey) {
  ASSERT_OK(Open());
  Put(0, 10);
  std::shared_ptr<rocksdb::FileSystem> files;
  EXPECT_TRUE(Says(rocksdb::FileSystem::CreateFromString({}, "shield", &files), "shield.key.file"));
  ASSERT_OK(rocksdb::FileSystem::CreateFromString({}, "id=shield;" + Settings(), &files));
  Use(files);
  ASSERT_OK(Open());
  EXPECT_EQ(Count(), 10);
}

TEST_F(Database, AKeyIsTheSameHoweverItWasSaved) {
  ASSERT_OK(rocksdb::WriteStringToFile(env.get(), "secret", Path("file")));
  const std::string raw(32, '\xaa');
  const std::string base64 = std::string(42, 'q') + "o";
  std::string utf16 = "\xFF\xFE";
  for (int i = 0; i < 64; ++i) {
    utf16 += {'A', '\0'};
  }
  for (const std::string& saved :
       {raw, raw + "\r\n", "\xEF\xBB\xBF" + raw, base64, base64 + "=\n", utf16,
        "\xEF\xBB\xBF " + std::string(60, 'A') + "\r\naaaa\r\n"}) {
    Save("key", saved);
    ASSERT_OK(Use(" SHIELD.Cipher = ChaCha20-Poly1305 "));
    EXPECT_EQ(Content("file"), "secret");
  }
  for (const std::string& saved : {std::string(), std::string(32, 'a'), std::string(64, 'g'),
                                   raw + "x", std::string(66, 'a'), base64 + "=="}) {
    Save("key", saved);
    EXPECT_TRUE(Says(Use(""), "not 256 bits"));
  }
}

TEST_F(Database, BadSettingsAreNamed) {
  EXPECT_TRUE(Says(Use("shield.anchor=/anchor"), "no setting 'shield.anchor'"));
  EXPECT_TRUE(Says(Use("shield.plaintext=yes"), "refuse or read"));
  EXPECT_TRUE(Says(Use("shield.agent=/none"), "either"));
  EXPECT_TRUE(Says(Use("shield.store=" + std::string(129, 's')), "1 to 128"));
  for (const char* name : {"caf\xE9", "a\tb", "\xC2\x85.", "\xC0\xAF", "\xED\xA0\x80"}) {
    EXPECT_TRUE(Says(Use(std::string("shield.store=") + name), "UTF-8"));
  }
  ASSERT_OK(Use("shield.store=caf\xC3\xA9"));
  EXPECT_TRUE(Says(Use("words"), "NAME=VALUE"));
  std::shared_ptr<rocksdb::FileSystem> files;
  EXPECT_TRUE(
      Says(shield::NewFileSystem("shield.agent=" + Path("none"), &files), "start 'shield agent'"));
  EXPECT_TRUE(Says(shield::NewFileSystem("shield.key.file=" + folder, &files), "Is a directory"));
  EXPECT_EQ(files, nullptr);
}

}  // namespace
