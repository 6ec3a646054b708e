#include <rocksdb/sst_file_writer.h>
#include <rocksdb/utilities/checkpoint.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <numeric>
#include <random>
#include <thread>
#include <vector>

#include "installed_test.h"

// The ways in which Pegasus uses its Env; docs/guides/pegasus.md says where. Pegasus's encfs wrote
// the fixtures, under the start of kEncfsKey.
namespace {

constexpr std::string_view kEncfsKey =
    "0123456789ABCDEF0123456789ABCDEFFEDCBA9876543210FEDCBA9876543210";

class Pegasus : public Installed {
 protected:
  void SetUp() override {
    Installed::SetUp();
    std::filesystem::copy(FIXTURES "/encfs", folder, std::filesystem::copy_options::recursive);
  }

  rocksdb::Status Migrate(std::string_view key) {
    Save("encfs-key", std::string(key) + "\r\n");
    return Use("shield.plaintext=read;shield.encfs.key.file=" + Path("encfs-key"));
  }

  std::unique_ptr<rocksdb::RandomRWFile> OpenForWriting(const std::string& name) {
    if (env->FileExists(Path(name)).IsNotFound()) {
      std::unique_ptr<rocksdb::WritableFile> created;
      EXPECT_TRUE(env->ReopenWritableFile(Path(name), &created, {}).ok());
    }
    std::unique_ptr<rocksdb::RandomRWFile> file;
    EXPECT_EQ(env->NewRandomRWFile(Path(name), &file, {}).ToString(), "OK");
    return file;
  }

  uint64_t Size(const std::string& name) {
    uint64_t size = 0;
    EXPECT_TRUE(env->GetFileSize(Path(name), &size).ok());
    return size;
  }
};

TEST_F(Pegasus, EachEncfsMethodIsReadAtAnyOffset) {
  std::string expected;
  for (int i = 0; i < 1000; ++i) {
    expected += std::to_string(i) + "\n";
  }
  for (const auto& [name, digits] :
       {std::pair{"AES128CTR", 32}, {"AES192CTR", 48}, {"AES256CTR", 64}, {"SM4CTR", 32}}) {
    ASSERT_OK(Migrate(kEncfsKey.substr(0, digits)));
    EXPECT_EQ(Content(name), expected) << name;
    EXPECT_EQ(Size(name), expected.size());
    std::unique_ptr<rocksdb::RandomAccessFile> file;
    ASSERT_OK(env->NewRandomAccessFile(Path(name), &file, {}));
    for (size_t offset = 0; offset < expected.size(); offset += 37) {
      std::string scratch(50, '\0');
      rocksdb::Slice read;
      ASSERT_OK(file->Read(offset, scratch.size(), &read, scratch.data()));
      ASSERT_EQ(read.ToString(), expected.substr(offset, scratch.size()));
    }
  }
}

TEST_F(Pegasus, CompactionMovesAnEncfsDatabaseOver) {
  std::shared_ptr<rocksdb::FileSystem> files;
  ASSERT_OK(shield::NewFileSystemOverEncfs(Settings() + "shield.plaintext=read",
                                           std::string(kEncfsKey), &files));
  Use(files);
  ASSERT_OK(Open());
  EXPECT_EQ(Count(), 300);
  rocksdb::CompactRangeOptions everything;
  everything.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForce;
  ASSERT_OK(db->CompactRange(everything, nullptr, nullptr));
  db.reset();
  std::filesystem::remove(Path("db/IDENTITY"));

  ASSERT_OK(Use(""));
  ASSERT_OK(Open());
  EXPECT_EQ(Count(), 300);
  ExpectAllEncrypted();
}

TEST_F(Pegasus, WithoutMigrationOrWithAnotherKeyNothingOpensAndNothingIsLost) {
  EXPECT_TRUE(Says(Open(), "SHIELD[plaintext]"));
  EXPECT_TRUE(Says(Use("shield.encfs.key.file=" + Path("key")), "shield.plaintext=read"));
  EXPECT_TRUE(Says(Migrate("0123"), "hexadecimal digits"));
  ASSERT_OK(Migrate(kEncfsKey.substr(0, 32)));
  EXPECT_TRUE(Says(Open(), "wrong length"));
  ASSERT_OK(Migrate(std::string(64, '0')));
  EXPECT_NE(Open().ToString().find("CURRENT: it names no manifest"), std::string::npos);

  ASSERT_OK(Migrate(kEncfsKey));
  ASSERT_OK(Open());
  EXPECT_EQ(Count(), 300);
}

TEST_F(Pegasus, AReplicationLogIsReadWhileItGrowsAndGoesOnAfterARestart) {
  auto log = OpenForWriting("log.1.0");
  std::unique_ptr<rocksdb::RandomAccessFile> learner;
  ASSERT_OK(env->NewRandomAccessFile(Path("log.1.0"), &learner, {}));
  std::string written;
  for (int i = 0; i < 200; ++i) {
    const std::string block((i * 131) + 1, static_cast<char>(i));
    ASSERT_OK(log->Write(written.size(), block));
    ASSERT_OK(i % 20 == 0 ? log->Fsync() : rocksdb::Status());
    std::string scratch(block.size() + 9, '\0');
    rocksdb::Slice read;
    ASSERT_OK(learner->Read(written.size(), scratch.size(), &read, scratch.data()));
    ASSERT_EQ(read.ToString(), block);
    written += block;
    ASSERT_EQ(Size("log.1.0"), written.size());
  }
  std::filesystem::copy(Path("log.1.0"), Path("crashed"));
  ASSERT_OK(log->Close());

  for (const std::string name : {"log.1.0", "crashed"}) {
    ASSERT_OK(OpenForWriting(name)->Write(written.size(), "more"));
    std::unique_ptr<rocksdb::SequentialFile> replay;
    ASSERT_OK(env->NewSequentialFile(Path(name), &replay, {}));
    std::string scratch(10, '\0');
    rocksdb::Slice read;
    ASSERT_OK(replay->PositionedRead(written.size(), scratch.size(), &read, scratch.data()));
    EXPECT_EQ(read.ToString(), "more");
  }
}

TEST_F(Pegasus, ALearnerReceivesACheckpointInPiecesOutOfOrder) {
  constexpr size_t kPiece = 1000;
  ASSERT_OK(Open("primary"));
  Put(0, 20000);
  rocksdb::Checkpoint* checkpoint = nullptr;
  ASSERT_OK(rocksdb::Checkpoint::Create(db.get(), &checkpoint));
  ASSERT_OK(std::unique_ptr<rocksdb::Checkpoint>(checkpoint)->CreateCheckpoint(Path("sent")));
  std::vector<std::string> names;
  ASSERT_OK(env->GetChildren(Path("sent"), &names));
  std::filesystem::create_directory(Path("learnt"));
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed,cert-msc32-c,cert-msc51-cpp)
  for (const std::string& name : names) {
    const std::string content = Content("sent/" + name);
    ASSERT_EQ(Size("sent/" + name), content.size());
    std::vector<size_t> pieces((content.size() / kPiece) + 1);
    std::iota(pieces.begin(), pieces.end(), 0);
    std::shuffle(pieces.begin(), pieces.end(), random);
    const auto file = OpenForWriting("learnt/" + name);
    const auto write = [&](size_t first) {
      for (size_t i = first; i < pieces.size(); i += 2) {
        ASSERT_OK(file->Write(pieces[i] * kPiece, content.substr(pieces[i] * kPiece, kPiece)));
      }
    };
    std::thread other(write, 1);
    write(0);
    other.join();
    ASSERT_OK(file->Close());
  }

