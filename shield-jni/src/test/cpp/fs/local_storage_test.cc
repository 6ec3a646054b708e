// The encrypting file system on the real one: mappings, direct I/O and very large files.

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <set>
#include <sstream>
#include <thread>

#include "fixtures/file_system_test.h"
#include "fs/local_file_system.h"
#include "fs/mapped_log_file.h"

namespace shield {
namespace {

constexpr size_t kRecordBytes = 140;
constexpr size_t kRecordsToMap =
    (MappedLogFile::kUnsyncedBytesBeforeMapping + (4 * MappedLogFile::kWindowBytes)) / kRecordBytes;

// By cachestat(2). It is 0 before Linux 6.5, which cannot tell.
uint64_t DirtyPagesBefore(const std::string& path, uint64_t end) {
  constexpr int kCacheStat = 451;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const std::array<uint64_t, 2> range{0, end};
  std::array<uint64_t, 5> pages{};
  return end > 0 && syscall(kCacheStat, file.get(), range.data(), pages.data(), 0) == 0 ? pages[1]
                                                                                        : 0;
}

class LocalStorage : public FileSystemTest {
 protected:
  void SetUp() override {
    storage = LocalFileSystem(true);
    Restart();
  }

  bool IsMapped() const {
    std::ostringstream maps;
    maps << std::ifstream("/proc/self/maps").rdbuf();
    return maps.str().find(wal) != std::string::npos;
  }

  void AppendRecords(rocksdb::FSWritableFile& log, size_t count) {
    for (size_t i = 0; i < count; ++i) {
      const std::string record = dice.Text(kRecordBytes);
      ASSERT_OK(log.Append(record, {}, nullptr));
      content += record;
    }
  }

  // A stall of the machine ends a burst, so one try is not enough.
  void AppendUntilMapped(rocksdb::FSWritableFile& log) {
    for (int tries = 0; tries < 20 && !IsMapped(); ++tries) {
      AppendRecords(log, kRecordsToMap);
    }
    ASSERT_TRUE(IsMapped());
  }

  const TempFolder folder;
  const TempFolder shared_memory{"/dev/shm"};
  const std::string wal = shared_memory / "000001.log";
  std::string content;
};

TEST_F(LocalStorage, OnlyALargeTailIsFetchedByTheKernelInPlaceOfABuffer) {
  constexpr size_t kBytes = 1U << 20U;
  Write(folder / "000009.sst", dice.Text(kBytes));
  std::unique_ptr<rocksdb::FSRandomAccessFile> table;
  ASSERT_OK(files->NewRandomAccessFile(folder / "000009.sst", {}, &table, nullptr));

  EXPECT_OK(table->Prefetch(kBytes / 2, kBytes / 2, {}, nullptr));
  EXPECT_TRUE(table->Prefetch(kBytes - 4096, 4096, {}, nullptr).IsNotSupported());
  EXPECT_TRUE(table->Prefetch(0, kBytes / 2, {}, nullptr).IsNotSupported());
}

TEST_F(LocalStorage, ABusyLogIsMappedUntilItIsSyncedAndIsTrimmedAtClose) {
  const File log = Create(wal, "");
  AppendRecords(*log, 100);
  EXPECT_FALSE(IsMapped());
  AppendUntilMapped(*log);
  EXPECT_TRUE(Read(wal) == content);

  ASSERT_OK(log->Sync({}, nullptr));
  AppendRecords(*log, 1);
  EXPECT_FALSE(IsMapped());
  ASSERT_OK(log->Close({}, nullptr));
  EXPECT_LT(std::filesystem::file_size(wal), content.size() * 116 / 100);
  EXPECT_TRUE(Read(wal) == content);
}

TEST_F(LocalStorage, ALogThatSlowsDownIsUnmapped) {
  const File log = Create(wal, "");
  AppendUntilMapped(*log);
  std::this_thread::sleep_for(std::chrono::milliseconds(1100));
  AppendRecords(*log, MappedLogFile::kWindowBytes / kRecordBytes);
  EXPECT_FALSE(IsMapped());
}

TEST_F(LocalStorage, NothingIsMappedWhenMappingIsTurnedOff) {
  storage = LocalFileSystem(false);
  Restart();
  const File log = Create(wal, "");
  AppendRecords(*log, kRecordsToMap);
  EXPECT_FALSE(IsMapped());
}

TEST_F(LocalStorage, AMappedLogThatCannotGrowFailsCleanlyAndRecovers) {
  const File log = Create(wal, "");
  AppendUntilMapped(*log);
  rlimit original{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &original), 0);
  const rlimit tight{std::filesystem::file_size(wal) + 1000, original.rlim_max};
  ASSERT_NE(std::signal(SIGXFSZ, SIG_IGN), SIG_ERR);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &tight), 0);
  while (log->Append("record", {}, nullptr).ok()) {
    content += "record";
  }
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &original), 0);

  AppendRecords(*log, 10);
  EXPECT_TRUE(Read(wal) == content);
}

