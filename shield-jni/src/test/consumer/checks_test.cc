#include <rocksdb/sst_file_manager.h>
#include <rocksdb/table.h>

#include <vector>

#include "installed_test.h"

namespace {

using Checks = Installed;

TEST_F(Checks, OptionsMustHaveAnEnvThatEncrypts) {
  ASSERT_OK(shield::CheckOptions(options));
  const std::unique_ptr<rocksdb::Env> timed(rocksdb::NewTimedEnv(env.get()));
  options.env = timed.get();
  ASSERT_OK(shield::CheckOptions(options));

  options.env = rocksdb::Env::Default();
  EXPECT_TRUE(Says(shield::CheckOptions(options), "does not encrypt"));
  options.env = nullptr;
  EXPECT_TRUE(Says(shield::CheckOptions(options), "SHIELD[unsupported]"));
}

TEST_F(Checks, OptionsThatHideDamageAreRefusedExceptInSalvage) {
  options.paranoid_checks = false;
  EXPECT_TRUE(Says(shield::CheckOptions(options), "paranoid_checks"));

  ASSERT_OK(Use("shield.salvage=true"));
  ASSERT_OK(shield::CheckOptions(options));
}

TEST_F(Checks, EachColumnFamilyIsChecked) {
  options.allow_mmap_reads = true;
  std::vector<rocksdb::ColumnFamilyDescriptor> families(2);
  ASSERT_OK(shield::CheckOptions(options, families));

  families[1].options.table_factory.reset(rocksdb::NewPlainTableFactory());
  EXPECT_TRUE(Says(shield::CheckOptions(options, families), "allow_mmap_reads"));
}

TEST_F(Checks, AnSstFileManagerMustHaveTheDatabasesEnv) {
  options.sst_file_manager.reset(rocksdb::NewSstFileManager(env.get()));

  ASSERT_OK(shield::CheckOptions(options, env.get()));
  EXPECT_TRUE(Says(shield::CheckOptions(options), "SstFileManager"));
  EXPECT_TRUE(Says(shield::CheckOptions(options, rocksdb::Env::Default()), "SstFileManager"));
}

TEST_F(Checks, BothEnvsOfABackupEngineMustEncrypt) {
  ASSERT_OK(shield::CheckBackupEnvs(env.get(), env.get()));
  ASSERT_OK(shield::CheckBackupEnvs(env.get(), nullptr));

  EXPECT_TRUE(Says(shield::CheckBackupEnvs(env.get(), rocksdb::Env::Default()), "BackupEngine"));
  EXPECT_TRUE(Says(shield::CheckBackupEnvs(rocksdb::Env::Default(), env.get()), "BackupEngine"));
}

}  // namespace
