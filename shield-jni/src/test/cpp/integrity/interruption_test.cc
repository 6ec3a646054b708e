// Creates, destroys, restores and migrations that are cut off at any step raise no false alarm.

#include <gtest/gtest.h>
#include <rocksdb/utilities/backup_engine.h>

#include <functional>

#include "db/ledger.h"
#include "fixtures/memory_anchor.h"
#include "fs/folders.h"
#include "integrity/operations.h"

namespace shield {
namespace {

constexpr uint64_t kAllWrites = 150;

class Interruption : public testing::TestWithParam<bool> {
 protected:
  struct Image {
    std::shared_ptr<Disk> disk;
    std::shared_ptr<MemoryAnchor> anchor;
  };

  std::shared_ptr<rocksdb::FileSystem> Stack(const Image& image) const {
    return NewStack(image.disk, settings, {image.anchor});
  }

  // What a kill and a power cut would leave before each change that `work` makes, and after it.
  std::vector<Image> ImagesOf(const std::function<void()>& work) {
    std::vector<Image> images;
    const auto keep = [&] {
      for (const std::shared_ptr<Disk>& left : {now.disk->Copy(), now.disk->AfterPowerCut(dice)}) {
        images.push_back({left, now.anchor == nullptr ? nullptr : now.anchor->Copy()});
      }
    };
    now.disk->SetHook([&](Disk::Operation operation, const std::string& path) {
      if (operation != Disk::Operation::kAppend && KindOf(path) != FileKind::kInfoLog) {
        keep();
      }
      return rocksdb::IOStatus();
    });
    work();
    now.disk->SetHook(nullptr);
    keep();
    EXPECT_GT(images.size(), 10);
    return images;
  }

  void Fill(const std::shared_ptr<rocksdb::FileSystem>& files) const {
    Ledger ledger(options, files);
    ASSERT_OK(ledger.Open());
    for (uint64_t number = 0; number < kAllWrites; ++number) {
      ASSERT_OK(ledger.Write(number, number + 1 == kAllWrites));
    }
  }

  // Opens it twice, since the first open may leave what the second refuses.
  uint64_t CountIn(const Image& image) const {
    uint64_t count = 0;
    for (int life = 0; life < 2; ++life) {
      Ledger ledger(options, Stack(image));
      bool prefix = false;
      const rocksdb::Status opened = ledger.Open();
      EXPECT_OK(opened.ok() ? ledger.Count(&count, &prefix) : opened);
      EXPECT_TRUE(prefix);
    }
    return count;
  }

  rocksdb::Status Destroy(const Image& image) const {
    const std::unique_ptr<rocksdb::Env> env = rocksdb::NewCompositeEnv(Stack(image));
    rocksdb::Options own = options;
    own.env = env.get();
    return rocksdb::DestroyDB("/db", own);
  }

  static rocksdb::Status WithBackups(
      rocksdb::Env* env, const std::function<rocksdb::Status(rocksdb::BackupEngine&)>& use) {
    rocksdb::BackupEngine* opened = nullptr;
    SHIELD_RETURN_IF_ERROR(
        rocksdb::BackupEngine::Open(rocksdb::BackupEngineOptions("/backups"), env, &opened));
    return use(*std::unique_ptr<rocksdb::BackupEngine>(opened));
  }

  rocksdb::Status Restore(const Image& image) const {
    const std::unique_ptr<rocksdb::Env> env = rocksdb::NewCompositeEnv(Stack(image));
    SHIELD_RETURN_IF_ERROR(WithBackups(env.get(), [](rocksdb::BackupEngine& backups) {
      return backups.RestoreDBFromLatestBackup("/db", "/db");
    }));
    return image.anchor == nullptr ? rocksdb::IOStatus()
                                   : Accept(Engine({.encryption = settings,
                                                    .local = image.disk,
                                                    .anchoring = {image.anchor}})
                                                .SiteOf("db", "/db"));
  }

  void BackUp() {
    Ledger ledger(options, Stack(now));
    ASSERT_OK(ledger.Open());
    ASSERT_OK(WithBackups(ledger.db().GetEnv(), [&ledger](rocksdb::BackupEngine& backups) {
      SHIELD_RETURN_IF_ERROR(backups.CreateNewBackup(&ledger.db()));
      return backups.PurgeOldBackups(1);
    }));
  }

  Dice dice{7};
  rocksdb::Options options = Ledger::SmallOptions();
  EncryptionSettings settings = TestSettings();
  Image now{std::make_shared<Disk>(), GetParam() ? std::make_shared<MemoryAnchor>() : nullptr};
};

TEST_P(Interruption, OfACreateLeavesAnEmptyDatabase) {
  for (const Image& image : ImagesOf([this] { ASSERT_OK(Ledger(options, Stack(now)).Open()); })) {
    ASSERT_EQ(CountIn(image), 0);
  }
}

TEST_P(Interruption, OfADestroyLeavesAllOrNothingAndCanBeRepeated) {
  Fill(Stack(now));
  for (const Image& image : ImagesOf([this] { ASSERT_OK(Destroy(now)); })) {
    const Image again{image.disk->Copy(), image.anchor == nullptr ? nullptr : image.anchor->Copy()};
    const uint64_t count = CountIn(image);
    ASSERT_TRUE(count == 0 || count == kAllWrites) << count;
    ASSERT_FALSE(image.disk->Files().contains("/db/CURRENT.destroyed"));
    ASSERT_OK(Destroy(again));
    ASSERT_TRUE(again.disk->Files().empty()) << again.disk->Files().begin()->first;
    ASSERT_EQ(CountIn(again), 0);
  }
}

TEST_P(Interruption, OfARestoreNeverOpensInPartAndCanBeRepeated) {
  Fill(Stack(now));
  BackUp();
  for (const Image& image : ImagesOf([this] { ASSERT_OK(Restore(now)); })) {
    const Image again{image.disk->Copy(), image.anchor == nullptr ? nullptr : image.anchor->Copy()};
    const bool has_data = std::ranges::any_of(image.disk->Files(), [](const auto& file) {
      return Folder(file.first) == "/db/" && TableNumber(file.first);
    });
    if (has_data && Ledger(options, Stack(image)).Open().ok()) {
      ASSERT_EQ(CountIn(image), kAllWrites);
    }
    ASSERT_OK(Restore(again));
    ASSERT_EQ(CountIn(again), kAllWrites);
  }
}

TEST_P(Interruption, OfABackupOrAPurgeLeavesOneThatRestores) {
  Fill(Stack(now));
  BackUp();
  for (const Image& image : ImagesOf([this] { BackUp(); })) {
    ASSERT_OK(Restore(image));
    ASSERT_EQ(CountIn(image), kAllWrites);
  }
}

TEST_P(Interruption, OfTheFirstOpenOfAPlaintextDatabaseLosesNothing) {
  now.anchor = nullptr;
  options.avoid_flush_during_recovery = GetParam();
  Fill(now.disk);
  now.disk = [this] {
    auto durable = std::make_shared<Disk>();
    for (const auto& [path, bytes] : now.disk->Files()) {
      durable->Put(path, bytes);
    }
    return durable;
  }();
  settings.read_plaintext = true;
  for (const Image& image : ImagesOf([this] { ASSERT_OK(Ledger(options, Stack(now)).Open()); })) {
    ASSERT_EQ(CountIn(image), kAllWrites);
  }
}

INSTANTIATE_TEST_SUITE_P(WithAndWithoutAnAnchor, Interruption, testing::Bool());

}  // namespace
}  // namespace shield