TEST_F(LocalStorage, TheSizeOfAMappedLogShowsEachSyncAtOnceAndEachWriteSoon) {
  const File log = Create(wal, "");
  AppendUntilMapped(*log);
  std::set<uint64_t> sizes{std::filesystem::file_size(wal)};
  for (int round = 0; round < 20; ++round) {
    AppendRecords(*log, 1);
    if (round >= 3) {
      ASSERT_OK(log->Sync({}, nullptr));
    }
    for (int poll = 0; round < 3 && poll < 30000 && sizes.contains(std::filesystem::file_size(wal));
         ++poll) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    ASSERT_TRUE(sizes.insert(std::filesystem::file_size(wal)).second) << round;
  }
  EXPECT_TRUE(Read(wal) == content);
  ASSERT_OK(log->Close({}, nullptr));
  EXPECT_FALSE(sizes.contains(std::filesystem::file_size(wal)));
}

// The windows are zeroed, left, and zeroed again, and one record is larger than any of them.
TEST_F(LocalStorage, ALogThatIsSyncedOftenIsZeroedAheadAndEachSyncStillCounts) {
  const std::string path = folder / "000001.log";
  const File log = Create(path, "");
  std::set<uint64_t> sizes;
  size_t zeroed = 0;
  for (size_t round = 0; round < 400; ++round) {
    const std::string record = dice.Text(round == 200 ? 2 * MappedLogFile::kWindowBytes : 3000);
    ASSERT_OK(log->Append(record, {}, nullptr));
    content += record;
    ASSERT_OK(log->Sync({}, nullptr));

    const uint64_t size = std::filesystem::file_size(path);
    ASSERT_TRUE(sizes.insert(size).second) << round;
    zeroed += size % 2;
    // The mark of this sync was written after it, and may have dirtied the record's last page.
    ASSERT_EQ(DirtyPagesBefore(path, RoundDown(content.size(), 4096)), 0) << round;
  }
  EXPECT_GT(zeroed, 200);
  EXPECT_TRUE(Read(path) == content);
  ASSERT_OK(log->Close({}, nullptr));
  EXPECT_LT(std::filesystem::file_size(path), content.size() * 104 / 100);
  EXPECT_TRUE(Read(path) == content);
}

TEST_F(LocalStorage, TruncatingAMappedLogIsAnErrorThatRocksDbRetries) {
  const File log = Create(wal, "");
  rocksdb::IOStatus status;
  // The file may have grown again before the next write.
  for (int tries = 0; tries < 20 && status.ok(); ++tries) {
    AppendUntilMapped(*log);
    std::filesystem::resize_file(wal, 0);
    status = log->Append("record", {}, nullptr);
  }
  EXPECT_TRUE(Says(status, "it was truncated"));
  EXPECT_TRUE(status.GetRetryable());
}

TEST_F(LocalStorage, TruncatingAMappedTableIsAnErrorForEachReader) {
  const std::string path = folder / "000002.sst";
  const std::string all = dice.Text(1U << 20U);
  Write(path, all);
  rocksdb::FileOptions mapped;
  mapped.use_mmap_reads = true;
  std::unique_ptr<rocksdb::FSRandomAccessFile> table;
  ASSERT_OK(files->NewRandomAccessFile(path, mapped, &table, nullptr));
  std::string scratch(4096, '\0');
  rocksdb::Slice result;

  std::filesystem::resize_file(path, all.size() / 2);

  for (const uint64_t offset : {900000, 700000}) {
    EXPECT_TRUE(Says(table->Read(offset, scratch.size(), {}, &result, scratch.data(), nullptr),
                     "it was cut"));
  }
  ASSERT_OK(table->Read(0, scratch.size(), {}, &result, scratch.data(), nullptr));
  EXPECT_TRUE(result == all.substr(0, scratch.size()));
}

