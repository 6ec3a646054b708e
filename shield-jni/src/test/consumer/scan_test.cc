// A scan gives every record, or fails. On RocksDB 7.8, failing may mean that the process ends.

#include <rocksdb/table.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <functional>
#include <vector>

#include "installed_test.h"

namespace {

constexpr bool kMayEndProcess = ROCKSDB_MAJOR < 8;

class Scans : public Installed {
 protected:
  using Records = std::vector<std::string>;

  // Several tables in each of two levels, where the upper one hides records of the lower.
  void Fill(bool deletes_ranges) {
    rocksdb::BlockBasedTableOptions uncached;
    uncached.no_block_cache = true;
    options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(uncached));
    options.disable_auto_compactions = true;
    options.max_file_opening_threads = 1;
    ASSERT_OK(Open());
    for (const int level : {2, 1}) {
      for (int start = 1000; start < 2800; start += 600) {
        for (int i = start; i < start + 600; i += 3 - level) {
          ASSERT_OK(db->Put({}, std::to_string(i), std::string(30, level == 1 ? 'n' : 'o')));
        }
        if (deletes_ranges && level == 1) {
          ASSERT_OK(db->DeleteRange({}, db->DefaultColumnFamily(), std::to_string(start + 100),
                                    std::to_string(start + 400)));
        }
        ASSERT_OK(db->Flush({}));
        std::vector<rocksdb::LiveFileMetaData> all;
        db->GetLiveFilesMetaData(&all);
        ASSERT_OK(db->CompactFiles({}, {all[0].name}, level));
      }
    }
    std::vector<rocksdb::LiveFileMetaData> all;
    db->GetLiveFilesMetaData(&all);
    for (const auto& table : all) {
      tables.push_back("db" + table.name);
    }
    ASSERT_EQ(tables.size(), 6U);
    ASSERT_OK(Scan(true, &genuine));
    db.reset();
  }

  rocksdb::Status OpenReadOnly() {
#if ROCKSDB_MAJOR >= 11
    return rocksdb::DB::OpenForReadOnly(options, Path("db"), &db);
#else
    rocksdb::DB* reader = nullptr;
    const rocksdb::Status status = rocksdb::DB::OpenForReadOnly(options, Path("db"), &reader);
    db.reset(reader);
    return status;
#endif
  }

  rocksdb::Status Scan(bool forward, Records* records) const {
    const std::unique_ptr<rocksdb::Iterator> rows(db->NewIterator(reading));
    for (forward ? rows->SeekToFirst() : rows->SeekToLast(); rows->Valid();
         forward ? rows->Next() : rows->Prev()) {
      records->push_back(rows->key().ToString() + rows->value().ToString());
    }
    if (!forward) {
      *records = Records(records->rbegin(), records->rend());
    }
    return rows->status();
  }

  // Opens the database, calls `meanwhile` and scans, in a child process. Counts the refusals.
  void ExpectWholeOrRefused(bool forward, const std::function<void()>& meanwhile = [] {}) {
    constexpr int kRefused = 10;
    constexpr int kWrong = 11;
    const pid_t child = fork();
    if (child == 0) {
      const bool redirected = std::freopen(Path("stderr").c_str(), "w", stderr) != nullptr;
      if (!redirected || !OpenReadOnly().ok()) {
        _exit(redirected ? kRefused : kWrong);
      }
      meanwhile();
      Records records;
      if (!Scan(forward, &records).ok()) {
        _exit(kRefused);
      }
      _exit(records == genuine ? 0 : kWrong);
    }
    int status = 0;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    ASSERT_TRUE(WIFEXITED(status));
    const int code = WEXITSTATUS(status);
    const bool ended = kMayEndProcess && code == EXIT_FAILURE &&
                       Stored("stderr").find("SHIELD ends the process") != std::string::npos;
    ASSERT_TRUE(code == 0 || code == kRefused || ended) << "exit code " << code;
    refusals += code == 0 ? 0 : 1;
  }

  void FlipBytesAndScan() {
    int scans = 0;
    for (const std::string& table : tables) {
      const std::string whole = Stored(table);
      for (size_t at = 0; at < whole.size(); at += 499) {
        SCOPED_TRACE(table + " at " + std::to_string(at));
        std::string altered = whole;
        altered[at] ^= 1;
        for (const bool forward : {true, false}) {
          ExpectWholeOrRefused(forward, [&] { Save(table, altered); });
          Save(table, altered);
          ExpectWholeOrRefused(forward);
          Save(table, whole);
          scans += 2;
        }
      }
    }
    EXPECT_GT(refusals, scans / 2);
  }

  rocksdb::ReadOptions reading;
  std::vector<std::string> tables;
  Records genuine;
  int refusals = 0;
};

TEST_F(Scans, AnUntouchedDatabaseIsWholeBothWays) {
  Fill(true);
  ExpectWholeOrRefused(true);
  ExpectWholeOrRefused(false);
  EXPECT_EQ(refusals, 0);
}

TEST_F(Scans, NoFlippedByteHidesRecordsOrBringsOldOnesBack) {
  Fill(false);
  FlipBytesAndScan();
}

TEST_F(Scans, NorDoesOneAmongRangeDeletions) {
  Fill(true);
  FlipBytesAndScan();
}

TEST_F(Scans, NorDoesOneUnderAsynchronousReads) {
  Fill(false);
  reading.async_io = true;
  reading.readahead_size = 8192;
  FlipBytesAndScan();
}

TEST_F(Scans, ATableThatIsCutWhileOpenIsRefused) {
  Fill(false);
  for (const std::string& table : tables) {
    const std::string whole = Stored(table);
    for (const bool forward : {true, false}) {
      ExpectWholeOrRefused(forward, [&] { std::filesystem::resize_file(Path(table), 2000); });
      Save(table, whole);
    }
  }
  EXPECT_EQ(refusals, 12);
}

TEST_F(Scans, ATableThatIsSwappedBeforeTheScanOpensItIsRefused) {
  Fill(false);
  options.max_open_files = 20;
  for (size_t i = 0; i < tables.size(); ++i) {
    const std::string whole = Stored(tables[i]);
    for (const bool forward : {true, false}) {
      ExpectWholeOrRefused(forward, [&] { Save(tables[i], Stored(tables[(i + 1) % 6])); });
      Save(tables[i], whole);
    }
  }
  EXPECT_GT(refusals, 0);
  EXPECT_EQ(static_cast<bool>(Says(Open(), "max_open_files")), kMayEndProcess);
}

TEST_F(Scans, GetsAndCompactionsStillReturnTheirError) {
  Fill(false);
  std::string altered = Stored(tables[1]);
  altered[1100] ^= 1;
  ASSERT_OK(Open());
  Save(tables[1], altered);
  std::string value;
  EXPECT_TRUE(Says(db->Get({}, "1600", &value), "SHIELD[damaged]"));
  EXPECT_TRUE(Says(db->CompactRange({}, nullptr, nullptr), "SHIELD[damaged]"));
}

}  // namespace
