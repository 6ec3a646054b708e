#include <gtest/gtest.h>
#include <rocksdb/advanced_cache.h>
#include <rocksdb/perf_context.h>

#include <array>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "fixtures/file_system_test.h"
#include "table/table_reader.h"
#include "table/table_writer.h"

namespace shield {
namespace {

using Entries = std::map<std::string, std::string>;
using Start = TableCursor::Start;

constexpr const char* kPath = "/region/file";
constexpr size_t kEverything = 1 << 30;

std::string Key(uint64_t group, uint64_t member) {
  return std::to_string(10'000 + group) + std::string(2, '\0') + std::to_string(member);
}

std::string Batch(const Entries& entries) {
  std::string batch;
  for (const auto& [key, value] : entries) {
    const std::array lengths{static_cast<uint32_t>(key.size()),
                             static_cast<uint32_t>(value.size())};
    batch.append(reinterpret_cast<const char*>(lengths.data()), kEntryHeadBytes);
    batch.append(key).append(value);
  }
  return batch;
}

class Table : public FileSystemTest {
 protected:
  // Even groups have three members each.
  void SetUp() override {
    for (uint64_t i = 0; i < 1500; ++i) {
      entries[Key(i / 3 * 2, i % 3)] = dice.Text(dice.Below(1000));
    }
    TableWriter writer(tables, {});
    ASSERT_OK(writer.Open(kPath));
    ASSERT_OK(writer.Add(Batch(entries)));
    ASSERT_OK(writer.EndTable(&table_bytes));
    ASSERT_OK(writer.Finish("suffix"));
  }

  TableCursor Cursor(const KeyRange& range = {}, TableCursor::Manner manner = {}) const {
    std::shared_ptr<TableReader> reader;
    EXPECT_OK(TableReader::Open(tables, kPath, table_bytes, range, &reader));
    return {reader, manner};
  }

  static std::string Fetch(TableCursor& cursor, Start start, const std::string& key, size_t bytes) {
    std::string batch;
    EXPECT_OK(cursor.Read(start, key, bytes, &batch));
    return batch;
  }

  TableStorage tables{.files = files, .cache = rocksdb::NewLRUCache(1 << 20)};
  Entries entries;
  uint64_t table_bytes = 0;
};

TEST_F(Table, IsFollowedByItsSuffixInOneSyncedFile) {
  EXPECT_EQ(Read(kPath).substr(table_bytes), "suffix");
  EXPECT_TRUE(disk->IsSynced(kPath));
  EXPECT_EQ(Stored(kPath).find("suffix"), std::string::npos);
}

TEST_F(Table, SeeksFindWhatAMapOfTheRangeHolds) {
  const auto any_key = [this] { return Key(dice.Below(1010), dice.Below(4)); };
  for (int run = 0; run < QuickOrLong(40, 2000); ++run) {
    const std::string split = any_key();
    const bool top = dice.OneIn(2);
    const Entries half = top ? Entries(entries.lower_bound(split), entries.end())
                             : Entries(entries.begin(), entries.lower_bound(split));
    TableCursor cursor = Cursor(top ? KeyRange{split, ""} : KeyRange{"", split});
    for (int seek = 0; seek < 20; ++seek) {
      const std::string key = dice.OneIn(5) ? split : any_key();
      const auto at = half.lower_bound(key);
      const auto after = at == half.end() ? at : std::next(at);
      EXPECT_EQ(Fetch(cursor, Start::kBeforeKey, key, 1),
                Batch({at == half.begin() ? at : std::prev(at), at}));
      EXPECT_EQ(Fetch(cursor, Start::kAtOrAfterKey, key, 1), Batch({at, after}));
      EXPECT_EQ(Fetch(cursor, Start::kAfterLastBatch, "", 1),
                Batch({after, after == half.end() ? after : std::next(after)}));
    }
    EXPECT_EQ(Fetch(cursor, Start::kBeforeKey, "", 1),
              Batch({half.empty() ? half.end() : std::prev(half.end()), half.end()}));
    EXPECT_EQ(Fetch(cursor, Start::kAtOrAfterKey, "", kEverything), Batch(half));
  }
}

TEST_F(Table, ACursorThatStaysInItsGroupFindsNoOther) {
  TableCursor cursor = Cursor({}, {.stays_in_group = true});
  for (uint64_t group = 0; group < 1000; ++group) {
    EXPECT_EQ(Fetch(cursor, Start::kAtOrAfterKey, Key(group, 1), kEverything),
              Batch({entries.lower_bound(Key(group, 1)), entries.lower_bound(Key(group, 9))}));
  }
}

TEST_F(Table, ACursorThatStaysInItsGroupKeepsToItsRangeToo) {
  TableCursor cursor = Cursor({Key(10, 1), Key(20, 2)}, {.stays_in_group = true});
  for (int seek = 0; seek < 200; ++seek) {
    const uint64_t group = dice.Between(10, 24);
    const std::string to = std::min(Key(group, 9), Key(20, 2));
    const std::string from = std::min(std::max(Key(group, 0), Key(10, 1)), to);
    EXPECT_EQ(Fetch(cursor, Start::kAtOrAfterKey, Key(group, 0), kEverything),
              Batch({entries.lower_bound(from), entries.lower_bound(to)}));
  }
  std::string batch;
  EXPECT_TRUE(cursor.Read(Start::kBeforeKey, Key(12, 1), 1, &batch).IsInvalidArgument());
}

TEST_F(Table, ASmallGroupIsInOneBlock) {
  TableCursor cursor = Cursor({}, {.fills_cache = false, .stays_in_group = true});
  rocksdb::PerfContext& counts = *rocksdb::get_perf_context();
  rocksdb::SetPerfLevel(rocksdb::PerfLevel::kEnableCount);
  uint64_t most_blocks = 0;
  for (uint64_t group = 0; group < 1000; group += 2) {
    counts.Reset();
    Fetch(cursor, Start::kAtOrAfterKey, Key(group, 0), kEverything);
    const uint64_t blocks =
        counts.block_read_count - counts.index_block_read_count - counts.filter_block_read_count;
    most_blocks = std::max(most_blocks, blocks);
  }
  EXPECT_EQ(most_blocks, 1);
  rocksdb::SetPerfLevel(rocksdb::PerfLevel::kDisable);
}

TEST_F(Table, TheFilterSavesReadingBlocksForMissingGroups) {
  TableCursor cursor = Cursor({}, {.stays_in_group = true});
  for (uint64_t group = 1; group < 1000; group += 2) {
    EXPECT_EQ(Fetch(cursor, Start::kAtOrAfterKey, Key(group, 0), kEverything), "");
  }
  EXPECT_LT(tables.cache->GetUsage(), table_bytes / 8);
}

TEST_F(Table, AChangedByteIsAnErrorAndNotTheEnd) {
  std::string stored = Stored(kPath);
  stored[50'000] ^= 1;
  disk->Put(kPath, stored);
  TableCursor cursor = Cursor();
  std::string batch;

  EXPECT_TRUE(
      Says(cursor.Read(Start::kAtOrAfterKey, "", kEverything, &batch), "fails authentication"));
  EXPECT_TRUE(
      Says(cursor.Read(Start::kAfterLastBatch, "", kEverything, &batch), "fails authentication"));
}

TEST_F(Table, AWrongLengthIsAnError) {
  for (const uint64_t bytes : {uint64_t{0}, table_bytes - 1, table_bytes + 1, UINT64_MAX}) {
    std::shared_ptr<TableReader> reader;
    EXPECT_FALSE(TableReader::Open(tables, kPath, bytes, {}, &reader).ok()) << bytes;
  }
}

TEST_F(Table, AWriterTakesOnlyTheRightCallsInTheRightOrder) {
  const std::string good = Batch({{"b", "value"}});
  for (int run = 0; run < 300; ++run) {
    TableWriter writer(tables, {});
    uint64_t bytes = 0;
    const std::array<std::function<rocksdb::Status()>, 5> calls{
        [&] { return writer.Open("/region/other"); }, [&] { return writer.Add(good); },
        [&] { return writer.EndTable(&bytes); }, [&] { return writer.Finish("suffix"); },
        [&] { return writer.Add(good.substr(0, dice.Between(1, 13))); }};
    bool right = true;
    for (uint64_t step = 0; step <= calls.size(); ++step) {
      const uint64_t call = dice.OneIn(3) ? dice.Below(calls.size()) : step % calls.size();
      // Adding the same key again is as wrong as the other calls.
      right = right && call == step && call < 4;
      const rocksdb::Status status = calls.at(call)();
      ASSERT_EQ(status.ok(), right) << "run " << run << ", step " << step << ", call " << call;
    }
  }
}

}  // namespace
}  // namespace shield
