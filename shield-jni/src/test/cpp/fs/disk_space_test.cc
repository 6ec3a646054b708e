// What real RocksDB does to give space back works through SHIELD.

#include <fcntl.h>
#include <rocksdb/sst_file_manager.h>
#include <sys/stat.h>

#include <thread>

#include "fixtures/process.h"
#include "fs/descriptor.h"
#include "fs/layer.h"
#include "fs/local_file_system.h"
#include "fs/trash.h"

namespace shield {
namespace {

uint64_t AllocatedBytes(const std::string& path) {
  struct stat info{};
  EXPECT_EQ(stat(path.c_str(), &info), 0) << path;
  return info.st_blocks * 512;
}

TEST(DiskSpace, RecoveryFreesWhatAKilledWriterHadReservedForItsLog) {
  constexpr uint64_t kReserved = 8U << 20U;
  const TempFolder folder;
  const std::string log = folder / "db/000004.log";
  Process process(LocalFileSystem(true));
  process.options.avoid_flush_during_recovery = true;
  ASSERT_OK(process.Open(folder / "db"));
  ASSERT_OK(process.PutSynced("a"));
  process.db.reset();
  const Descriptor file(open(log.c_str(), O_WRONLY | O_CLOEXEC));
  ASSERT_EQ(fallocate(file.get(), FALLOC_FL_KEEP_SIZE, 0, kReserved), 0);
  ASSERT_GE(AllocatedBytes(log), kReserved);

  ASSERT_OK(process.Open(folder / "db"));

  EXPECT_LT(AllocatedBytes(log), kReserved / 8);
  EXPECT_EQ(process.Keys(), "a");
}

class TrashWatcher final : public Layer {
 public:
  using Layer::Layer;

  const char* Name() const override { return "TrashWatcher"; }
  IOStatus DeleteFile(const std::string& path, const IOOptions& options, Debug* dbg) override {
    if (path.ends_with(".sst" + std::string(kTrashSuffix))) {
      last_size = std::filesystem::file_size(path);
    }
    return target()->DeleteFile(path, options, dbg);
  }

  std::atomic<uint64_t> last_size = 0;
};

TEST(DiskSpace, AnSstFileManagerCutsALargeTablePieceByPiece) {
  constexpr uint64_t kPieceBytes = 100000;
  const TempFolder folder;
  const auto storage = std::make_shared<TrashWatcher>(LocalFileSystem(true));
  Process process(storage);
  process.options.sst_file_manager.reset(rocksdb::NewSstFileManager(
      process.env.get(), nullptr, "", 1 << 30, false, nullptr, 1000, kPieceBytes));
  ASSERT_OK(process.Open(folder / "db"));
  ASSERT_OK(process.db->Put({}, "a", Dice(1).Text(10 * kPieceBytes)));
  ASSERT_OK(process.FlushAndSettle());
  rocksdb::CompactRangeOptions rewrite;
  rewrite.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForce;

  ASSERT_OK(process.db->CompactRange(rewrite, nullptr, nullptr));

  for (int poll = 0; poll < 30000 && (storage->last_size == 0 ||
                                      process.options.sst_file_manager->GetTotalTrashSize() > 0);
       ++poll) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  EXPECT_GE(storage->last_size, kHeaderBytes);
  EXPECT_LE(storage->last_size, kPieceBytes + kHeaderBytes);
  EXPECT_EQ(process.options.sst_file_manager->GetTotalTrashSize(), 0);
  EXPECT_EQ(process.Keys(), "a");
}

}  // namespace
}  // namespace shield