  ASSERT_OK(Open("learnt"));
  EXPECT_EQ(Count(), 20000);
  db.reset();
  ExpectAllEncrypted("learnt");
}

TEST_F(Pegasus, ARewriteIsRefusedAndAGapIsNeverReportedAsStored) {
  auto file = OpenForWriting("file");
  ASSERT_OK(file->Write(0, "abc"));
  ASSERT_OK(file->Write(10, "late"));

  for (const uint64_t offset : {2, 8, 10, 13}) {
    EXPECT_TRUE(file->Write(offset, "xyz").IsNotSupported()) << offset;
  }
  EXPECT_TRUE(Says(file->Close(), "nothing was written at 3"));
  EXPECT_FALSE(file->Write(3, "d").ok());
  EXPECT_EQ(Content("file"), "abc");
}

TEST_F(Pegasus, ASyncWaitsForTheHeaderThatAnotherThreadWrites) {
  auto log = OpenForWriting("log.1.0");
  ASSERT_OK(log->Write(4, "block"));
  std::thread other([&log] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    EXPECT_TRUE(log->Write(0, "head").ok());
  });

  EXPECT_TRUE(log->Fsync().ok());
  EXPECT_EQ(Content("log.1.0"), "headblock");
  other.join();
}

TEST_F(Pegasus, AFailedWriteIsNotReportedAgainByClose) {
  auto log = OpenForWriting("log.1.0");
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit small{4096, limit.rlim_max};
  ASSERT_NE(std::signal(SIGXFSZ, SIG_IGN), SIG_ERR);
  setrlimit(RLIMIT_FSIZE, &small);
  const rocksdb::Status written = log->Write(0, std::string(100000, 'x'));
  const rocksdb::Status closed = log->Close();
  setrlimit(RLIMIT_FSIZE, &limit);

  EXPECT_FALSE(written.ok());
  ASSERT_OK(closed);
}

TEST_F(Pegasus, ADownloadWithDirectIoIsRenamedAndIngested) {
  rocksdb::SstFileWriter writer({}, rocksdb::Options());
  ASSERT_OK(writer.Open(Path("remote")));
  ASSERT_OK(writer.Put("key1", "value1"));
  ASSERT_OK(writer.Finish());
  rocksdb::EnvOptions direct;
  direct.use_direct_writes = true;
  direct.use_direct_reads = true;
  rocksdb::IngestExternalFileOptions moving;
  moving.move_files = true;
  ASSERT_OK(Open("loaded"));

  for (const std::string name : {"1.sst", "1.sst.encrypted.tmp"}) {
    std::unique_ptr<rocksdb::WritableFile> file;
    ASSERT_OK(env->NewWritableFile(Path(name), &file, direct));
    ASSERT_OK(file->Append(Stored("remote")));
    ASSERT_OK(file->Fsync());
    file.reset();
    std::filesystem::rename(Path(name), Path("1.sst"));
    EXPECT_EQ(Content("1.sst"), Stored("remote"));
    ASSERT_OK(db->IngestExternalFile({Path("1.sst")}, moving));
  }
  EXPECT_EQ(Count(), 1);
}

}  // namespace
