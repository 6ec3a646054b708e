// Real RocksDB under an anchor, on a storage that changes its answers from one call to the next.

#include <rocksdb/convenience.h>

#include <thread>

#include "db/ledger.h"
#include "fixtures/memory_anchor.h"

namespace shield {
namespace {

using std::chrono::milliseconds;

constexpr std::string_view kRollback = "SHIELD[rollback]";

class AnchorTest : public testing::Test {
 protected:
  std::unique_ptr<Ledger> On(const std::shared_ptr<rocksdb::FileSystem>& storage) const {
    return std::make_unique<Ledger>(options, NewStack(storage, TestSettings(), {anchor, window}));
  }

  std::unique_ptr<Ledger> Opened(const std::shared_ptr<Disk>& storage) const {
    std::unique_ptr<Ledger> ledger = On(storage);
    EXPECT_OK(ledger->Open());
    return ledger;
  }

  static uint64_t Count(Ledger& ledger) {
    uint64_t count = 0;
    bool prefix = false;
    EXPECT_OK(ledger.Count(&count, &prefix));
    EXPECT_TRUE(prefix);
    return count;
  }

  template <typename Condition>
  static bool Eventually(Condition holds) {
    for (int attempt = 0; attempt < 30000; ++attempt) {
      if (holds()) {
        return true;
      }
      std::this_thread::sleep_for(milliseconds(1));
    }
    return false;
  }

  size_t FilesWith(std::string_view part) const {
    return std::ranges::count_if(disk->Files(), [part](const auto& file) {
      return file.first.find(part) != std::string::npos;
    });
  }

  rocksdb::Options options = Ledger::SmallOptions();
  milliseconds window{0};
  const std::shared_ptr<Disk> disk = std::make_shared<Disk>();
  std::shared_ptr<MemoryAnchor> anchor = std::make_shared<MemoryAnchor>();
};

// Shows the files of `old` from its `honest` reading call on.
class TwoFaced final : public rocksdb::FileSystemWrapper {
 public:
  using IOStatus = rocksdb::IOStatus;
  using Debug = rocksdb::IODebugContext;

  TwoFaced(const std::shared_ptr<Disk>& newest, std::shared_ptr<Disk> old, int honest, int lies)
      : FileSystemWrapper(newest), old_(std::move(old)), honest_(honest), lies_(lies) {}

  const char* Name() const override { return "TwoFaced"; }
  bool has_lied() const { return calls_ > honest_; }

  IOStatus NewRandomAccessFile(const std::string& path, const rocksdb::FileOptions& options,
                               std::unique_ptr<rocksdb::FSRandomAccessFile>* result,
                               Debug* dbg) override {
    return Face().NewRandomAccessFile(path, options, result, dbg);
  }
  IOStatus GetChildren(const std::string& folder, const rocksdb::IOOptions& options,
                       std::vector<std::string>* names, Debug* dbg) override {
    return Face().GetChildren(folder, options, names, dbg);
  }
  IOStatus FileExists(const std::string& path, const rocksdb::IOOptions& options,
                      Debug* dbg) override {
    return Face().FileExists(path, options, dbg);
  }

 private:
  FileSystem& Face() {
    const int call = calls_++;
    return call >= honest_ && call - honest_ < lies_ ? *old_ : *target();
  }

