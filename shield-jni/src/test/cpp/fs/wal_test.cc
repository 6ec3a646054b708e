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

TEST_F(Wal, ItsContentOutlivesAPowerCutAfterItsClose) {
  ASSERT_OK(Create(kNewer, "never synced")->Close({}, nullptr));
  ASSERT_OK(SyncFolder(*disk, "/db"));
  for (int cut = 0; cut < 20; ++cut) {
    storage = disk->AfterPowerCut(dice);
    Restart();
    ASSERT_EQ(Read(kNewer), "never synced");
  }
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

TEST_F(Wal, TheBufferIsDrainedByASyncAndAClose) {
  Buffer(1000, 1h);
  const File log = Create(kOlder, "1");
  ASSERT_OK(log->Sync({}, nullptr));
  EXPECT_EQ(Survives(kOlder), "1");
  ASSERT_OK(log->Append("2", {}, nullptr));
  ASSERT_OK(log->Close({}, nullptr));
  EXPECT_EQ(Survives(kOlder), "12");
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
