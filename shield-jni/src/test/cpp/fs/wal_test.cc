#include <thread>

#include "fixtures/file_system_test.h"

namespace shield {
namespace {

using namespace std::chrono_literals;

constexpr const char* kOlder = "/db/000005.log";
constexpr const char* kNewer = "/db/000008.log";

class Wal : public FileSystemTest {
 protected:
  // Goes on with what a killed process would have left, and with `path` cut or blanked.
  void CrashWith(const std::string& path, const std::string& bytes) {
    const std::shared_ptr<Disk> copy = disk->Copy();
    copy->Put(path, bytes);
    storage = copy;
    Restart();
  }

  // What a new process would find.
  std::string Survives(const std::string& path) const {
    EncryptingFileSystem other(disk, TestSettings());
    std::string content;
    EXPECT_OK(ReadFile(other, path, &content));
    return content;
  }

  void Buffer(size_t bytes, std::chrono::milliseconds time) {
    settings.wal_buffering.bytes = bytes;
    settings.wal_buffering.time = time;
    Restart();
  }
};

TEST_F(Wal, CutAtAnyLengthInsideItsHeaderIsEmpty) {
  const File log = Create(kNewer, "record");
  const std::string whole = Stored(kNewer);
  for (size_t size = 0; size <= kHeaderBytes; ++size) {
    CrashWith(kNewer, whole.substr(0, size));
    ASSERT_EQ(Read(kNewer), "") << size;
    ASSERT_EQ(Size(kNewer), 0) << size;
  }
}

TEST_F(Wal, ABlankFirstPageIsAnErrorOnlyIfItWasSynced) {
  const File log = Create(kNewer, dice.Text(9000));
  CrashWith(kNewer, Stored(kNewer).replace(0, 4096, 4096, '\0'));
  EXPECT_EQ(Read(kNewer), "");

  ASSERT_OK(log->Close({}, nullptr));
  CrashWith(kNewer, Stored(kNewer).replace(0, 4096, 4096, '\0'));
  EXPECT_TRUE(Says(TryRead(kNewer), "SHIELD[damaged]"));
}

TEST_F(Wal, AReaderThatCameBeforeTheHeaderCatchesUp) {
  disk->Put(kNewer, "");
  std::unique_ptr<rocksdb::FSSequentialFile> reader;
  ASSERT_OK(files->NewSequentialFile(kNewer, {}, &reader, nullptr));
  std::array<char, 100> scratch{};
  rocksdb::Slice result;
  ASSERT_OK(reader->Read(scratch.size(), {}, &result, scratch.data(), nullptr));
  EXPECT_TRUE(result.empty());

  const File log = Create(kNewer, "record");
  ASSERT_OK(reader->Read(scratch.size(), {}, &result, scratch.data(), nullptr));
  EXPECT_EQ(result.ToString(), "record");
}

TEST_F(Wal, OnlyTheNewestIsSyncedAtCloseAndItTakesTheOthersWithIt) {
  const File older = Create(kOlder, "old");
  const File newer = Create(kNewer, "new");
  ASSERT_OK(older->Close({}, nullptr));
  EXPECT_FALSE(disk->IsSynced(kOlder));
  ASSERT_OK(newer->Close({}, nullptr));
  EXPECT_TRUE(disk->IsSynced(kOlder));
}

TEST_F(Wal, TheNewestOutlivesAPowerCutAfterItsClose) {
  ASSERT_OK(Create(kNewer, "never synced")->Close({}, nullptr));
  for (int cut = 0; cut < 20; ++cut) {
    storage = disk->AfterPowerCut(dice);
    Restart();
    ASSERT_EQ(Read(kNewer), "never synced");
  }
}

TEST_F(Wal, OneThatLostItsEndWhileTheNextSurvivedEndsInATornRecord) {
  const File older = Create(kOlder, "kept");
  const std::string without_end = Stored(kOlder);
  ASSERT_OK(older->Append("lost", {}, nullptr));
  const File newer = Create(kNewer, "new");
  EXPECT_EQ(Survives(kOlder), "keptlost");
  CrashWith(kOlder, without_end);
  EXPECT_EQ(Read(kOlder), "kept\xff");
}

TEST_F(Wal, OneThatWasClosedBeforeTheNextGotARecordIsStillItsPredecessor) {
  const File older = Create(kOlder, "kept");
  const std::string without_end = Stored(kOlder);
  ASSERT_OK(older->Append("lost", {}, nullptr));
  const File newer = Create(kNewer, "");
  ASSERT_OK(older->Close({}, nullptr));
  ASSERT_OK(newer->Append("new", {}, nullptr));
  CrashWith(kOlder, without_end);
  EXPECT_EQ(Read(kOlder), "kept\xff");
}

TEST_F(Wal, RecoverySyncsTheOlderOnesEvenIfTheLastHasNoHeader) {
  const File older = Create(kOlder, "unsynced");
  disk->Put(kNewer, "");
  Restart();
  File reopened;
  EXPECT_TRUE(files->ReopenWritableFile(kNewer, {}, &reopened, nullptr).IsNotSupported());
  EXPECT_TRUE(disk->IsSynced(kOlder));
}

TEST_F(Wal, TheTornRecordIsNotLostInTheLastByteOfABlock) {
  const std::string kept(32767, 'k');
  const File older = Create(kOlder, kept);
  const std::string without_end = Stored(kOlder);
  ASSERT_OK(older->Append("a lost record", {}, nullptr));
  const File newer = Create(kNewer, "new");
  CrashWith(kOlder, without_end);
  EXPECT_EQ(Read(kOlder), kept + "\xff\xff");
}

TEST_F(Wal, AKeySourceThatFailsAtTheNextLogDoesNotHideTheGap) {
  const File older = Create(kOlder, "kept");
  const std::string without_end = Stored(kOlder);
  ASSERT_OK(older->Append("lost", {}, nullptr));
  const File newer = Create(kNewer, "new");
  CrashWith(kOlder, without_end);
  std::unique_ptr<rocksdb::FSSequentialFile> reader;
  ASSERT_OK(files->NewSequentialFile(kOlder, {}, &reader, nullptr));
  static_cast<TestKeys&>(*settings.key_source).down = true;
  std::array<char, 100> scratch{};
  rocksdb::Slice result;
  EXPECT_TRUE(Says(reader->Read(scratch.size(), {}, &result, scratch.data(), nullptr), "down"));
}

TEST_F(Wal, OneThatIsCutThoughTheNextWasSyncedIsAnError) {
  const File older = Create(kOlder, "kept");
  const std::string without_end = Stored(kOlder);
  ASSERT_OK(older->Append("cut", {}, nullptr));
  Write(kNewer, "new");
  CrashWith(kOlder, without_end);
  EXPECT_TRUE(Says(TryRead(kOlder), "000008.log shows that 7 were synced"));
}

TEST_F(Wal, ARecycledOneIsEmptyUnderANewKeyBeforeItsFirstWrite) {
  Write(kOlder, "old records");
  const std::string old_header = Stored(kOlder).substr(0, kHeaderBytes);
  File log;
  ASSERT_OK(files->ReuseWritableFile(kNewer, kOlder, {}, &log, nullptr));
  EXPECT_EQ(Survives(kNewer), "");
  EXPECT_NE(Stored(kNewer).substr(432, kMaxKeyIdBytes), old_header.substr(432, kMaxKeyIdBytes));
  EXPECT_FALSE(disk->Files().contains(kOlder));
}

TEST_F(Wal, RecoveryReopensAndTruncatesItWithoutChangingAByte) {
  const File log = Create(kNewer, "record");
  const std::string with_zero_tail = Stored(kNewer) + std::string(5000, '\0');
  CrashWith(kNewer, with_zero_tail);
  ASSERT_OK(files->Truncate(kNewer, Size(kNewer), {}, nullptr));
  EXPECT_EQ(static_cast<Disk&>(*storage).Files().at(kNewer), with_zero_tail);
}

TEST_F(Wal, TheBufferHoldsNoMoreThanItsSize) {
  Buffer(10, 1h);
  const File log = Create(kNewer, "12345");
  ASSERT_OK(log->Append("67890", {}, nullptr));
  EXPECT_EQ(Survives(kNewer), "");
  ASSERT_OK(log->Append("a", {}, nullptr));
  EXPECT_EQ(Survives(kNewer), "1234567890");
  ASSERT_OK(log->Append("longer than the buffer", {}, nullptr));
  EXPECT_EQ(Survives(kNewer), "1234567890alonger than the buffer");
}

TEST_F(Wal, TheBufferIsDrainedByASyncACloseAReaderAndTheNextLog) {
  Buffer(1000, 1h);
  const File log = Create(kOlder, "1");
  ASSERT_OK(log->Sync({}, nullptr));
  EXPECT_EQ(Survives(kOlder), "1");
  ASSERT_OK(log->Append("2", {}, nullptr));
  EXPECT_EQ(Size(kOlder), 2);
  EXPECT_EQ(Survives(kOlder), "12");
  ASSERT_OK(log->Append("3", {}, nullptr));
  EXPECT_EQ(Read(kOlder), "123");
  ASSERT_OK(log->Append("4", {}, nullptr));
  const File next = Create(kNewer, "5");
  EXPECT_EQ(Survives(kOlder), "1234");
  ASSERT_OK(next->Close({}, nullptr));
  EXPECT_EQ(Survives(kNewer), "5");
}

TEST_F(Wal, TheBufferIsDrainedInTimeEvenAfterAFailure) {
  Buffer(1000, 2ms);
  const File log = Create(kNewer, "");
  disk->SetHook([failures = 3](auto, const auto&) mutable {
    return failures-- > 0 ? rocksdb::IOStatus::NoSpace() : rocksdb::IOStatus();
  });
  ASSERT_OK(log->Append("idle from here on", {}, nullptr));
  for (int tries = 0; Survives(kNewer).empty() && tries < 10000; ++tries) {
    std::this_thread::sleep_for(2ms);
  }
  EXPECT_EQ(Survives(kNewer), "idle from here on");
}

}  // namespace
}  // namespace shield