  const std::shared_ptr<Disk> old_;
  const int honest_;
  const int lies_;
  std::atomic<int> calls_ = 0;
};

TEST_F(AnchorTest, AStorageThatTurnsOldAtAnyCallNeverLosesASyncedWriteInSilence) {
  options.enable_blob_files = true;
  options.disable_auto_compactions = true;
  std::vector<std::shared_ptr<Disk>> olds{std::make_shared<Disk>()};
  const std::unique_ptr<Ledger> first = Opened(disk);
  for (uint64_t number = 0; number < 9; ++number) {
    ASSERT_OK(first->Write(number, true));
    if (number == 1 || number == 6) {
      olds.push_back(disk->Copy());
    }
    if (number == 3) {
      ASSERT_OK(first->Flush());
    }
  }
  const std::shared_ptr<Disk> newest = disk->Copy();
  const std::shared_ptr<MemoryAnchor> record = anchor->Copy();
  int refusals = 0;
  for (size_t variant = 0; variant < olds.size() * 4; ++variant) {
    bool lied = true;
    for (int honest = 0; lied; ++honest) {
      SCOPED_TRACE("variant " + std::to_string(variant) + ", call " + std::to_string(honest));
      const auto storage = std::make_shared<TwoFaced>(newest->Copy(), olds[variant / 4], honest,
                                                      variant % 2 == 0 ? 1 : 1000);
      anchor = record->Copy();
      const std::unique_ptr<Ledger> ledger = On(storage);
      uint64_t count = 0;
      bool prefix = false;
      const bool read = (variant % 4 < 2 ? ledger->Open() : ledger->OpenReadOnly()).ok() &&
                        ledger->Count(&count, &prefix).ok();
      ASSERT_TRUE(!read || (prefix && count == 9)) << count;
      refusals += read ? 0 : 1;
      lied = storage->has_lied();
    }
  }
  EXPECT_GT(refusals, 50);
}

TEST_F(AnchorTest, TheRecordStaysSmallHoweverManyLogsAreLive) {
  options.max_total_wal_size = options.write_buffer_size = 1U << 24U;
  std::unique_ptr<Ledger> ledger = Opened(disk);
  for (uint64_t number = 0; number < 130; ++number) {
    ASSERT_OK(ledger->Write(number, true));
    // The other family keeps each log alive.
    ASSERT_OK(ledger->db().Flush({}));
  }
  ASSERT_GT(FilesWith(".log"), 130);
  EXPECT_LT(anchor->largest, 4000);
  EXPECT_EQ(FilesWith("WALS-"), 1);
  ledger.reset();

  for (const auto& [path, bytes] : disk->Files()) {
    if (path.find("WALS-") != std::string::npos || path.ends_with("04.log")) {
      const std::shared_ptr<Disk> without = disk->Copy();
      ASSERT_OK(without->DeleteFile(path, {}, nullptr));
      EXPECT_TRUE(Says(On(without)->Open(), kRollback)) << path;
    }
  }
  ledger = Opened(disk);
  EXPECT_EQ(Count(*ledger), 130);
  EXPECT_EQ(FilesWith("WALS-"), 0);
}

TEST_F(AnchorTest, TheListOfOldLogsIsNotWrittenAnewForEachLogAndSurvivesEachCrash) {
  options.max_total_wal_size = options.write_buffer_size = 1U << 24U;
  const std::unique_ptr<Ledger> ledger = Opened(disk);
  Dice dice(1);
  int lists = 0;
  std::atomic<uint64_t> synced = 0;
  std::vector<std::tuple<std::shared_ptr<Disk>, std::shared_ptr<MemoryAnchor>, uint64_t>> crashes;
  disk->SetHook([&](Disk::Operation operation, const std::string& path) {
    const bool is_list = path.find("WALS-") != std::string::npos;
    lists += is_list && operation == Disk::Operation::kCreate ? 1 : 0;
    if (is_list && (operation != Disk::Operation::kAppend || dice.OneIn(2)) &&
        dice.OneIn((crashes.size() / 4) + 1)) {
      crashes.emplace_back(disk->AfterPowerCut(dice), anchor->Copy(), synced.load());
    }
    return rocksdb::IOStatus();
  });
  for (; synced < 200; ++synced) {
    ASSERT_OK(ledger->Write(synced, true));
    ASSERT_OK(ledger->db().Flush({}));
  }
  EXPECT_EQ(lists, 1);
  ASSERT_OK(ledger->Flush());
  ASSERT_OK(ledger->Close());
  disk->SetHook(nullptr);

  EXPECT_LT(lists, 5);
  EXPECT_EQ(FilesWith("WALS-"), 0);
  ASSERT_GT(crashes.size(), 8);
  for (const auto& [files, record, promised] : crashes) {
    anchor = record;
    EXPECT_GE(Count(*Opened(files)), promised);
  }
}

TEST_F(AnchorTest, WhatAFencedWriterAddsOnSharedStorageIsNeverReplayed) {
  options.avoid_flush_during_recovery = true;
  const std::unique_ptr<Ledger> old = Opened(disk);
  ASSERT_OK(old->Write(0, true));
  std::unique_ptr<Ledger> successor = Opened(disk);

  ASSERT_OK(old->Write(5, false));
  EXPECT_TRUE(Says(old->Write(6, true), "epoch 2 of another"));
  EXPECT_TRUE(Says(old->Write(7, false), kRollback));
  EXPECT_FALSE(old->Flush().ok());
  old->Close().PermitUncheckedError();
  ASSERT_OK(successor->Write(1, true));
  successor.reset();

  EXPECT_EQ(Count(*Opened(disk)), 2);
}

TEST_F(AnchorTest, AWriterThatDoesNotKnowItIsFencedOverwritesNoFileOfItsSuccessor) {
  const std::unique_ptr<Ledger> old = Opened(disk);
  ASSERT_OK(old->Write(0, true));
  std::unique_ptr<Ledger> successor = Opened(disk);
  ASSERT_OK(successor->Write(1, true));
  const auto before = disk->Files();

  EXPECT_TRUE(Says(old->Flush(), kRollback));
  for (const auto& [path, bytes] : before) {
    EXPECT_TRUE(KindOf(path) == FileKind::kInfoLog || disk->Files().at(path).starts_with(bytes))
        << path;
  }
  successor.reset();
  EXPECT_EQ(Count(*Opened(disk)), 2);
}

TEST_F(AnchorTest, AnOutageFailsEvenTheFirstSyncedWriteAndPasses) {
  options.bgerror_resume_retry_interval = 1000;
  std::unique_ptr<Ledger> ledger = Opened(disk);
  anchor->down = true;
  EXPECT_TRUE(Says(ledger->Write(0, true), "SHIELD[unavailable]"));
  EXPECT_TRUE(Says(ledger->Write(0, true), "SHIELD[unavailable]"));
  EXPECT_TRUE(Says(On(disk->Copy())->Open(), "SHIELD[unavailable]"));
  anchor->down = false;

  EXPECT_TRUE(Eventually([&] { return ledger->Write(0, true).ok(); }));
  ledger.reset();
  EXPECT_EQ(Count(*Opened(disk)), 1);
}

TEST_F(AnchorTest, InThePeriodicModeWritesShareAnUpdateButAFlushOrACloseDoesNotWait) {
  window = std::chrono::hours(1);
  std::unique_ptr<Ledger> ledger = Opened(disk);
  ASSERT_OK(ledger->Write(0, true));
  const size_t updates = anchor->updates;
  const std::shared_ptr<Disk> empty = disk->Copy();
  ASSERT_OK(ledger->Write(1, true));
  EXPECT_EQ(anchor->updates, updates);

  ASSERT_OK(ledger->Flush());
  EXPECT_TRUE(Says(On(empty)->OpenReadOnly(), kRollback));
  const std::shared_ptr<Disk> flushed = disk->Copy();
  ASSERT_OK(ledger->Write(2, false));
  ASSERT_OK(ledger->Close());
  EXPECT_TRUE(Says(On(flushed)->OpenReadOnly(), kRollback));
}

TEST_F(AnchorTest, InThePeriodicModeAnIdleWriteIsAnchoredAndAnOutageEndsWritesAfterTheWindow) {
  window = milliseconds(50);
  const std::unique_ptr<Ledger> ledger = Opened(disk);
  ASSERT_OK(ledger->Write(0, true));
  const std::shared_ptr<Disk> empty = disk->Copy();
  ASSERT_OK(ledger->Write(0, true));
  EXPECT_TRUE(Eventually([&] { return Says(On(empty)->OpenReadOnly(), kRollback); }));

  anchor->down = true;
  ledger->Write(1, true).PermitUncheckedError();
  std::this_thread::sleep_for(window);
  EXPECT_TRUE(Says(ledger->Write(2, true), "SHIELD[unavailable]"));
}

TEST_F(AnchorTest, EmptyFilesUnderAnyNumberCostNoSyncedWrite) {
  options.track_and_verify_wals = true;
  std::unique_ptr<Ledger> ledger = Opened(disk);
  for (uint64_t number = 0; number < 3; ++number) {
    ASSERT_OK(ledger->Write(number, true));
    ASSERT_OK(ledger->db().Flush({}));
  }
  ledger.reset();
  const auto files = disk->Files();
  for (uint64_t number = 1; number < 30; ++number) {
    if (!files.contains("/db/" + WalName(number))) {
      disk->Put("/db/" + WalName(number), "");
    }
  }
  for (uint64_t number = 3; number < 8; ++number) {
    for (const char* const suffix : {".log", ".sst"}) {
      disk->Put("/db/" + std::to_string(UINT64_MAX - number) + suffix, "");
    }
    ledger = Opened(disk);
    ASSERT_EQ(Count(*ledger), number);
    ASSERT_OK(ledger->Write(number, true));
    ledger.reset();
  }
}

TEST_F(AnchorTest, ALogThatEndsInsideItsFirstRecordHoldsUpNoLaterRecovery) {
  options.allow_2pc = true;
  options.write_buffer_size = 1U << 20U;
  const std::unique_ptr<Ledger> first = Opened(disk);
  ASSERT_OK(first->db().Put({}, "large", std::string(100000, 'x')));
  const std::shared_ptr<Disk> crashed = disk->Copy();
  for (const auto& [path, bytes] : crashed->Files()) {
    if (WalNumber(path)) {
      crashed->Put(path, bytes.substr(0, 2 * kBlockBytes));
    }
  }

  ASSERT_OK(Opened(crashed)->Write(0, true));
  EXPECT_EQ(Count(*Opened(crashed)), 1);
}

TEST_F(AnchorTest, ALongOutageLeavesNoPileOfLogs) {
  options.bgerror_resume_retry_interval = 100;
  const std::unique_ptr<Ledger> ledger = Opened(disk);
  anchor->down = true;
  EXPECT_FALSE(ledger->Write(0, true).ok());
  const size_t updates = anchor->updates;

  ASSERT_TRUE(Eventually([&] { return anchor->updates > updates + 50; }));
  EXPECT_LE(FilesWith(".log"), 2);
}

TEST_F(AnchorTest, NoTableIsDeletedWhileAnEditThatFailedMayStillCount) {
  options.max_bgerror_resume_count = 0;
  const auto files = NewStack(disk, TestSettings(), {anchor});
  Ledger ledger(options, files);
  ASSERT_OK(ledger.Open());
  ASSERT_OK(rocksdb::WriteStringToFile(files.get(), "an output", "/db/000900.sst"));
  anchor->down = true;
  rocksdb::ColumnFamilyHandle* family = nullptr;
  ASSERT_FALSE(ledger.db().CreateColumnFamily({}, "third", &family).ok());
  anchor->down = false;

  EXPECT_TRUE(Says(files->DeleteFile("/db/000900.sst", {}, nullptr), "may still need it"));
  ASSERT_OK(ledger.Write(0, false));
  ASSERT_OK(ledger.Flush());
  files->DeleteFile("/db/000900.sst", {}, nullptr).PermitUncheckedError();
  EXPECT_EQ(FilesWith("000900.sst"), 0);
}

TEST_F(AnchorTest, NoTableIsDeletedWhileAManifestWhoseSwitchFailedMayStillCount) {
  options.max_bgerror_resume_count = 0;
  options.max_manifest_file_size = 1;
  options.max_manifest_space_amp_pct = 0;
  const auto files = NewStack(disk, TestSettings(), {anchor});
  Ledger ledger(options, files);
  ASSERT_OK(ledger.Open());
  ASSERT_OK(rocksdb::WriteStringToFile(files.get(), "an output", "/db/000900.sst"));
  bool renamed = false;
  disk->SetHook([&](Disk::Operation operation, const std::string& /*path*/) {
    renamed |= operation == Disk::Operation::kRename;
    return renamed && operation == Disk::Operation::kSyncFolder ? rocksdb::IOStatus::IOError()
                                                                : rocksdb::IOStatus();
  });
  rocksdb::ColumnFamilyHandle* family = nullptr;
  const bool created = ledger.db().CreateColumnFamily({}, "third", &family).ok();
  disk->SetHook(nullptr);

  ASSERT_FALSE(created);
  EXPECT_TRUE(Says(files->DeleteFile("/db/000900.sst", {}, nullptr), "may still need it"));
}

TEST_F(AnchorTest, AnOutageThatBeginsInsideAFlushPassesToo) {
  options.bgerror_resume_retry_interval = 1000;
  const std::unique_ptr<Ledger> ledger = Opened(disk);
  ASSERT_OK(ledger->Write(0, true));
  std::atomic<size_t> updates = SIZE_MAX;
  disk->SetHook([&](Disk::Operation /*operation*/, const std::string& path) {
    if (TableNumber(path) && updates == SIZE_MAX) {
      anchor->down = true;
      updates = anchor->updates.load();
    }
    return rocksdb::IOStatus();
  });
  rocksdb::FlushOptions in_background;
  in_background.wait = false;
  ASSERT_OK(ledger->db().Flush(in_background));
  ASSERT_TRUE(Eventually([&] { return anchor->updates > updates; }));
  std::this_thread::sleep_for(milliseconds(50));

  EXPECT_TRUE(Says(ledger->Write(1, true), "SHIELD[unavailable]"));
  anchor->down = false;
  EXPECT_TRUE(Eventually([&] { return ledger->Write(1, true).ok(); }));
  disk->SetHook(nullptr);
}

TEST_F(AnchorTest, AnOpenOutlivesTheLateUpdateOfOneThatFailed) {
  for (const char* const database : {"new", "existing"}) {
    anchor->fate = [] { return MemoryAnchor::Fate::kLate; };
    EXPECT_TRUE(Says(On(disk)->Open(), "SHIELD[unavailable]")) << database;
    anchor->fate = [] { return MemoryAnchor::Fate::kAnswered; };
    EXPECT_OK(On(disk)->Open()) << database;
  }
}

TEST_F(AnchorTest, NoEditedRecordIsBelievedEvenWithItsChecksumMended) {
  ASSERT_OK(Opened(disk)->Write(0, true));
  const std::string genuine = (*anchor)["db"];
  for (size_t at = 0; at < genuine.size(); ++at) {
    std::string& record = (*anchor)["db"] = genuine;
    record[at] = static_cast<char>(AsBytes(record)[at] ^ 1U);
    EXPECT_TRUE(Says(On(disk)->OpenReadOnly(), "SHIELD[damaged]")) << at;
    Digest digest{};
    ASSERT_OK(Sha256(AsBytes(record).first(record.size() - 4), &digest));
    record.replace(record.size() - 4, 4, AsText(digest).substr(0, 4));
    EXPECT_TRUE(record == genuine || Says(On(disk)->OpenReadOnly(), "SHIELD[")) << at;
  }
}

TEST_F(AnchorTest, DestroyingDeletesNothingUnlessTheRecordGoes) {
  ASSERT_OK(Opened(disk)->Write(0, true));
  const auto env = rocksdb::NewCompositeEnv(NewStack(disk, TestSettings(), {anchor}));
  options.env = env.get();
  anchor->down = true;
  EXPECT_TRUE(Says(rocksdb::DestroyDB("/db", options), "SHIELD[unavailable]"));
  anchor->down = false;
  EXPECT_EQ(Count(*Opened(disk)), 1);

  ASSERT_OK(rocksdb::DestroyDB("/db", options));
  EXPECT_EQ((*anchor)["db"], "");
  EXPECT_EQ(Count(*Opened(disk)), 0);
}

}  // namespace
}  // namespace shield
