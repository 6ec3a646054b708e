// Changes that need a certain moment, or a key, and that the random mixtures do not come upon.

#include <gtest/gtest.h>
#include <rocksdb/utilities/backup_engine.h>

#include "fixtures/memory_anchor.h"
#include "fixtures/process.h"
#include "fs/file_names.h"
#include "fs/stored_size.h"

namespace shield {
namespace {

class Staging : public testing::Test {
 protected:
  static std::string Newest(const Disk& on, FileKind kind) {
    std::string newest;
    for (const auto& [path, bytes] : on.Files()) {
      newest = KindOf(path) == kind ? path : newest;
    }
    return newest;
  }

  // Leaves "a" and "b" in two logs, of which the manifest knows only the first.
  static void WriteTwoLogs(Process& process) {
    process.options.max_write_buffer_number = 4;
    ASSERT_OK(process.Open("/db"));
    ASSERT_OK(process.PutSynced("a"));
    ASSERT_OK(process.db->PauseBackgroundWork());
    rocksdb::FlushOptions later;
    later.wait = false;
    ASSERT_OK(process.db->Flush(later));
    ASSERT_OK(process.PutSynced("b"));
  }

  const std::shared_ptr<Disk> disk = std::make_shared<Disk>();
};

TEST_F(Staging, AManifestThatIsCutToACopyPointTakesNoLogAfterAGap) {
  uint64_t stored = 0;
  {
    Process writer(disk);
    ASSERT_OK(writer.Open("/db"));
    ASSERT_OK(writer.PutSynced("a"));
    std::vector<std::string> names;
    uint64_t length = 0;
    ASSERT_OK(writer.db->GetLiveFiles(names, &length));
    rocksdb::IOOptions for_copy;
    for_copy.property_bag[kStoredSizeForCopy] = std::to_string(length);
    ASSERT_OK(writer.env->GetFileSystem()->GetFileSize(Newest(*disk, FileKind::kManifest), for_copy,
                                                       &stored, nullptr));
    ASSERT_OK(writer.PutSynced("b"));
    ASSERT_OK(writer.FlushAndSettle());
    ASSERT_OK(writer.PutSynced("c"));
  }
  const std::string manifest = Newest(*disk, FileKind::kManifest);
  disk->Put(manifest, disk->Files().at(manifest).substr(0, stored));

  EXPECT_TRUE(Says(Process(disk).Open("/db"), "shows were synced"));
}

TEST_F(Staging, AnotherKeyCannotEmptyALogThatOnlyTheAnchorLists) {
  const auto anchor = std::make_shared<MemoryAnchor>();
  Process writer(disk, {anchor});
  WriteTwoLogs(writer);
  const std::shared_ptr<Disk> left = disk->Copy();
  const std::shared_ptr<MemoryAnchor> left_anchor = anchor->Copy();
  ASSERT_OK(writer.db->ContinueBackgroundWork());

  const std::string log = Newest(*left, FileKind::kWal);
  const EncryptingFileSystem files(left, TestSettings());
  OpenedFile genuine;
  ASSERT_OK(files.opener()->ReadHeader(log, Buffered(), &genuine));
  const FileId public_id = genuine.header.id();
  std::unique_ptr<LogFile> forged;
  FileKeys keys;
  ASSERT_OK(files.CreateLog(log, {}, &forged, &keys, &public_id));
  ASSERT_OK(forged->Append(std::string(4096, '\0'), {}, nullptr));
  ASSERT_OK(forged->Close({}, nullptr));

  EXPECT_TRUE(Says(Process(left, {left_anchor}).Open("/db"), "SHIELD[rollback]"));
}

TEST_F(Staging, AFlushDuringAReadOnlyOpenLeavesNoGap) {
  struct BeforeListing final : rocksdb::FileSystemWrapper {
    using FileSystemWrapper::FileSystemWrapper;
    const char* Name() const override { return "BeforeListing"; }
    rocksdb::IOStatus GetChildren(const std::string& folder, const rocksdb::IOOptions& options,
                                  std::vector<std::string>* names,
                                  rocksdb::IODebugContext* dbg) override {
      if (options.do_not_recurse && once) {
        std::exchange(once, nullptr)();
      }
      return target()->GetChildren(folder, options, names, dbg);
    }
    std::function<void()> once;
  };
  Process writer(disk);
  ASSERT_OK(writer.Open("/db"));
  ASSERT_OK(writer.PutSynced("a"));
  const auto storage = std::make_shared<BeforeListing>(disk);
  storage->once = [&writer] {
    ASSERT_OK(writer.FlushAndSettle());
    ASSERT_OK(writer.PutSynced("b"));
  };
  Process reader(storage);
  reader.options.max_open_files = 100;

  ASSERT_OK(rocksdb::DB::OpenForReadOnly(reader.options, "/db", &reader.db));

  EXPECT_EQ(storage->once, nullptr);
  EXPECT_EQ(reader.Keys(), "a");
}

TEST_F(Staging, ARestoreThatFailedDoesNotOpenInPart) {
  Process process(disk);
  WriteTwoLogs(process);
  rocksdb::BackupEngine* opened = nullptr;
  ASSERT_OK(rocksdb::BackupEngine::Open(rocksdb::BackupEngineOptions("/backups"), process.env.get(),
                                        &opened));
  const std::unique_ptr<rocksdb::BackupEngine> backups(opened);
  ASSERT_OK(backups->CreateNewBackup(process.db.get()));
  ASSERT_OK(process.db->ContinueBackgroundWork());
  process.db.reset();
  disk->SetHook([failures = 1](Disk::Operation operation, const std::string& path) mutable {
    return operation == Disk::Operation::kCreate && WalNumber(path) && failures-- > 0
               ? rocksdb::IOStatus::IOError()
               : rocksdb::IOStatus();
  });
  ASSERT_FALSE(backups->RestoreDBFromLatestBackup("/restored", "/restored").ok());

  ASSERT_OK(disk->RenameFile("/restored/CURRENT.tmp", "/restored/CURRENT", {}, nullptr));

  EXPECT_TRUE(Says(process.Open("/restored"), "copying was not finished"));
}

}  // namespace
}  // namespace shield