TEST_F(LocalStorage, AReaderFollowsALogThatIsWrittenAndSyncedAtOnce) {
  const std::string all = dice.Text(8000000);
  const File log = Create(wal, "");
  std::atomic<size_t> written = 0;
  const std::jthread writer([&] {
    for (size_t at = 0; at < all.size(); at += kRecordBytes, written = at) {
      ASSERT_OK(log->Append(all.substr(at, kRecordBytes), {}, nullptr));
    }
  });
  const std::jthread syncer([&] {
    for (size_t next = 0; written < all.size(); std::this_thread::yield()) {
      if (written >= next) {
        ASSERT_OK(log->Sync({}, nullptr));
        next += 2500000;
      }
    }
  });

  EncryptingFileSystem other_process(storage, TestSettings());
  std::unique_ptr<rocksdb::FSSequentialFile> reader;
  ASSERT_OK(other_process.NewSequentialFile(wal, {}, &reader, nullptr));
  std::string scratch(32768, '\0');
  for (size_t at = 0; at < all.size();) {
    rocksdb::Slice result;
    ASSERT_OK(reader->Read(scratch.size(), {}, &result, scratch.data(), nullptr));
    ASSERT_TRUE(result == all.substr(at, result.size()));
    at += result.size();
  }
}

TEST_F(LocalStorage, DirectAndMappedReadsAndDirectWritesKeepTheContent) {
  rocksdb::FileOptions direct;
  direct.use_direct_reads = direct.use_direct_writes = true;
  rocksdb::FileOptions mapped;
  mapped.use_mmap_reads = mapped.use_mmap_writes = true;
  for (const size_t size : {0, 3056, 5000, 2500000}) {
    for (const auto& options : {direct, mapped}) {
      const std::string path = folder / "000002.sst";
      const std::string all = dice.Text(size);
      const File table = Create(path, all.substr(0, size / 2), options);
      ASSERT_OK(table->Sync({}, nullptr));
      ASSERT_OK(table->Append(all.substr(size / 2), {}, nullptr));
      ASSERT_OK(table->Close({}, nullptr));

      std::unique_ptr<rocksdb::FSRandomAccessFile> reader;
      ASSERT_OK(files->NewRandomAccessFile(path, options, &reader, nullptr));
      std::string scratch(size + 1, '\0');
      rocksdb::Slice result;
      ASSERT_OK(reader->Read(size / 3, scratch.size(), {}, &result, scratch.data(), nullptr));
      ASSERT_TRUE(result == all.substr(size / 3)) << size;
    }
  }
}

TEST_F(LocalStorage, BothLayoutsWorkPastFourGibibytes) {
  if (QuickOrLong(0, 1) == 0) {
    GTEST_SKIP() << "writes 8 GiB; runs in long mode";
  }
  const std::string piece = dice.Text((1 << 20) + 1);
  constexpr uint64_t kPieces = 4100;
  for (const std::string& path : {folder / "000002.sst", folder / "000003.log"}) {
    const File file = Create(path, "");
    for (uint64_t i = 0; i < kPieces; ++i) {
      ASSERT_OK(file->Append(piece, {}, nullptr));
    }
    ASSERT_OK(file->Close({}, nullptr));
    EXPECT_EQ(Size(path), kPieces * piece.size());

    std::unique_ptr<rocksdb::FSRandomAccessFile> reader;
    ASSERT_OK(files->NewRandomAccessFile(path, {}, &reader, nullptr));
    std::string scratch(piece.size(), '\0');
    for (const uint64_t i : {kPieces - 1, uint64_t{4095}, uint64_t{0}}) {
      rocksdb::Slice result;
      ASSERT_OK(reader->Read(i * piece.size(), piece.size(), {}, &result, scratch.data(), nullptr));
      ASSERT_TRUE(result == piece) << i;
    }
    ASSERT_OK(files->DeleteFile(path, {}, nullptr));
  }
}

}  // namespace
}  // namespace shield
