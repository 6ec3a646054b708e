#include <gtest/gtest.h>

#include "fs/file_names.h"
#include "integrity/specimens.h"

namespace shield {
namespace {

class Secondary : public testing::TestWithParam<std::tuple<FileKind, size_t>> {};

// RocksDB takes a failed read at the end of a log for the end, and would replay the next one.
TEST_P(Secondary, IsToldWhenAFileThatItHoldsOpenStopsGrowing) {
  const auto [kind, readahead_bytes] = GetParam();
  rocksdb::Options options;
  options.create_if_missing = true;
  options.create_missing_column_families = true;
  options.log_readahead_size = readahead_bytes;
  const auto disk = std::make_shared<Disk>();
  Subject primary(disk, options);
  Subject secondary(disk, options);
  ASSERT_OK(primary.Open(Subject::Mode::kWriter));
  ASSERT_OK(primary.db().Put({}, "first", ""));
  ASSERT_OK(secondary.Open(Subject::Mode::kSecondary));
  ASSERT_OK(primary.db().Put({}, "second", ""));
  ASSERT_OK(secondary.db().TryCatchUpWithPrimary());

  // The names go to copies, and only those go on growing.
  const auto frozen = disk->Copy();
  Subject stuck(frozen, options);
  ASSERT_OK(stuck.Open(Subject::Mode::kSecondary));
  ASSERT_OK(primary.db().Put({}, "third", ""));
  ASSERT_OK(kind == FileKind::kManifest ? primary.db().Flush({}) : rocksdb::Status());
  for (const auto& [path, bytes] : disk->Files()) {
    frozen->Put(path, bytes);
  }

  EXPECT_TRUE(Says(stuck.db().TryCatchUpWithPrimary(), "SHIELD[damaged]"));
  EXPECT_OK(secondary.db().TryCatchUpWithPrimary());
}

INSTANTIATE_TEST_SUITE_P(LogsAndManifests, Secondary,
                         testing::Combine(testing::Values(FileKind::kWal, FileKind::kManifest),
                                          testing::Values(0, 1 << 20)));

}  // namespace
}  // namespace shield
