#include <string>
#include <vector>

#include "fixtures/file_system_test.h"

namespace shield {
namespace {

class KeyRelease : public FileSystemTest {
 protected:
  KeyRelease() {
    static_cast<TestKeys&>(*settings.key_source).on_release = [this](std::string_view id) {
      released.emplace_back(id);
      for (int cut = 0; cut < 20; ++cut) {
        for (const auto& [path, bytes] : disk->AfterPowerCut(dice)->Files()) {
          EXPECT_EQ(bytes.find(id), std::string::npos) << path << " came back without its key";
        }
      }
    };
  }

  void SyncFolder() const {
    std::unique_ptr<rocksdb::FSDirectory> folder;
    ASSERT_OK(files->NewDirectory("/db", {}, &folder, nullptr));
    ASSERT_OK(folder->Fsync({}, nullptr));
  }

  std::vector<std::string> released;
};

TEST_F(KeyRelease, ComesOnlyOnceNoPowerCutCanBringTheFileBack) {
  Write("/db/000001.sst", "table");
  Write("/db/CURRENT", "old");
  Write("/db/000002.dbtmp", "new");
  SyncFolder();
  const std::string table = Stored("/db/000001.sst");
  const std::string current = Stored("/db/CURRENT");

  ASSERT_OK(files->DeleteFile("/db/000001.sst", {}, nullptr));
  ASSERT_OK(files->RenameFile("/db/000002.dbtmp", "/db/CURRENT", {}, nullptr));

  ASSERT_EQ(released.size(), 2U);
  EXPECT_NE(table.find(released[0]), std::string::npos);
  EXPECT_NE(current.find(released[1]), std::string::npos);
}

TEST_F(KeyRelease, DoesNotComeIfTheRemovalOrItsSyncFails) {
  for (const Disk::Operation failing : {Disk::Operation::kDelete, Disk::Operation::kSyncFolder}) {
    Write("/db/000001.sst", "table");
    disk->SetHook([failing](Disk::Operation operation, const auto&) {
      return operation == failing ? rocksdb::IOStatus::IOError() : rocksdb::IOStatus();
    });

    EXPECT_EQ(files->DeleteFile("/db/000001.sst", {}, nullptr).ok(),
              failing != Disk::Operation::kDelete);
    disk->SetHook({});
  }
  EXPECT_TRUE(released.empty());
}

}  // namespace
}  // namespace shield
