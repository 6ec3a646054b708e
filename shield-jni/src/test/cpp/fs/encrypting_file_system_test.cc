#include <set>

#include "fixtures/file_system_test.h"
#include "format/chunk.h"

namespace shield {
namespace {

using Encrypting = FileSystemTest;
using rocksdb::IOStatus;

constexpr std::array kOneOfEachKind = {"/db/000001.log",  "/db/MANIFEST-000002", "/db/000003.sst",
                                       "/db/000004.blob", "/db/CURRENT",         "/db/LOG"};

TEST_F(Encrypting, EveryKindOfFileReadsBackAndHasItsOwnKey) {
  const std::string content(50000, 'p');
  std::set<std::string> key_ids;
  for (const std::string path : kOneOfEachKind) {
    Write(path, content);
    EXPECT_EQ(Read(path), content) << path;
    EXPECT_EQ(Size(path), content.size()) << path;
    EXPECT_EQ(Stored(path).find("pppppp"), std::string::npos) << path;
    key_ids.insert(Stored(path).substr(432, kMaxKeyIdBytes));
  }
  EXPECT_EQ(key_ids.size(), kOneOfEachKind.size());
  EXPECT_EQ(settings.traffic->bytes_encrypted.Sum(), content.size() * kOneOfEachKind.size());
  EXPECT_EQ(settings.traffic->bytes_decrypted.Sum(), content.size() * kOneOfEachKind.size());
}

TEST_F(Encrypting, AListingGivesLogicalSizesAndSurvivesABadFile) {
  Write("/db/000003.sst", "12345");
  Write("/db/META", "123");
  disk->Put("/db/BAD", Stored("/db/META").replace(100, 1, "x"));
  std::vector<rocksdb::FileAttributes> children;
  ASSERT_OK(files->GetChildrenFileAttributes("/db", {}, &children, nullptr));
  ASSERT_EQ(children.size(), 3);
  EXPECT_EQ(children[0].size_bytes, 5);
  EXPECT_EQ(children[2].size_bytes, 3);
}

TEST_F(Encrypting, PlaintextIsReadOnlyDuringAMigrationAndNeverAppendedTo) {
  for (const std::string path : kOneOfEachKind) {
    disk->Put(path, "plain");
    EXPECT_TRUE(Says(TryRead(path), "SHIELD[plaintext] " + path));
  }
  settings.read_plaintext = true;
  Restart();
  for (const std::string path : kOneOfEachKind) {
    EXPECT_EQ(Read(path), "plain");
    File file;
    EXPECT_TRUE(files->ReopenWritableFile(path, {}, &file, nullptr).IsNotSupported());
  }
}

TEST_F(Encrypting, LogsManifestsAndBlobFilesAreBoundToTheirNames) {
  for (const auto& [from, to] : {std::pair{"/db/000001.log", "/db/000009.log"},
                                 {"/db/MANIFEST-000002", "/db/MANIFEST-000009"},
                                 {"/db/000004.blob", "/db/000009.blob"},
                                 {"/db/OPTIONS-000005", "/db/000010.log"}}) {
    Write(from, "content");
    ASSERT_OK(files->RenameFile(from, to, {}, nullptr));
    EXPECT_TRUE(Says(TryRead(to), "renamed or swapped")) << to;
  }
}

TEST_F(Encrypting, RocksDbsOwnRenamesKeepFilesReadable) {
  for (const auto& [from, to] : {std::pair{"/db/000001.log", "/db/archive/000001.log"},
                                 {"/db/000002.dbtmp", "/db/CURRENT"},
                                 {"/in/anything", "/db/000007.sst"},
                                 {"/backup/.000004.blob.tmp", "/backup/000004.blob"}}) {
    Write(from, "content");
    ASSERT_OK(files->RenameFile(from, to, {}, nullptr));
    EXPECT_EQ(Read(to), "content") << to;
  }
}

TEST_F(Encrypting, AFileIsLeftAloneWhenNoKeyCanBeIssued) {
  Write("/db/CURRENT", "content");
  static_cast<TestKeys&>(*settings.key_source).down = true;
  const auto before = disk->Files();
  File file;
  const IOStatus status = files->NewWritableFile("/db/CURRENT", {}, &file, nullptr);
  EXPECT_TRUE(Says(status, "SHIELD[key]"));
  EXPECT_TRUE(status.GetRetryable());
  EXPECT_EQ(disk->Files(), before);
}

TEST_F(Encrypting, WhateverWouldRewriteATableIsRefused) {
  Write("/db/000003.sst", "content");
  const std::string before = Stored("/db/000003.sst");
  File file;
  std::unique_ptr<rocksdb::FSRandomRWFile> in_place;
  std::unique_ptr<rocksdb::MemoryMappedFileBuffer> mapped;
  EXPECT_TRUE(files->ReopenWritableFile("/db/000003.sst", {}, &file, nullptr).IsNotSupported());
  EXPECT_TRUE(files->NewRandomRWFile("/db/000003.sst", {}, &in_place, nullptr).IsNotSupported());
  EXPECT_TRUE(files->NewMemoryMappedFileBuffer("/db/000003.sst", &mapped).IsNotSupported());
  EXPECT_TRUE(files->Truncate("/db/000003.sst", 1, {}, nullptr).IsNotSupported());
  EXPECT_TRUE(
      Create("/db/000004.sst", "x")->PositionedAppend("y", 0, {}, nullptr).IsNotSupported());
  EXPECT_EQ(Stored("/db/000003.sst"), before);
}

TEST_F(Encrypting, ClosingASyncedTableMakesItsLastChunkDurable) {
  Write("/db/000003.sst", "less than a chunk");
  EXPECT_TRUE(disk->IsSynced("/db/000003.sst"));
}

TEST_F(Encrypting, ACopyWhoseCloseFailedFailsFolderAndManifestSyncsUntilItIsDeleted) {
  const File manifest = Create("/db/MANIFEST-000002", "edit");
  std::unique_ptr<rocksdb::FSDirectory> folder;
  ASSERT_OK(files->NewDirectory("/db", {}, &folder, nullptr));
  File copy = Create("/db/000003.sst", "content");
  ASSERT_OK(copy->Sync({}, nullptr));
  disk->SetHook([](auto, const auto&) { return IOStatus::NoSpace(); });
  copy.reset();
  disk->SetHook(nullptr);

  EXPECT_TRUE(Says(folder->Fsync({}, nullptr), "000003.sst"));
  EXPECT_TRUE(Says(folder->FsyncWithDirOptions({}, nullptr, {}), "000003.sst"));
  EXPECT_TRUE(Says(manifest->Sync({}, nullptr), "000003.sst"));
  ASSERT_OK(files->CreateDir("/other", {}, nullptr));
  EXPECT_OK(Create("/other/MANIFEST-000002", "edit")->Sync({}, nullptr));
  ASSERT_OK(files->DeleteFile("/db/000003.sst", {}, nullptr));
  EXPECT_OK(folder->Fsync({}, nullptr));
  EXPECT_OK(manifest->Sync({}, nullptr));
}

TEST_F(Encrypting, AFullDiskStillReadsAsAFullDisk) {
  const File table = Create("/db/000003.sst", "");
  const File small_table = Create("/db/000005.sst", std::string(kChunkBytes, 'x'));
  const File log = Create("/db/000004.log", "");
  disk->SetHook([](Disk::Operation operation, const auto&) {
    return operation == Disk::Operation::kAppend ? IOStatus::NoSpace() : IOStatus();
  });
  EXPECT_TRUE(table->Append(std::string(1U << 20U, 'x'), {}, nullptr).IsNoSpace());
  EXPECT_TRUE(small_table->Sync({}, nullptr).IsNoSpace());
  EXPECT_TRUE(log->Append("x", {}, nullptr).IsNoSpace());
}

TEST_F(Encrypting, ABlobFileCanBeReadWhileItIsWritten) {
  rocksdb::FileOptions direct_write;
  direct_write.open_contract = rocksdb::FileOpenContract::kNoReopenForWrite;
  const File blob = Create("/db/000004.blob", "first", direct_write);
  std::unique_ptr<rocksdb::FSRandomAccessFile> reader;
  ASSERT_OK(files->NewRandomAccessFile("/db/000004.blob", {}, &reader, nullptr));
  ASSERT_OK(blob->Append("second", {}, nullptr));
  std::array<char, 20> scratch{};
  rocksdb::Slice result;
  ASSERT_OK(reader->Read(3, scratch.size(), {}, &result, scratch.data(), nullptr));
  EXPECT_EQ(result.ToString(), "stsecond");
}

TEST_F(Encrypting, TheLastRecordOfACrashedManifestIsVouchedFor) {
  const File manifest = Create("/db/MANIFEST-000002", "edit");
  const size_t in_record = Stored("/db/MANIFEST-000002").size() - 18;
  ASSERT_OK(manifest->Sync({}, nullptr));
  std::string bytes = Stored("/db/MANIFEST-000002");
  bytes[in_record] ^= 1;
  disk->Put("/db/MANIFEST-000002", bytes);
  EXPECT_TRUE(Says(TryRead("/db/MANIFEST-000002"), "SHIELD[damaged]"));
}

TEST_F(Encrypting, ALogIsTruncatedOnlyWhereAWriteEnded) {
  const File log = Create("/db/000001.log", "first");
  ASSERT_OK(log->Append("second", {}, nullptr));
  EXPECT_TRUE(log->Truncate(7, {}, nullptr).IsNotSupported());
  EXPECT_TRUE(log->Truncate(12, {}, nullptr).IsNotSupported());
  ASSERT_OK(log->Truncate(5, {}, nullptr));
  ASSERT_OK(log->Append("third", {}, nullptr));
  EXPECT_EQ(Read("/db/000001.log"), "firstthird");
}

TEST_F(Encrypting, FilesRefuseUseAfterClose) {
  for (const std::string path : {"/db/000001.log", "/db/000003.sst"}) {
    const File file = Create(path, "content");
    ASSERT_OK(file->Close({}, nullptr));
    EXPECT_FALSE(file->Append(std::string(5000, 'x'), {}, nullptr).ok());
    EXPECT_OK(file->Close({}, nullptr));
    EXPECT_EQ(Read(path), "content");
  }
}

}  // namespace
}  // namespace shield
